"""What YAML loses of a config file as it was typed.

YAML reads 010, 1_2 and 10:30 as 8, 12 and 630 before the workflow sees them, though a user may
mean them as the label of a state or the name of a dataset. And of two equal keys it keeps the last.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from dmfp.errors import InputError


class Spelt(int):
    """The number that YAML read, whose `str` is what the user typed."""

    spellings: list[str]

    def __str__(self) -> str:
        if len(self.spellings) > 1:
            typed = " and ".join(self.spellings)
            raise ValueError(f"YAML reads {typed} as the same number, so put this label in quotes")
        return self.spellings[0]


def as_typed(config: Any, files: Iterable[Path]) -> Any:
    """A copy of `config` in which each number that those files spell unusually is `Spelt`."""
    seen: dict[int, set[str]] = {}

    class Loader(yaml.SafeLoader):
        def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
            node, keys = super().compose_mapping_node(anchor), set()
            for key, _ in node.value:
                if key.value != "<<" and str(key.value) in keys:
                    place = f"{file}, line {key.start_mark.line + 1}"
                    raise InputError(f"{place}: {key.value!r} is set twice; join the two")
                keys.add(str(key.value))
            return node

    def note(loader: Loader, node: yaml.ScalarNode) -> int:
        number = loader.construct_yaml_int(node)
        seen.setdefault(number, set()).add(node.value)
        return number

    def restored(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {restored(key): restored(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(restored, value))
        if type(value) is int and seen.get(value, set()) - {str(value)}:
            value = Spelt(value)
            value.spellings = sorted(seen[value])
        return value

    Loader.add_constructor("tag:yaml.org,2002:int", note)
    for file in files:
        yaml.load(file.read_bytes(), Loader)
    return restored(config)

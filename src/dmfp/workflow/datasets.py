"""A `datasets:` entry, as both `dmfp analyse` and the rules see it: its folder and its files."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from dmfp.errors import InputError
from dmfp.logs import result_folder
from dmfp.logs.settings import DatasetSettings
from dmfp.paths import identity, located

Entry = TypeVar("Entry", bound=DatasetSettings)


def folder_name(name: str) -> str:
    """Snakemake would take {x} or <x> in a path for a variable."""
    return name.translate(str.maketrans("{}<>", "()()"))


def job_name(name: str) -> str:
    """A wildcard that a cluster job can carry, which a comma or a quote would break."""
    plain = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
    return name if plain == name else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def checked_entries(entries: Mapping[str, Entry | None], results: str | Path) -> dict[str, Entry]:
    """The entries that are on, by folder, once their files exist and their folders are free."""
    checked: dict[str, Entry] = {}
    for key, entry in entries.items():
        if entry is None:
            continue
        name, inputs = folder_name(key), inputs_of(entry)
        for path in inputs:
            if not path.is_file():
                kind = "is not a plain file" if path.exists() else "does not exist"
                raise InputError(f"{path} {kind}; paths start from {Path.cwd()}")
        if name.casefold() in map(str.casefold, checked):
            raise InputError(f"two datasets would share the folder {name!r}; rename one")
        checked[name] = entry.model_copy(update={"log": identity(entry.log)})
        require_free(Path(results, "datasets", name), checked[name])
    return checked


def require_free(folder: Path, entry: DatasetSettings) -> None:
    """Refuse a folder that holds another log's results, or one of the entry's own inputs."""
    holder = result_folder.recorded_settings(folder).get("log", entry.log)
    if holder != entry.log:
        raise InputError(
            f"{folder} holds the results of {holder or 'a table in Python'}; give {entry.log} "
            "another name (--name, or its key under datasets), or move that folder"
        )
    result_folder.require_inputs_safe(folder, inputs_of(entry))


def arguments_of(entry: DatasetSettings) -> dict[str, Any]:
    """The entry as the arguments of `dmfp.analyse`."""
    keys = DatasetSettings.model_fields.keys() - {"log"}
    given = {
        key: value for key, value in entry.model_dump(include=keys).items() if value is not None
    }
    return {"source": entry.log, **given}


def inputs_of(entry: DatasetSettings) -> list[Path]:
    return [located(source) for source in (entry.log, *entry.policies.values())]

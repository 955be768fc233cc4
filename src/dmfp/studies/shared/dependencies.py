"""The user's files and functions that a block of the config names, for its jobs to track."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dmfp.paths import located
from dmfp.schema import Section
from dmfp.studies.shared.belief_settings import STORED_READER, StoredSpec

CODE_KEYS = ("method", "maximum", "reward_law", "laws")


def files_named(settings: Section | None) -> list[Path]:
    """The saved beliefs and logs that it describes, or that a sweep puts in their place."""
    paths = [part.path for _, part in _parts(settings) if isinstance(part, StoredSpec)]
    if paths:
        paths += getattr(settings, "vary", {}).get("path", [])
    return list(map(located, paths))


def code_named(settings: Section | None) -> list[str]:
    """The code that it has loaded by name: a method, a maximum, a law, or a belief's reader."""
    choices = [part for key, part in _parts(settings) if key in CODE_KEYS]
    named = [choice for choice in choices if isinstance(choice, str) and ":" in choice]
    return [*named, STORED_READER] if files_named(settings) else named


def _parts(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """The value and all within it, each with the key that it stands under."""
    yield key, value
    if isinstance(value, Section | dict):
        for name, part in dict(value).items():
            yield from _parts(part, name)
    elif isinstance(value, list):
        for part in value:
            yield from _parts(part, key)

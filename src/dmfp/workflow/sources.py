"""The files of a `datasets:` entry: where they are, and whose results a folder holds."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from dmfp.errors import InputError
from dmfp.logs.settings import DatasetSettings
from dmfp.paths import workflow_root

RESULTS = Path("results/datasets")
WORK = Path("results/shards/datasets")
RECORD = "settings.json"
SHIPPED = "dmfp:"  # before the name of a file that comes with the package

Entry = TypeVar("Entry", bound=DatasetSettings)


def located(source: str) -> Path:
    if source.startswith(SHIPPED):
        return workflow_root() / "config" / source.removeprefix(SHIPPED)
    return Path(source).expanduser()


def identity(source: str) -> str:
    """One spelling for each file, which holds when the folder or the installation moves."""
    path = located(source).resolve()
    for prefix, folder in ((SHIPPED, located(SHIPPED).resolve()), ("", Path.cwd().resolve())):
        if path.is_relative_to(folder):
            inside = path.relative_to(folder).as_posix()
            return f"./{inside}" if inside.startswith(("~", SHIPPED)) else prefix + inside
    return str(path)


def folder_name(name: str) -> str:
    """Snakemake would take {x} or <x> in a path for a variable."""
    return name.translate(str.maketrans("{}<>", "()()"))


def checked_entries(entries: Mapping[str, Entry | None]) -> dict[str, Entry]:
    """The entries that are on, once their files exist and their names are free."""
    checked: dict[str, Entry] = {}
    for key, entry in entries.items():
        if entry is None:
            continue
        name = folder_name(key)
        for source in (entry.log, *entry.policies.values()):
            if not located(source).is_file():
                kind = "is not a plain file" if located(source).exists() else "does not exist"
                raise InputError(f"{source} {kind}; paths start from {Path.cwd()}")
        if name.casefold() in map(str.casefold, checked):
            raise InputError(f"two datasets would share the folder {name!r}; rename one")
        checked[name] = entry.model_copy(update={"log": identity(entry.log)})
        _require_free(name, checked[name].log)
    return checked


def recorded(name: str) -> dict[str, Any]:
    """The settings behind the results of that name, if there are any."""
    try:
        return dict(json.loads((RESULTS / name / RECORD).read_bytes()))
    except (OSError, ValueError):
        return {}


def _require_free(name: str, log: str) -> None:
    holder = recorded(name).get("log")
    unclaimed = holder is None and not any((RESULTS / name).glob("[!.]*"))
    if holder != log and not unclaimed:
        held = "other files" if holder is None else f"the results of {holder}"
        raise InputError(
            f"{RESULTS / name} holds {held}; give {log} another name (--name, or its key under "
            "datasets), or delete that folder"
        )


def stamp(entry: DatasetSettings) -> str:
    """Changes with the files, even when an older copy replaces one.

    Policies go by content, since one may be the entry's own policy.csv, which each run rewrites.
    """
    status = located(entry.log).stat()
    digest = hashlib.sha256(f"{status.st_size} {status.st_mtime_ns}".encode())
    for source in entry.policies.values():
        digest.update(located(source).read_bytes())
    return digest.hexdigest()[:16]

"""The folder of a log's results, in which only files that dmfp wrote are ever overwritten.

A hidden file lists the checksum of each. Any other file that is in the way, such as one that the
user has edited, is moved to a subfolder.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from dmfp.errors import InputError
from dmfp.io.atomic import write_together

SETTINGS, CHECKSUMS = "settings.json", ".checksums.json"
TABLES = ("changes", "policies", "states", "transitions", "checks", "policy", "values")
FIGURES, FORMATS = ("policies", "values", "actions"), ("png", "pdf")
FILES = (
    *(SETTINGS, "summary.txt", "report.html", "posterior.nc", "policies.nc"),
    *(f"{table}.csv" for table in TABLES),
    *(f"{figure}.{kind}" for figure in FIGURES for kind in FORMATS),
)
KEPT = "Files that were edited, or came from an earlier version, were moved to {}"


def fill(folder: Path, files: Mapping[str, bytes]) -> Path | None:
    """Write the files, and return the subfolder that was made for others in their way, if any."""
    foreign = [name for name in files if _is_foreign(folder / name)]
    kept = next(path for n in count(1) if not (path := folder / f"kept-{n}").exists())
    checksums = {name: _checksum(content) for name, content in files.items()}
    listing = json.dumps(checksums, indent=2, sort_keys=True)
    write_together(
        {
            folder / name: content
            for name, content in {**files, CHECKSUMS: listing.encode()}.items()
        },
        moved={folder / name: kept / name for name in foreign},
    )
    return kept if foreign else None


def require_inputs_safe(folder: Path, inputs: Iterable[Path]) -> None:
    """Refuse a user's input that lies where a result will be written.

    Moving it aside would not do: the same command would then read our file in its place.
    """
    for source in inputs:
        for path in (folder / name for name in FILES):
            if path.exists() and source.exists() and path.samefile(source) and _is_foreign(path):
                raise InputError(
                    f"{source} would be replaced by the new results; copy it out of {folder}, "
                    "and give the path of the copy"
                )


def recorded_settings(folder: Path) -> dict[str, Any]:
    """The settings behind the results in the folder, if it holds any."""
    return _record(folder / SETTINGS)


def _is_foreign(path: Path) -> bool:
    written = _record(path.with_name(CHECKSUMS))
    return path.is_dir() or (
        path.exists() and _checksum(path.read_bytes()) != written.get(path.name)
    )


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _record(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}

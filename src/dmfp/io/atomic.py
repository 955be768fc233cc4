"""Write files whole or not at all."""

import os
from collections.abc import Mapping
from pathlib import Path


def write_whole(path: Path, content: bytes | memoryview) -> None:
    """A crash or a full disk leaves the old file or none, never a part under the final name."""
    write_together({path: content})


def write_together(
    files: Mapping[Path, bytes | memoryview], moved: Mapping[Path, Path] | None = None
) -> None:
    """Replace no file until all are on the disk. An interrupt leaves all old, or all new.

    `moved` gives new places for old files that must not be overwritten.
    """
    partial = {path.with_name(f".{path.name}.{os.getpid()}.partial"): path for path in files}
    try:
        for temporary, path in partial.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with temporary.open("wb") as file:
                file.write(files[path])
                file.flush()
                os.fsync(file.fileno())
        waiting = {**(moved or {}), **partial}
        try:
            _rename(waiting)
        except KeyboardInterrupt:
            _rename(waiting)
            raise
    finally:
        for temporary in partial:
            temporary.unlink(missing_ok=True)


def _rename(waiting: dict[Path, Path]) -> None:
    """Strikes off each file that is done, so that a second call finishes the first one's work."""
    for source, target in list(waiting.items()):
        if source.exists():
            target.parent.mkdir(exist_ok=True)
            source.replace(target)
        del waiting[source]

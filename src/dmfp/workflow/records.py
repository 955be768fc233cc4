"""Which job made each result, kept inside the results folder so that it travels with them."""

import hashlib
import os
from pathlib import Path


def record_of(output: str | Path, results: str | Path) -> Path:
    """The file that holds the id of the job whose first output is `output`."""
    inside = Path(os.path.relpath(output, results)).as_posix()
    return Path(results, ".jobs", hashlib.sha256(os.fsencode(inside)).hexdigest()[:16])

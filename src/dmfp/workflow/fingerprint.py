"""A hash of the code that a rule runs, so that Snakemake reruns it when that code changes."""

import hashlib
import re
from functools import cache
from pathlib import Path

SOURCES = Path(__file__).parents[2]
# Parsing every module would cost each run of Snakemake half a second. Ruff keeps imports regular.
IMPORT = re.compile(r"^ *(?:from (dmfp[\w.]*) import (\([^)]*\)|.*)|import (dmfp[\w.]*))", re.M)


def fingerprint(*modules: str) -> str:
    """Covers the modules, and all that they import from this package."""
    digest = hashlib.sha256()
    for module in sorted(used_modules(*modules)):
        digest.update(_source(module).encode())
    return digest.hexdigest()[:16]


def used_modules(*modules: str) -> set[str]:
    used, waiting = set(), {module.partition(":")[0] for module in modules}
    while waiting:
        module = waiting.pop()
        used.add(module)
        waiting |= _imports(module) - used
    return used


@cache
def _imports(module: str) -> set[str]:
    if module == "dmfp":  # it names the public functions, but loads none
        return set()
    found = set()
    for package, names, plain in IMPORT.findall(_source(module)):
        found |= {package or plain, *(f"{package}.{name}" for name in re.findall(r"\w+", names))}
    return {name for name in found if _path(name).is_file()}


def _path(module: str) -> Path:
    base = SOURCES.joinpath(*module.split("."))
    return base / "__init__.py" if base.is_dir() else base.with_suffix(".py")


@cache
def _source(module: str) -> str:
    return _path(module).read_text(encoding="utf-8")

"""Code that a config names: "mine.py:function", "package.module:function", or either module alone.

A file's path is relative to the working folder. The file may import the files beside it.
"""

import hashlib
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from dmfp.errors import InputError


def split(reference: str) -> tuple[str, str]:
    """The file or module, and the name in it, which is "" if the reference is to the whole."""
    source, colon, name = reference.rpartition(":")
    return (source, name) if colon and name.isidentifier() else (reference, "")


def load(reference: str) -> Any:
    """The function or module that `reference` names.

    >>> load("math:sqrt")(4)
    2.0
    """
    source, name = split(reference)
    module = _from_file(Path(source)) if source.endswith(".py") else _from_name(source)
    if name and not hasattr(module, name):
        raise InputError(f"{source} does not define {name!r}")
    return getattr(module, name) if name else module


def _from_name(name: str) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"{name!r} is neither a .py file nor the name of a module")
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise InputError(f"no module {name!r} is installed; a file's name ends in .py") from None


def _from_file(path: Path) -> ModuleType:
    file = path.expanduser().resolve()
    if not file.is_file():
        raise InputError(f"{path} does not exist in {Path.cwd()}")
    # A name of its own, so that a user's random.py does not replace the library's.
    name = f"{file.stem}_{hashlib.sha256(bytes(file)).hexdigest()[:8]}"
    if name not in sys.modules:
        if str(file.parent) not in sys.path:
            sys.path.append(str(file.parent))
        spec = spec_from_file_location(name, file)
        assert spec is not None
        sys.modules[name] = module = module_from_spec(spec)
        try:
            # Not through the bytecode cache, which misses an edit of equal length within a second.
            exec(compile(file.read_bytes(), file, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]

"""A hash of the code that a job can run, so that the job reruns when that code changes.

Imports are read from the source and never run. They are followed through this package and the
user's own code, but not into the standard library or other installed packages.
"""

import ast
import hashlib
import sys
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import dmfp
from dmfp.errors import InputError
from dmfp.paths import PACKAGE
from dmfp.references import split


def fingerprint(*references: str) -> str:
    """Covers the code named (see `dmfp.references`) and all that it uses, wherever that lies."""
    return digest(*sorted(map(content_hash, used_files(*references))))


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


@cache
def content_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; paths start from {Path.cwd()}") from None


def used_files(*references: str) -> set[Path]:
    """An import in a method of this package counts only once some used code names that method.

    So the log reader belongs to the jobs that call `Belief.from_log`, not to all with a `Belief`.
    """
    waiting = {file for reference in references for file in _named(reference)}
    used: dict[Path, Uses] = {}
    attributes: set[str] = set()
    while waiting:
        for file in waiting:
            used[file] = _uses(file)
            attributes |= used[file].attributes
        waiting = {
            file
            for uses in used.values()
            for method, files in uses.imports.items()
            if not method or method in attributes
            for file in files
        } - used.keys()
    return set(used)


@dataclass
class Uses:
    """The files that a file imports, by the method that does so ("" for none), and its `.names`."""

    imports: dict[str, set[Path]] = field(default_factory=dict)
    attributes: set[str] = field(default_factory=set)


@cache
def _uses(file: Path) -> Uses:
    try:
        tree = ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}") from None
    uses, texts, ours, whole_package = Uses(), set(), file.is_relative_to(PACKAGE), False
    nodes: list[tuple[ast.AST, str]] = [(tree, "")]
    while nodes:
        node, method = nodes.pop()
        if isinstance(node, ast.Import | ast.ImportFrom):
            uses.imports.setdefault(method, set()).update(_imported(node, file))
            whole_package |= any(alias.name.split(".")[0] in ("dmfp", "*") for alias in node.names)
        elif isinstance(node, ast.Constant):
            texts.add(node.value)
        elif isinstance(node, ast.Name):
            texts.add(node.id)
        elif isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
            nodes += [(child, method) for child in node.orelse]
        elif ours and isinstance(node, ast.ClassDef):
            nodes += [(child, _method(child) or method) for child in ast.iter_child_nodes(node)]
        else:
            nodes += [(child, method) for child in ast.iter_child_nodes(node)]
            if isinstance(node, ast.Attribute):
                uses.attributes.add(node.attr)
    if whole_package:  # dmfp.posterior and getattr(dmfp, "posterior") load it on first use
        for name in set(dmfp.__all__) & (uses.attributes | texts):
            uses.imports.setdefault("", set()).update(_public(name))
    return uses


def _method(node: ast.AST) -> str:
    """Python calls special methods without naming them, so those count as no method."""
    return node.name if isinstance(node, ast.FunctionDef) and node.name[:2] != "__" else ""


def _imported(node: ast.Import | ast.ImportFrom, file: Path) -> list[Path]:
    if isinstance(node, ast.Import):
        return [each for alias in node.names for each in _absolute(alias.name, file)]
    found: list[Path] = []
    for alias in node.names:
        name = f"{node.module or ''}.{alias.name}".lstrip(".")
        if node.level:
            found += _along(file.parents[node.level - 1], name)
        elif node.module == "dmfp" and alias.name in dmfp.__all__:
            found += _public(alias.name)
        else:
            found += _absolute(name, file)
    return found


def _public(name: str) -> tuple[Path, ...]:
    return _along(PACKAGE.parent, f"dmfp.{dmfp._HOMES[name]}")


def _absolute(name: str, importer: Path) -> tuple[Path, ...]:
    """A user's code may import its own package, the files beside it, or an editable install."""
    top = name.partition(".")[0]
    if top == "dmfp":
        return _along(PACKAGE.parent, name)
    if top in sys.stdlib_module_names or importer.is_relative_to(PACKAGE):
        return ()
    homes = [
        home
        for home in _homes(top)
        if home.name not in ("site-packages", "dist-packages")
        or importer.is_relative_to(home / top)
    ]
    return tuple(file for home in (importer.parent, *homes) for file in _along(home, name))


def _named(reference: str) -> list[Path]:
    source = split(reference)[0]
    if source.endswith(".py"):
        files = [Path(source).expanduser().resolve()]
    else:
        files = [file for home in _homes(source.partition(".")[0]) for file in _along(home, source)]
    if not files or not files[0].is_file():
        raise InputError(f"there is no file or module {source}; paths start from {Path.cwd()}")
    return files


def _homes(top: str) -> list[Path]:
    """The folders that hold a top-level module or package."""
    spec = find_spec(top) if top.isidentifier() and top != "__main__" else None
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return [Path(place).resolve().parent for place in places if place]


@cache
def _along(home: Path, name: str) -> tuple[Path, ...]:
    """The source files that Python runs to import a dotted name from a folder."""
    candidates = []
    for part in name.split("."):
        candidates += [home / f"{part}.py", home / part / "__init__.py"]
        home /= part
    return tuple(file for file in candidates if file.is_file())

"""Where the files that a config names are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
SHIPPED = "dmfp:"  # before the name of a file that comes with the package


def workflow_root() -> Path:
    """The folder of the Snakefile: inside an installed wheel, or else the checkout."""
    bundled = PACKAGE / "bundled"
    return bundled if bundled.is_dir() else PACKAGE.parents[1]


def located(source: str | os.PathLike[str]) -> Path:
    """A path from the working folder, or a shipped file such as "dmfp:example.csv"."""
    if isinstance(source, str) and source.startswith(SHIPPED):
        return workflow_root() / "config" / source.removeprefix(SHIPPED)
    return Path(source).expanduser()


def identity(source: str | os.PathLike[str]) -> str:
    """One spelling for each file, which holds when the folder or the installation moves."""
    path = located(source).resolve()
    for prefix, folder in ((SHIPPED, located(SHIPPED).resolve()), ("", Path.cwd().resolve())):
        if path.is_relative_to(folder):
            inside = path.relative_to(folder).as_posix()
            return f"./{inside}" if inside.startswith(("~", SHIPPED)) else prefix + inside
    return str(path)

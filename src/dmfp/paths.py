"""Where the files that a config names are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
SHIPPED = "dmfp:"  # before the name of a file that comes with the package


def workflow_root() -> Path:
    """The folder of the Snakefile: inside an installed wheel, or else the checkout."""
    bundled = PACKAGE / "bundled"
    return bundled if bundled.is_dir() else PACKAGE.parents[1]


def located(source: str) -> Path:
    """A path from the working folder, or a shipped file such as "dmfp:example.csv"."""
    if source.startswith(SHIPPED):
        return workflow_root() / "config" / source.removeprefix(SHIPPED)
    return Path(source).expanduser()

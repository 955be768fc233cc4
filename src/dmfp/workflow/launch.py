"""Start Snakemake on the workflow that ships with the package."""

import sys
from collections.abc import Sequence
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def workflow_root() -> Path:
    """The folder of the Snakefile: inside an installed wheel, or else the checkout."""
    bundled = PACKAGE / "bundled"
    return bundled if bundled.is_dir() else PACKAGE.parents[1]


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    snakefile = workflow_root() / "Snakefile"
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(snakefile), *arguments]

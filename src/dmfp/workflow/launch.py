"""`dmfp run`: Snakemake on the workflow that ships with the package."""

import gc
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from dmfp.errors import InputError
from dmfp.paths import SHIPPED, located, workflow_root
from dmfp.workflow.streams import steady_streams

SNAKEFILE = str(workflow_root() / "Snakefile")


def run(arguments: Sequence[str]) -> NoReturn:
    """Hand this process, and with it every argument and signal, over to Snakemake."""
    steady_streams()
    try:
        command = snakemake_command(arguments)
    except InputError as error:
        sys.exit(f"dmfp: {error}")
    if profile := os.environ.pop("SNAKEMAKE_PROFILE", None):
        print(f"dmfp: to use SNAKEMAKE_PROFILE, add --profile {profile}", file=sys.stderr)
    if os.name == "nt":  # where exec would return to the shell at once
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """Naming the profile keeps Snakemake from taking any folder called `default` for one."""
    profile = str(workflow_root() / "profiles" / "default")
    ours = ["--snakefile", SNAKEFILE, "--workflow-profile", profile]
    return [sys.executable, "-P", "-m", "dmfp.workflow.launch", *ours, *_located(arguments)]


def _located(arguments: Sequence[str]) -> list[str]:
    """Snakemake's arguments, with each config file checked, and each dmfp: name made a path."""
    finders = {"--configfile": _configfile, "--configfiles": _configfile, "--profile": _profile}
    passed, find = [], None
    for argument in arguments:
        if argument.startswith("-"):
            option, equals, source = argument.partition("=")
            find = finders.get(option)
            passed.append(f"{option}={find(source)}" if find and equals else argument)
            find = None if equals else find
        else:
            passed.append(find(argument) if find else argument)
    return passed


def _configfile(source: str) -> str:
    path = located(source)
    if not path.exists() or path.is_dir():
        shipped = ", ".join(sorted(SHIPPED + each.name for each in located(SHIPPED).glob("*.yaml")))
        raise InputError(
            f"there is no config file {source}; paths start from {Path.cwd()}, targets go before "
            f"--configfile, and the package has {shipped}"
        )
    return str(path)


def _profile(source: str) -> str:
    shipped = workflow_root() / "profiles" / source.removeprefix(SHIPPED)
    return str(shipped) if source.startswith(SHIPPED) else source


if __name__ == "__main__":
    steady_streams()
    gc.set_threshold(100_000)  # at Python's default, collecting takes a sixth of the start-up
    from snakemake.cli import main

    main()

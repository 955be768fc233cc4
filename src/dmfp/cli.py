"""The `dmfp` command."""

import argparse
import os
import sys
from collections.abc import Sequence

from dmfp import __version__
from dmfp.workflow.launch import snakemake_command


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] == "run":
        # Snakemake takes this process over, and with it every argument and signal.
        os.execv(sys.executable, snakemake_command(arguments[1:]))
    parser = argparse.ArgumentParser(prog="dmfp", description="Error bars on the values of MDPs.")
    parser.add_argument("--version", action="version", version=f"dmfp {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("run", help="run the workflow in this folder; takes Snakemake's arguments")
    parser.parse_args(arguments)

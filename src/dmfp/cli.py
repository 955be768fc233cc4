"""The `dmfp` command."""

import argparse
import sys
from collections.abc import Sequence

from dmfp import __version__
from dmfp.workflow import launch


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] == "run":
        launch.run(arguments[1:])
    # Imported late, to keep `dmfp run` quick.
    from dmfp.workflow import analyse_command

    parser = argparse.ArgumentParser(prog="dmfp", description="Error bars on the values of MDPs.")
    parser.add_argument("--version", action="version", version=f"dmfp {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("run", help="run the workflow in this folder; takes Snakemake's arguments")
    analyse_command.add_options(
        commands.add_parser("analyse", aliases=["analyze"], help="value and improve a log's policy")
    )
    analyse_command.run(parser.parse_args(arguments))

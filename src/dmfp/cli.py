"""The `dmfp` command."""

import argparse
import io
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dmfp import __version__
from dmfp.errors import InputError
from dmfp.workflow.launch import run

# Each option is the key of that name in a `datasets:` entry, which holds the defaults.
OPTIONS = {
    "horizon": ("STEPS", "value this many steps only"),
    "temperature": ("T", "weight of the policy's entropy in each reward"),
    "method": ("NAME", "sampling (default), plugin, dmfp, closure, ube, pombu or exact_ube"),
    "draws": ("N", "how many MDPs to draw"),
    "seed": ("N", "of the random numbers"),
    "dead-ends": ("HOW", "a state that is never left is terminal, or unknown (cut off)"),
    "prior": ("PRIOR", "weak, flat or a number, on unseen transitions (default: none)"),
    "decimal": ("MARK", "'.' or ',', if the log leaves it in doubt"),
    "encoding": ("NAME", "of the files, if not UTF-8"),
}
REPEATED = {
    "columns": ("ROLE=NAME", "the column of a role, such as state=ward; ROLE= turns one off"),
    "start": ("STATE", "a state to value the policies from"),
    "policy": ("[NAME=]CSV", "a policy to compare, with columns state, action[, probability]"),
}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] == "run":
        run(arguments[1:])
    options = vars(_parser().parse_args(arguments))
    # Imported late, to keep `dmfp run` and --help quick.
    from dmfp.workflow.one_log import analyse_log
    from dmfp.workflow.sources import RESULTS, folder_name

    name = folder_name(stem(options["log"]) if options["name"] is None else options["name"])
    try:
        summary = analyse_log(name, entry_of(options), options["cores"])
    except (InputError, OSError) as error:
        sys.exit(f"dmfp: {_as_option(str(error), name)}")
    except KeyboardInterrupt:
        print("dmfp: interrupted; run it again to go on", file=sys.stderr)
        sys.exit(130)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print(f"{summary}\nResults: {RESULTS / name}/")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="dmfp", description="Error bars on the values of MDPs.")
    parser.add_argument("--version", action="version", version=f"dmfp {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("run", help="run the workflow in this folder; takes Snakemake's arguments")
    analyse = commands.add_parser(
        "analyse",
        aliases=["analyze"],
        help="value the policies of a log of transitions",
        description="Value the logged policy, recommend one, and say how sure that is. "
        "Try it with: dmfp analyse dmfp:example.csv --discount 0.95",
    )
    add = analyse.add_argument
    add("log", metavar="LOG", help="CSV or TSV with columns state, action, reward, next_state")
    add("--discount", metavar="B", required=True, help="from 0 to 1; 1 needs episodes that end")
    add("--name", help="results go to results/datasets/NAME (default: the log's own name)")
    for option, (value, text) in OPTIONS.items():
        add(f"--{option}", metavar=value, help=text)
    for option, (value, text) in REPEATED.items():
        add(f"--{option}", metavar=value, help=f"{text} (repeatable)", action="append", default=[])
    add("--cores", metavar="N", type=_cores, default="all", help="how many to use (default: all)")
    return parser


def _cores(text: str) -> str:
    if not re.fullmatch("all|[1-9][0-9]*", text):
        raise argparse.ArgumentTypeError("must be a whole number of at least 1, or all")
    return text


def stem(source: str) -> str:
    """A file's name without its type or compression."""
    name = Path(source.removeprefix("dmfp:")).name
    return Path(re.sub(r"(?i)\.(gz|bz2|xz|zip|zst)$", "", name)).stem.strip()


def entry_of(options: dict[str, Any]) -> dict[str, Any]:
    """The `datasets:` entry that the options stand for."""
    keys = ["log", "discount", *(option.replace("-", "_") for option in OPTIONS)]
    entry = {key: options[key] for key in keys if options[key] is not None}
    columns: dict[str, str | None] = {}
    policies: dict[str, str] = {}
    for text in options["columns"]:
        for pair in re.split(r",\s*(?=\w+=)", text):
            role, equals, column = pair.partition("=")
            if not equals:
                raise InputError(f"--columns: write ROLE=NAME, such as state=ward, not {text!r}")
            columns[role.strip()] = column or None
    for text in options["policy"]:
        name, equals, source = text.partition("=")
        if not equals or Path(text).is_file():
            name, source = stem(text), text
        if policies.setdefault(name, source) != source:
            raise InputError(f"--policy: two are called {name!r}; name them with NAME=CSV")
    return entry | {"columns": columns, "policies": policies, "start": options["start"] or None}


def _as_option(message: str, name: str) -> str:
    """Name the option where a message names its key in the config."""
    key = re.match(rf"config: datasets\.{re.escape(name)}\.(\[key\]|\w+)[^:]*", message)
    if key is None:
        setting = re.search("(?:setting|set) (columns|dead_ends|decimal|encoding)", message)
        return f"{message} (option --{setting[1].replace('_', '-')})" if setting else message
    option = {"[key]": "name", "policies": "policy"}.get(key[1], key[1].replace("_", "-"))
    return f"--{option}{message[key.end() :]}"

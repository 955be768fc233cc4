"""`dmfp analyse`: one `datasets:` entry, typed as options and run at once."""

import argparse
import gc
import io
import os
import re
import sys
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from pydantic import ValidationError
from tqdm import tqdm

from dmfp.errors import ConvergenceError, DataWarning, InputError
from dmfp.logs import result_folder
from dmfp.logs.report.painter import second_process
from dmfp.logs.settings import DatasetSettings, Name
from dmfp.paths import SHIPPED, identity, located
from dmfp.workflow import datasets
from dmfp.workflow.records import record_of

if TYPE_CHECKING:
    from dmfp.logs.report.result import Analysis

OPTIONS = {key: field for key, field in DatasetSettings.model_fields.items() if field.description}


class NamedDataset(DatasetSettings):
    name: Name


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Value the logged policy, say what to change, and how sure that is. "
        "Try it with: dmfp analyse dmfp:example.csv --discount 0.95"
    )
    add = parser.add_argument
    add("log", metavar="LOG", help="a table with columns such as state, action, reward, next_state")
    for key, field in sorted(OPTIONS.items(), key=lambda option: not option[1].is_required()):
        extra: Any = field.json_schema_extra
        text = str(field.description).replace("%", "%%") + " (repeatable)" * extra["repeats"]
        if not field.is_required() and field.default_factory is None and field.default:
            text += f" (default: {field.default})"
        action = "append" if extra["repeats"] else "store"
        required = field.is_required()
        add(_option(key), metavar=extra["metavar"], help=text, action=action, required=required)
    add(
        "--policy",
        metavar="[NAME=]CSV",
        help="a policy to compare, with columns state, action[, probability] (repeatable)",
        action="append",
        default=[],
    )
    add("--name", help="results go to results/datasets/NAME (default: the log's own name)")
    add("--results", metavar="FOLDER", type=Path, default="results", help="in place of results")
    add("--cores", metavar="N", type=_cores, default="all", help="how many to use (default: all)")


def run(options: argparse.Namespace) -> None:
    try:
        report = _analysed(options)
    except (InputError, ConvergenceError, OSError) as error:
        sys.exit(f"dmfp: {_with_option(str(error))}")
    except KeyboardInterrupt:
        print("dmfp: interrupted; no results were lost", file=sys.stderr)
        sys.exit(130)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print(report, flush=True)
    except BrokenPipeError:  # a reader such as `head` has had enough; Python flushes again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _analysed(options: argparse.Namespace) -> str:
    """Fill the folder, and return what to print."""
    asked, results = _entry(options), options.results
    _require_unreserved(asked)
    ((name, entry),) = datasets.checked_entries({asked.name: asked}, results).items()
    folder = results / "datasets" / name
    with ExitStack() as stack:
        painter = None if options.cores == 1 else stack.enter_context(second_process())
        analysis = _analysis(entry, options.cores)
        files = analysis.files(painter)
    datasets.require_free(folder, entry)  # again, since another run may have taken it meanwhile
    # A rule that filled this folder before must no longer take its results for current.
    record_of(folder / result_folder.FILES[0], results).unlink(missing_ok=True)
    kept = result_folder.fill(folder, files)
    moved = [result_folder.KEPT.format(kept)] if kept else []
    return "\n".join(
        [
            analysis.summary,
            *moved,
            f"Report: {folder / 'report.html'}",
            f"Results: {folder}{os.sep}",
        ]
    )


def _analysis(entry: DatasetSettings, threads: int | None) -> "Analysis":
    # Imported late, to keep --help and refusals quick. Libraries leave no garbage to search for.
    gc.disable()
    from dmfp.logs.analysis import analyse

    gc.freeze()
    gc.enable()
    with (
        warnings.catch_warnings(action="ignore", category=DataWarning),  # the summary has them
        tqdm(total=entry.draws, unit=" draws", delay=2, leave=False, disable=None) as bar,
    ):
        return analyse(**datasets.arguments_of(entry), threads=threads, progress=bar.update)


def _entry(options: argparse.Namespace) -> NamedDataset:
    given = {key: value for key in OPTIONS if (value := getattr(options, key)) is not None}
    policies: dict[str, str] = {}
    for text in options.policy:
        name, equals, source = text.partition("=")
        if not equals or Path(text).is_file():
            name, source = stem(text), text
        if policies.setdefault(name, source) != source:
            raise InputError(f"--policy: two are called {name!r}; name them with NAME=CSV")
    name = stem(options.log) if options.name is None else options.name
    try:
        return NamedDataset(**given, log=options.log, policies=policies, name=name)
    except ValidationError as error:
        fault = error.errors()[0]
        problem = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"{_option(str(fault['loc'][0]))}: {problem}") from None


def _require_unreserved(entry: NamedDataset) -> None:
    """A name in the workflow's own config stays free for it, or `snakemake` would be refused."""
    config = yaml.load(located(f"{SHIPPED}config.yaml").read_bytes(), yaml.BaseLoader)
    for name, block in dict(config.get("datasets") or {}).items():
        held = isinstance(block, dict) and name.casefold() == entry.name.casefold()
        if held and identity(block["log"]) != identity(entry.log):
            raise InputError(
                f"the name {entry.name!r} belongs to {block['log']} in the workflow's config; "
                "choose another with --name"
            )


def stem(source: str) -> str:
    """A file's name without its type or compression."""
    name = Path(source.removeprefix(SHIPPED)).name
    return Path(re.sub(r"(?i)\.(gz|bz2|xz|zip|zst)$", "", name)).stem.strip()


def _cores(text: str) -> int | None:
    if not re.fullmatch("all|[1-9][0-9]*", text):
        raise argparse.ArgumentTypeError("must be a whole number of at least 1, or all")
    return None if text == "all" else int(text)


def _option(key: str) -> str:
    return {"log": "LOG", "policies": "--policy"}.get(key, "--" + key.replace("_", "-"))


def _with_option(message: str) -> str:
    """Name the option where a message names a setting."""
    setting = re.search(rf"\b(?:setting|set) ({'|'.join(OPTIONS)})\b", message)
    return f"{message} (option {_option(setting[1])})" if setting else message

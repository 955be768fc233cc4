"""Run the rules of one `datasets:` entry quietly, for `dmfp analyse`."""

import fcntl
import json
import os
import re
import subprocess
from pathlib import Path
from typing import IO, Any

import yaml

from dmfp.errors import InputError
from dmfp.logs.settings import DatasetSettings
from dmfp.workflow import progress
from dmfp.workflow.config import checked_config
from dmfp.workflow.launch import snakemake_command, workflow_root
from dmfp.workflow.sources import RESULTS, WORK, checked_entries, identity, recorded


def analyse_log(name: str, entry: dict[str, Any], cores: str) -> str:
    """Bring results/datasets/<name> up to date, and return its summary."""
    config = yaml.safe_load((workflow_root() / "config" / "config.yaml").read_bytes())
    for other, block in config.get("datasets", {}).items():
        held = block and str(other).casefold() == name.casefold()
        if held and identity(block["log"]) != identity(entry["log"]):
            raise InputError(
                f"the name {name!r} belongs to {block['log']} in the workflow's config; "
                "choose another with --name"
            )
    config |= {"studies": {}, "datasets": {name: entry}}
    entries = checked_config(config).datasets
    wanted = checked_entries(entries)[name].slice(DatasetSettings).model_dump(mode="json")

    work = WORK / name
    work.mkdir(parents=True, exist_ok=True)
    # Snakemake's own lock would outlive a killed run; this one ends with the processes.
    with (work / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another analysis called {name!r} is running; wait for it, or choose --name"
            ) from None
        (work / "config.json").write_text(json.dumps(config))
        _run(work, lock, "--cores", cores)
        if recorded(name) != wanted:  # without its .snakemake folder, Snakemake sees no change
            _run(work, lock, "--cores", cores, "--forceall")
    return (RESULTS / name / "summary.txt").read_text(encoding="utf-8")


def _run(work: Path, lock: IO[str], *options: str) -> None:
    options += ("--nolock", "--rerun-incomplete", "--nocolor", "--replace-workflow-config")
    command = snakemake_command(["datasets", *options, "--configfile", str(work / "config.json")])
    log, shares = work / "snakemake.log", work / "progress"
    environment = os.environ | {progress.VARIABLE: str(shares), "PYTHONUTF8": "1"}
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command, stdout=output, stderr=output, env=environment, pass_fds=[lock.fileno()]
        ) as process,
    ):
        try:
            progress.watch(process, shares)
        finally:
            process.terminate()
    if process.returncode:
        told = re.search("^dmfp: (.*)", log.read_text(encoding="utf-8", errors="replace"), re.M)
        raise InputError(told[1] if told else f"the analysis stopped; {log} says why")

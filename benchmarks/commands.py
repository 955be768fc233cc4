"""Whole commands in an empty folder, on all cores. Memory is that of the largest process."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.episodic_logs import outside, sepsis
from benchmarks.models import write_log, write_panel
from benchmarks.timing import peak_memory, shown


def command(*arguments, write=None, again=False):
    environment = {name: value for name, value in os.environ.items() if "_NUM_THREADS" not in name}
    with tempfile.TemporaryDirectory() as folder:
        if write:
            write(Path(folder, "log.csv"))
        for _ in range(1 + again):
            start, spent = time.perf_counter(), children_cpu()
            dmfp = [sys.executable, "-m", "dmfp", *map(str, arguments)]
            subprocess.run(dmfp, cwd=folder, env=environment, check=True, capture_output=True)
        duration = time.perf_counter() - start
    cpu, memory = shown(children_cpu() - spent), peak_memory(resource.RUSAGE_CHILDREN)
    return {"Time": shown(duration), "CPU time": cpu, "Memory": memory}


def children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def analyse_outside(log, *options):
    return command("analyse", outside(log), *options)


def write_sepsis(path):
    sepsis().to_csv(path, index=False)


def write_sepsis_dataset(path):
    write_sepsis(path)
    path.with_name("icu.yaml").write_text("datasets: {icu: {log: log.csv, discount: 1}}")


ANALYSE = ("analyse", "log.csv", "--discount", 0.95)
PANEL = ("--columns", "state=ward,score", "--bins", "score=20", "--rewards", 1)
CASES = {
    "`snakemake paper`": partial(command, "run", "paper"),
    "`snakemake paper`, nothing to do": partial(command, "run", "paper", again=True),
    "`dmfp analyse`, the example": partial(
        command, "analyse", "dmfp:example.csv", "--discount", 0.95
    ),
    "`dmfp analyse`, buses, 8,156 rows": partial(
        analyse_outside, "rust_bus/log.csv", "--discount", 0.9999
    ),
    "`dmfp analyse`, tic-tac-toe, 406,541 rows": partial(
        analyse_outside, "tictactoe/log.csv.gz", "--discount", 1, "--dead-ends", "terminal"
    ),
    "`dmfp analyse`, ICU-Sepsis, 18,400 patients, β = 1": partial(
        command, *ANALYSE[:-1], 1, write=write_sepsis
    ),
    "`dmfp analyse`, ICU-Sepsis, 18,400 patients, β = 0.999": partial(
        command, *ANALYSE[:-1], 0.999, write=write_sepsis
    ),
    "the same at β = 1, as a dataset of the workflow": partial(
        command, "run", "datasets", "--configfile", "icu.yaml", write=write_sepsis_dataset
    ),
    "`dmfp analyse`, the example with a horizon of 24": partial(
        command, "analyse", "dmfp:example.csv", "--discount", 1, "--horizon", 24
    ),
    "`dmfp analyse`, a shuffled panel of 1,000,000 rows": partial(
        command, *ANALYSE, *PANEL, write=partial(write_panel, rows=1_000_000)
    ),
    "`dmfp analyse`, 1,000,000 rows": partial(
        command, *ANALYSE, write=partial(write_log, rows=1_000_000)
    ),
    "`dmfp analyse`, 10,000,000 rows": partial(
        command, *ANALYSE, write=partial(write_log, rows=10_000_000)
    ),
    "`snakemake`, everything": partial(command, "run"),
}

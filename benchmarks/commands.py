"""Whole commands in an empty folder, on all cores. Memory is that of the largest process."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.models import write_log
from benchmarks.timing import peak_memory, shown


def command(*arguments, rows=0, again=False):
    environment = {name: value for name, value in os.environ.items() if "_NUM_THREADS" not in name}
    with tempfile.TemporaryDirectory() as folder:
        if rows:
            write_log(Path(folder, "log.csv"), rows)
        for _ in range(1 + again):
            start = time.perf_counter()
            dmfp = [sys.executable, "-m", "dmfp", *map(str, arguments)]
            subprocess.run(dmfp, cwd=folder, env=environment, check=True, capture_output=True)
        duration = time.perf_counter() - start
    return {"Time": shown(duration), "Memory": peak_memory(resource.RUSAGE_CHILDREN)}


def outside(log, *options):
    if "DMFP_DATA" not in os.environ:
        return {"Time": "needs DMFP_DATA", "Memory": ""}
    return command("analyse", Path(os.environ["DMFP_DATA"], log).resolve(), *options)


ANALYSE = ("analyse", "log.csv", "--discount", 0.95)
CASES = {
    "`snakemake paper`": partial(command, "run", "paper"),
    "`snakemake paper`, nothing to do": partial(command, "run", "paper", again=True),
    "`dmfp analyse`, the example": partial(
        command, "analyse", "dmfp:example.csv", "--discount", 0.95
    ),
    "`dmfp analyse`, buses, 8,156 rows": partial(outside, "rust_bus/log.csv", "--discount", 0.9999),
    "`dmfp analyse`, tic-tac-toe, 406,541 rows": partial(
        outside, "tictactoe/log.csv.gz", "--discount", 1, "--dead-ends", "terminal"
    ),
    "`dmfp analyse`, 1,000,000 rows": partial(command, *ANALYSE, rows=1_000_000),
    "`dmfp analyse`, 10,000,000 rows": partial(command, *ANALYSE, rows=10_000_000),
    "`snakemake`, everything": partial(command, "run"),
}

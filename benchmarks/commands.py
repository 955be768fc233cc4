"""Whole commands in an empty folder, on all cores. Memory is that of the largest process."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.models import rng, write_log
from benchmarks.timing import peak_memory, shown


def command(*arguments, write=None, again=False):
    environment = {name: value for name, value in os.environ.items() if "_NUM_THREADS" not in name}
    with tempfile.TemporaryDirectory() as folder:
        if write:
            write(Path(folder, "log.csv"))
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


def write_sepsis_log(path, patients=18_400, first_end=713):
    """About 170,000 rows of the expert's policy, with every patient followed to the end."""
    arrays, generator = np.load(Path(os.environ["DMFP_DATA"], "icu_sepsis/dynamics.npz")), rng()
    moves, choices, steps = arrays["tx_mat"], arrays["expert_policy"], []

    def drawn(chances):
        return generator.multinomial(1, chances / chances.sum(-1, keepdims=True)).argmax(-1)

    episode, state = np.arange(patients), drawn(np.tile(arrays["d_0"], (patients, 1)))
    while len(state):
        action = drawn(choices[state])
        following = drawn(moves[state, action])
        done = following >= first_end
        step = {"episode": episode, "state": state, "action": action, "next_state": following}
        steps.append(pd.DataFrame(step).assign(reward=1 * (following == first_end + 1), done=done))
        episode, state = episode[~done], following[~done]
    pd.concat(steps).sort_values("episode", kind="stable").to_csv(path, index=False)


def sepsis(discount):
    if "DMFP_DATA" not in os.environ:
        return {"Time": "needs DMFP_DATA", "Memory": ""}
    return command("analyse", "log.csv", "--discount", discount, write=write_sepsis_log)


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
    "`dmfp analyse`, ICU-Sepsis, 18,400 patients, β = 1": partial(sepsis, 1),
    "`dmfp analyse`, ICU-Sepsis, 18,400 patients, β = 0.999": partial(sepsis, 0.999),
    "`dmfp analyse`, 1,000,000 rows": partial(
        command, *ANALYSE, write=partial(write_log, rows=1_000_000)
    ),
    "`dmfp analyse`, 10,000,000 rows": partial(
        command, *ANALYSE, write=partial(write_log, rows=10_000_000)
    ),
    "`snakemake`, everything": partial(command, "run"),
}

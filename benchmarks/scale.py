"""The features that no peer has, at a usual size and ten times that; and two cores against one."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import dmfp
from benchmarks.models import flat, learned, random_sparse, rng, write_log, write_panel
from benchmarks.timing import peak_memory, ratio, seconds, shown, side_by_side
from dmfp.models.environments import grid


def timed(prepare, *arguments, **asked):
    work = prepare(*arguments, **asked)
    return {"Time": shown(seconds(work)), "Memory": peak_memory(), "Two cores": ""}


def threaded(prepare, *arguments, **asked):
    work = prepare(*arguments, **asked)
    clocks = [
        partial(seconds, partial(work, threads=threads), 0, time.perf_counter) for threads in (1, 2)
    ]
    first, memory = clocks[0](), peak_memory()
    one, two = side_by_side(*clocks, rounds=int(np.clip(6 / first, 1, 5)))
    return {"Time": shown(one), "Memory": memory, "Two cores": ratio(one / two)}


def sparse(states, actions=4, weak=False):
    return learned(random_sparse(states, actions), weak)


def posterior(make, *size, **asked):
    return partial(dmfp.posterior, make(*size), discount=0.9, **asked)


def iterates(states):
    return partial(dmfp.iterates, flat(states, 2), discount=0.9, iterations=150, draws=2000)


def compare(states):
    policies = {"first": np.eye(4)[np.zeros(states, int)], "any": np.full((states, 4), 0.25)}
    return partial(dmfp.compare, sparse(states), policies, discount=0.9, draws=500)


def solve(make, *size, **asked):
    return partial(dmfp.solve, make(*size), **asked)


def occupancy(states):
    return partial(
        dmfp.occupancy, random_sparse(states, 4), np.full((states, 4), 0.25), discount=0.99
    )


def expected_max(rows):
    return partial(dmfp.expected_max, rng().random((rows, 10)), rng().random((rows, 10)))


def from_log(rows):
    folder = tempfile.TemporaryDirectory()
    write_log(Path(folder.name, "log.csv"), rows)
    return lambda: dmfp.Belief.from_log(Path(folder.name, "log.csv"))


def from_panel(rows):
    folder = tempfile.TemporaryDirectory()
    write_panel(Path(folder.name, "log.csv"), rows)
    asked = {"columns": {"state": ["ward", "score"]}, "bins": {"score": 20}, "rewards": 1}
    return lambda: dmfp.Belief.from_log(Path(folder.name, "log.csv"), **asked)


def sizes(name, measure, prepare, values, *before, after=(), **asked):
    return {
        name.format(value): partial(measure, prepare, *before, value, *after, **asked)
        for value in values
    }


CASES = {
    "sampling, flat 50 × 2, 50,000 draws": partial(threaded, posterior, flat, 50, 2, draws=50_000),
    "sampling, flat 50 × 2, 500,000 draws": partial(
        threaded, posterior, flat, 50, 2, draws=500_000
    ),
    **sizes(
        "sampling, flat {:,} × 2, 200 draws",
        threaded,
        posterior,
        [500, 1581],
        flat,
        after=[2],
        draws=200,
    ),
    "sampling, weak prior 700 × 10, 500 draws": partial(
        threaded, posterior, sparse, 700, 10, True, draws=500
    ),
    **sizes(
        "sampling, observed {:,} × 4, 200 draws",
        threaded,
        posterior,
        [10_000, 100_000],
        sparse,
        draws=200,
    ),
    "sampling, weak prior 100,000 × 4, 200 draws": partial(
        timed, posterior, sparse, 100_000, 4, True, draws=200
    ),
    **sizes("iterates, flat {:,} × 2, 2,000 draws", threaded, iterates, [50, 500]),
    **sizes("compare, observed {:,} × 4, 500 draws", threaded, compare, [1000, 10_000]),
    **sizes(
        "DMFP, flat {:,} × 2",
        timed,
        posterior,
        [100_000, 1_000_000],
        flat,
        after=[2],
        method="dmfp",
    ),
    "DMFP, flat 1,000,000 × 4": partial(timed, posterior, flat, 1_000_000, 4, method="dmfp"),
    **sizes("DMFP, observed {:,} × 4", timed, posterior, [1000, 10_000], sparse, method="dmfp"),
    "DMFP, observed 1,000 × 4, temperature": partial(
        timed, posterior, sparse, 1000, method="dmfp", temperature=0.1
    ),
    **sizes("closure, observed {:,} × 4", timed, posterior, [100, 1000], sparse, method="closure"),
    **sizes(
        "cavity, observed {:,} × 4", timed, posterior, [100_000, 1_000_000], sparse, method="cavity"
    ),
    **sizes(
        "exact UBE, observed {:,} × 4", timed, posterior, [1000, 10_000], sparse, method="exact_ube"
    ),
    **sizes(
        "solve, Garnet {:,} × 4, temperature",
        timed,
        solve,
        [10_000, 100_000],
        random_sparse,
        after=[4],
        discount=0.99,
        temperature=0.1,
    ),
    **sizes("solve, grid of side {}, β = 1", timed, solve, [30, 95], grid, discount=1),
    **sizes("occupancy, Garnet {:,} × 4", timed, occupancy, [10_000, 100_000]),
    **sizes("expected_max, {:,} × 10", timed, expected_max, [1000, 10_000]),
    **sizes("from_log, {:,} rows", timed, from_log, [1_000_000, 10_000_000]),
    **sizes("from_log, a shuffled panel of {:,} rows", timed, from_panel, [1_000_000, 10_000_000]),
}

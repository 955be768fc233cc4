"""Whether ten times the size costs at most ten times the time and the memory, on one core.

Memory is the most that the call itself allocates in Python and NumPy.
"""

import tracemalloc
import warnings
from dataclasses import replace
from functools import partial

import numpy as np

import dmfp
from benchmarks.episodic_logs import simulated
from benchmarks.models import learned, random_sparse
from benchmarks.scale import from_log, from_panel
from benchmarks.timing import ratio, seconds, shown

ROWS_PER_STATE = 100


def allocated(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def grown(prepare, size):
    warnings.simplefilter("ignore", dmfp.DataWarning)
    measured = []
    prepare(size // 50)()  # so that the imports are not measured
    for work in map(prepare, (size // 10, size)):
        measured.append((seconds(work, 0.5), allocated(work)))
    (time, memory), growth = measured[1], np.divide(measured[1], measured[0])
    return {
        "Time": shown(time),
        "Memory": f"{memory / 2**20:.0f} MB",
        "Over a tenth of the size": f"{ratio(growth[0])} and {ratio(growth[1])}",
        "Within 10×": "yes" if growth.max() <= 10 else "no",
    }


def of_log(function, *arguments, **asked):
    """The call on a log of a Garnet with 10 actions. Nothing is kept from one call to the next."""

    def prepare(rows):
        mdp = random_sparse(rows // ROWS_PER_STATE, 10)
        table = simulated(mdp, np.full(mdp.space.shape, 0.1), rows, reward_noise=0.3)
        log = dmfp.Belief.from_log(table)

        def work():
            fresh = replace(log, evidence=replace(log.evidence))
            function(fresh, *arguments, discount=0.95, **asked)

        return work

    return prepare


def solve(**asked):
    return lambda states: partial(dmfp.solve, random_sparse(states, 4), **asked)


def step_policy(states):
    mdp, asked = random_sparse(states, 4), {"discount": 1, "horizon": 50}
    return lambda: dmfp.solve(mdp, policy=dmfp.solve(mdp, **asked).policy, **asked)


def posterior(**asked):
    return lambda n: partial(dmfp.posterior, learned(random_sparse(n, 4)), threads=1, **asked)


def case(prepare, size):
    return partial(grown, prepare, size)


LOG = "1,000,000 rows, 10,000 × 10"
CASES = {
    "`from_log`, 1,000,000 rows": case(from_log, 1_000_000),
    "`from_log`, a shuffled panel of 1,000,000 rows": case(from_panel, 1_000_000),
    f"`check`, {LOG}": case(of_log(dmfp.check), 1_000_000),
    f"`recommend`, {LOG}": case(of_log(dmfp.recommend), 1_000_000),
    '`compare` with "recommended", 100,000 rows, 1,000 × 10': case(
        of_log(dmfp.compare, {name: name for name in ("logged", "recommended")}, threads=1), 100_000
    ),
    "`posterior`, 10,000 × 4, 100 draws": case(posterior(discount=0.99, draws=100), 10_000),
    "`posterior`, average reward, 2,000 × 4, 20 draws": case(
        posterior(discount="average", draws=20), 2000
    ),
    "`solve`, average reward, 30,000 × 4": case(solve(discount="average"), 30_000),
    "`solve` for 50 steps, and again by its policy, 30,000 × 4": case(step_policy, 30_000),
}

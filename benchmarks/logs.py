"""Time per draw of the optimal values of an episodic log, against a loop over QuantEcon.

The peer draws the same models with NumPy, keeps only the pairs that were seen, and starts from the
plug-in values. It has no discount of 1, so both of our times stand against its time at 0.999.
"""

import time
import warnings
from functools import partial

import numpy as np
from scipy import sparse

import dmfp
from benchmarks import episodic_logs
from benchmarks.timing import peak_memory, ratio, seconds, shown, side_by_side
from dmfp.logs.uncertainty.optimum import DrawnOptimum
from dmfp.logs.uncertainty.plugin import PluginPolicy
from dmfp.solvers.objective import Objective

DISCOUNT = 0.999
OUR_DRAWS, PEER_DRAWS, PILOT_DRAWS = 500, 100, 10
METHODS = (("mpi", 50), ("mpi", 20), ("mpi", 200), ("mpi", 5), ("pi", 0), ("vi", 0))


def peer_loop(log):
    """A function that draws and solves MDPs by one of QuantEcon's methods, until its time is up."""
    from quantecon.markov import DiscreteDP

    best = PluginPolicy(log, Objective(DISCOUNT))
    drawn = DrawnOptimum(best)
    belief, (states, actions) = drawn.belief, log.space.shape
    counts = belief.counts.select(belief.counts.of_pair(belief.space.live))
    # The end is one more state. It and each terminal state have one pair, which leads to the end.
    resting = np.append(np.flatnonzero(belief.space.terminal), states)
    order = np.argsort(np.append(counts.pair, resting * actions), kind="stable")
    columns = (
        np.append(counts.weight, np.ones(len(resting))),
        np.append(counts.next_state, np.full(len(resting), states)).astype(np.int32),
        np.append(counts.reward, np.zeros(len(resting))),
        np.append(counts.pair, resting * actions),
    )
    alpha, next_state, paid, pair = (column[order] for column in columns)
    pairs, first, sizes = np.unique(pair, return_index=True, return_counts=True)
    offsets, indices = np.append(first, len(pair)).astype(np.int32), np.divmod(pairs, actions)
    mean, sd = (
        np.append(each * belief.space.live, 0)[pairs]
        for each in (belief.reward_mean, belief.reward_sd)
    )
    options = {"v_init": np.append(best.values, 0), "epsilon": 2 * drawn.tolerance}

    def loop(method, sweeps, draws, limit=np.inf):
        generator, end = np.random.Generator(np.random.SFC64(0)), time.process_time() + limit
        for _ in range(draws):
            chances = generator.standard_gamma(alpha)
            chances /= np.add.reduceat(chances, first).repeat(sizes)
            rewards = mean + np.add.reduceat(chances * paid, first)
            if sd.any():
                rewards += sd * generator.standard_normal(len(sd))
            moves = sparse.csr_matrix((chances, next_state, offsets), (len(pairs), states + 1))
            model = DiscreteDP(rewards, moves, DISCOUNT, *indices)
            model.solve(method, k=sweeps, max_iter=250 if method == "pi" else 10**6, **options)
            if time.process_time() > end:
                return

    return loop


def compared(table, **reading):
    warnings.simplefilter("ignore", dmfp.DataWarning)
    log = dmfp.Belief.from_log(table(), **reading)

    def our_clock(discount):
        run = partial(dmfp.posterior, log, discount=discount, threads=1)
        run(draws=2)  # the log's checks and advice are worked out once, and have their own rows
        return seconds(partial(run, draws=OUR_DRAWS), 0) / OUR_DRAWS

    first, memory = our_clock(DISCOUNT), peak_memory()
    loop, least = peer_loop(log), np.inf
    loop(*METHODS[0], 1)  # compile
    for method in METHODS:
        duration = seconds(partial(loop, *method, PILOT_DRAWS, least), 0)
        if duration < least:
            fastest, least = method, duration
    theirs, undiscounted, ours = side_by_side(
        lambda: seconds(partial(loop, *fastest, PEER_DRAWS), 0) / PEER_DRAWS,
        partial(our_clock, 1),
        partial(our_clock, DISCOUNT),
        rounds=2,
    )
    ours = min(ours, first)
    return {
        "dmfp, β = 0.999": shown(ours),
        "β = 1": shown(undiscounted),
        "Memory": memory,
        "QuantEcon, β = 0.999": f"{shown(theirs)} ({' '.join(str(x) for x in fastest if x)})",
        "Speed-ups": f"{ratio(theirs / ours)} and {ratio(theirs / undiscounted)}",
    }


CASES = {
    "ICU-Sepsis, 713 × 25": partial(compared, episodic_logs.sepsis),
    "tic-tac-toe, 2,763 × 9": partial(compared, episodic_logs.tic_tac_toe, dead_ends="terminal"),
    "Taxi in the rain": partial(compared, episodic_logs.taxi),
    "maze, 400 × 4": partial(compared, episodic_logs.maze),
    "Garnet with exits, 900 × 6": partial(compared, episodic_logs.customers),
}

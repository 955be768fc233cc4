"""Time to build one known MDP from plain arrays and solve it to 1e-8 of its largest value."""

from functools import partial

import numpy as np

import dmfp
from benchmarks.models import random_dense, random_sparse, rows_of
from benchmarks.peers import Problem, fastest
from benchmarks.timing import peak_memory, ratio, seconds, shown, side_by_side
from dmfp.models.environments import grid, replacement_chain, river_swim


def compared(make, discount, horizon=None, fixed=False):
    mdp = make()
    states, actions = mdp.space.shape
    choice = np.arange(states) % actions if fixed else None
    asked = {
        "discount": discount,
        "horizon": horizon,
        "policy": np.eye(actions)[choice] if fixed else None,
    }
    exact = dmfp.solve(mdp, **asked).v.values
    tolerance = 1e-8 * np.abs(exact).max()
    listed = mdp.listed
    plain = mdp.transitions.probabilities()[0] if listed is None else rows_of(listed, listed.weight)
    problem = Problem(plain, mdp.rewards, discount, tolerance, horizon, choice)

    def our_run():
        result = dmfp.solve(dmfp.MDP.from_arrays(plain, mdp.rewards), tolerance=tolerance, **asked)
        return result.policy.values  # with a long horizon, it is worked out only when it is read

    our_run()
    memory = peak_memory()
    name, build = fastest(problem, exact)

    def their_clock():
        return np.nan if name is None else seconds(lambda: build(problem)(), 0.1)

    ours, theirs = side_by_side(partial(seconds, our_run, 0.1), their_clock, rounds=7)
    return {
        "dmfp": shown(ours),
        "Memory": memory,
        "Fastest peer": name or "none finished",
        "Its time": shown(theirs),
        "Speed-up": ratio(theirs / ours),
    }


def case(make, *arguments, **asked):
    return partial(compared, make, *arguments, **asked)


CASES = {
    "dense, 300 × 4, β = 0.95": case(lambda: random_dense(300, 4), 0.95),
    "dense, 1,200 × 4, β = 0.95": case(lambda: random_dense(1200, 4), 0.95),
    "Garnet 300 × 4, β = 0.95": case(lambda: random_sparse(300, 4), 0.95),
    "Garnet 3,000 × 5, β = 0.95": case(lambda: random_sparse(3000, 5), 0.95),
    "Garnet 60,000 × 3, β = 0.95": case(lambda: random_sparse(60_000, 3), 0.95),
    "dense, 1,000 × 4, β = 0.5": case(lambda: random_dense(1000, 4), 0.5),
    "dense, 1,000 × 4, β = 0.9999": case(lambda: random_dense(1000, 4), 0.9999),
    "dense, 2,000 × 10, β = 0.95": case(lambda: random_dense(2000, 10), 0.95),
    "dense, 1,000 × 4, horizon 200": case(lambda: random_dense(1000, 4), 0.99, horizon=200),
    "dense, 1,000 × 4, fixed policy": case(lambda: random_dense(1000, 4), 0.99, fixed=True),
    "Garnet 1,000 × 4, β = 0.5": case(lambda: random_sparse(1000, 4), 0.5),
    "Garnet 1,000 × 4, β = 0.95": case(lambda: random_sparse(1000, 4), 0.95),
    "Garnet 1,000 × 100, β = 0.99": case(lambda: random_sparse(1000, 100), 0.99),
    "Garnet 10,000 × 10, β = 0.9999": case(lambda: random_sparse(10_000, 10), 0.9999),
    "Garnet 100,000 × 4, β = 0.99": case(lambda: random_sparse(100_000, 4), 0.99),
    "Garnet 5,000 × 4, horizon 200": case(lambda: random_sparse(5000, 4), 0.99, horizon=200),
    "Garnet 2,000 × 4, fixed policy": case(lambda: random_sparse(2000, 4), 0.99, fixed=True),
    "deterministic 5,000 × 4, β = 0.99": case(lambda: random_sparse(5000, 4, 1), 0.99),
    "grid 1,600 × 4, β = 0.9": case(lambda: grid(40), 0.9),
    "grid 10,000 × 4, β = 0.999": case(lambda: grid(100), 0.999),
    "grid 2,500 × 4, horizon 200": case(lambda: grid(50), 0.99, horizon=200),
    "grid 2,500 × 4, fixed policy": case(lambda: grid(50), 0.999, fixed=True),
    "RiverSwim 1,000 × 2, β = 0.999": case(lambda: river_swim(1000), 0.999),
    "replacement 2,000 × 2, β = 0.9999": case(
        lambda: replacement_chain(2000, running_cost=1e-5), 0.9999
    ),
    "dense, 50 × 2, β = 0.9": case(lambda: random_dense(50, 2), 0.9),
}

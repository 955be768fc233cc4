"""Time per posterior draw on one core, against a loop over the fastest peer at our tolerance."""

from dataclasses import replace
from functools import partial

import numpy as np

import dmfp
from benchmarks.models import flat, learned, plain_sampler, random_sparse
from benchmarks.peers import Problem, fastest
from benchmarks.timing import peak_memory, per_item, ratio, seconds, shown, side_by_side
from dmfp.models.environments import grid, replacement_chain, river_swim
from dmfp.sampling.values import Valuation
from dmfp.solvers.objective import Objective


def our_draw(belief, **asked):
    """A clock for the seconds per draw through `dmfp.posterior`, set-up and summary included."""
    run = partial(dmfp.posterior, belief, threads=1, **asked)
    clock = per_item(lambda count: run(draws=20 * count), least=0.6)
    return lambda: clock() / 20


def peer_draw(belief, discount, horizon=None, choice=None):
    """The fastest peer and a clock for its draws, starting from the plug-in values as we do."""
    policy = None if choice is None else np.eye(belief.space.shape[1])[choice]
    asked = {"discount": discount, "horizon": horizon, "policy": policy}
    guess, draw = dmfp.solve(belief.mean_mdp, **asked).v.values, plain_sampler(belief)
    tolerance = Valuation(belief, Objective(**asked), alone=True).tolerance
    problem = Problem(*draw(), discount, tolerance, horizon, choice, guess)
    exact = dmfp.solve(dmfp.MDP.from_arrays(problem.transitions, problem.rewards), **asked).v.values
    name, build = fastest(problem, exact)
    if name is None:
        return "none finished", lambda: np.nan

    def loop(count):
        for _ in range(count):
            transitions, rewards = draw()
            build(replace(problem, transitions=transitions, rewards=rewards))()

    return name, per_item(loop)


def generation(belief):
    """A clock for NumPy's own samplers just to generate the variates of one draw."""
    generator, pairs = np.random.Generator(np.random.SFC64(0)), belief.prior.size
    buffers = [np.empty(1 << 15, kind) for kind in (np.float32, float)]

    def each(sampler):
        fills = (partial(sampler, dtype=out.dtype, out=out) for out in buffers)
        return min(seconds(lambda fill=fill: [fill() for _ in range(200)], 0) for fill in fills) / (
            200 << 15
        )

    def clock():
        if len(belief.counts):
            rows = (
                seconds(
                    partial(
                        generator.standard_gamma, belief.counts.weight, (100, len(belief.counts))
                    ),
                    0,
                )
                / 100
            )
        else:
            rows = each(generator.standard_exponential) * pairs * len(belief.prior)
        return rows + each(generator.standard_normal) * pairs

    return clock


def compared(make, discount=0.9, horizon=None, fixed=False, temperature=0.0):
    belief = make()
    states, actions = belief.space.shape
    choice = np.arange(states) % actions if fixed else None
    policy = np.eye(actions)[choice] if fixed else None
    asked = {"discount": discount, "horizon": horizon, "policy": policy, "temperature": temperature}
    our_clock, memory = our_draw(belief, **asked), peak_memory()
    name, their_clock = "none has it", lambda: np.nan
    if not temperature:
        name, their_clock = peer_draw(belief, discount, horizon, choice)
    # With a prior beside the counts, there is no one number of variates to compare with.
    limit_clock = (
        (lambda: np.nan) if len(belief.counts) and belief.prior.any() else generation(belief)
    )
    ours, theirs, limit = side_by_side(our_clock, their_clock, limit_clock, rounds=3)
    return {
        "dmfp": shown(ours),
        "Memory": memory,
        "Fastest peer": name,
        "Its time": shown(theirs),
        "Speed-up": ratio(theirs / ours),
        "Ours ÷ limit": ratio(ours / limit),
    }


def case(make, **asked):
    return partial(compared, make, **asked)


CASES = {
    "flat, 50 × 2": case(lambda: flat(50, 2)),
    "flat, 200 × 4": case(lambda: flat(200, 4)),
    "flat, 1,000 × 4": case(lambda: flat(1000, 4)),
    "flat, 2,000 × 2": case(lambda: flat(2000, 2)),
    "flat, 10 × 2": case(lambda: flat(10, 2)),
    "flat, 50 × 100": case(lambda: flat(50, 100)),
    "flat, 50 × 2, β = 0.5": case(lambda: flat(50, 2), discount=0.5),
    "flat, 50 × 2, β = 0.9999": case(lambda: flat(50, 2), discount=0.9999),
    "flat, 500 × 3, β = 0.9999": case(lambda: flat(500, 3), discount=0.9999),
    "flat, 120 × 3, horizon 100": case(lambda: flat(120, 3), horizon=100),
    "flat, 120 × 3, fixed policy": case(lambda: flat(120, 3), fixed=True),
    "flat, 120 × 3, temperature": case(lambda: flat(120, 3), temperature=0.3),
    "weak prior, Garnet 700 × 10": case(
        lambda: learned(random_sparse(700, 10), True), discount=0.95
    ),
    "weak prior, grid 400 × 4": case(lambda: learned(grid(20), True), discount=0.99),
    "observed, Garnet 700 × 10": case(lambda: learned(random_sparse(700, 10)), discount=0.95),
    "observed, Garnet 60 × 4": case(lambda: learned(random_sparse(60, 4)), discount=0.95),
    "observed, Garnet 10,000 × 4": case(lambda: learned(random_sparse(10_000, 4)), discount=0.99),
    "observed, Garnet 700 × 10, fixed policy": case(
        lambda: learned(random_sparse(700, 10)), discount=0.95, fixed=True
    ),
    "observed, Garnet 700 × 10, horizon 50": case(
        lambda: learned(random_sparse(700, 10)), horizon=50
    ),
    "observed, grid 900 × 4": case(lambda: learned(grid(30)), discount=0.99),
    "observed, RiverSwim 6 × 2": case(lambda: learned(river_swim()), discount=0.95),
    "observed, replacement 90 × 2, β = 0.9999": case(
        lambda: learned(replacement_chain(90, running_cost=0.002)), discount=0.9999
    ),
}

"""The Bellman iterates of MDPs drawn from a belief."""

from collections.abc import Callable

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.sampling.blocks import Experiment
from dmfp.sampling.draws import Sampler
from dmfp.sampling.tally import Statistic
from dmfp.sampling.values import Valuation
from dmfp.solvers.bellman import Bellman, iterate, stacked
from dmfp.solvers.objective import Objective

BLOCK_VALUES = 1 << 21


def iterate_experiment(
    belief: Belief,
    objective: Objective,
    initial: Floats | float,
    draws: int,
    seed: int,
    keep_draws: bool = False,
) -> Experiment:
    """An experiment that observes "q" and "v" at iterations 1 to the horizon, from `initial` V."""
    sampler, valuation = Sampler(belief), Valuation(belief, objective)

    def draw(rng: np.random.Generator, count: int) -> Bellman:
        return valuation.bellman(sampler.draw(rng, count), rng)

    path, statistics = iterate_observer(valuation, initial, draws if keep_draws else 0)
    block_size = min(sampler.block_size, iterate_block_size(statistics))
    return Experiment(
        lambda rng, count: path(draw(rng, count)), statistics, draws, block_size, seed
    )


def iterate_observer(
    valuation: Valuation, initial: Floats | float = 0.0, kept: int = 0
) -> tuple[Callable[[Bellman], dict[str, Floats]], dict[str, Statistic]]:
    """A function from drawn models to their Bellman iterates, and what to record of those."""

    def path(bellman: Bellman) -> dict[str, Floats]:
        return stacked(iterate(bellman, valuation.objective.steps, initial, valuation.tolerance))

    centres = path(valuation.plugin.bellman)
    return path, {name: Statistic(centres[name][0], kept=kept, exact=True) for name in centres}


def iterate_block_size(statistics: dict[str, Statistic]) -> int:
    """The most draws in a block whose iterates of Q still fit in a bounded memory."""
    return max(1, BLOCK_VALUES // np.size(statistics["q"].centre))

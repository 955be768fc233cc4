"""The values of several policies from the start states, and their differences."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.sampling.blocks import Experiment
from dmfp.sampling.draws import Sampler
from dmfp.sampling.tally import Statistic, quantile_draws
from dmfp.sampling.values import Valuation


class StartValues(Protocol):
    """A joint posterior of several policies' values."""

    @property
    def plugin(self) -> Floats:
        """The values [policy] in the plug-in model."""

    @property
    def block_size(self) -> int: ...

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, float]:
        """Values [draw, policy], and a bound on their error."""


class PairedEvaluation:
    """Evaluate several policies on the same sampled MDPs (common random numbers)."""

    def __init__(self, belief: Belief, valuations: Sequence[Valuation], start: Floats) -> None:
        self.sampler, self.valuations, self.start = Sampler(belief), valuations, start
        self.plugin = np.array([each.plugin.solution.v[0] for each in valuations]) @ start
        self.block_size = self.sampler.block_size

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, float]:
        models = self.sampler.draw(rng, count)
        solutions = [each.solve(models, rng) for each in self.valuations]
        values = np.column_stack([np.vecdot(each.v, self.start) for each in solutions])
        return values, max(each.error for each in solutions)


def comparison_experiment(policies: StartValues, draws: int, seed: int) -> Experiment:
    """Observes "value" [policy], and "gain" and "beats" [policy, rival].

    A gain within rounding beats nothing.
    """

    def observe(rng: np.random.Generator, count: int) -> dict[str, Floats]:
        value, error = policies.draw(rng, count)
        gain = _gains(value)
        slack = 2 * error + 1e-12 * np.abs(value).max()
        return {"value": value, "gain": gain, "beats": (gain > slack).astype(float)}

    plugin = policies.plugin
    kept = quantile_draws(plugin.size**2)
    statistics = {
        "value": Statistic(plugin, kept=kept, exact=True),
        "gain": Statistic(_gains(plugin), order=2, kept=kept, exact=True),
        "beats": Statistic(order=1),
    }
    return Experiment(observe, statistics, draws, policies.block_size, seed)


def _gains(value: Floats) -> Floats:
    return value[..., :, None] - value[..., None, :]

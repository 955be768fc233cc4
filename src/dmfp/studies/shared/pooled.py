"""Moments of Q pooled over all state-action pairs, and streamed draw by draw.

Each pair is first centred on its own mean. Then one number for each draw and power is enough.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.models.laws import RewardLaw
from dmfp.sampling.blocks import Experiment
from dmfp.sampling.draws import MDPBatch, Sampler
from dmfp.sampling.tally import Moments, Statistic
from dmfp.sampling.values import Valuation
from dmfp.solvers.bellman import iterate
from dmfp.solvers.objective import Objective
from dmfp.studies.shared.estimates import jackknife, with_errors
from dmfp.theory.isotropic import IsotropicTheory, is_isotropic, later_weight
from dmfp.theory.mean_field import mean_field, mean_field_iterates
from dmfp.theory.moments import ValueMoments

LONG_NAMES = with_errors(
    {
        "mean_error": "sampled mean of Q less DMFP's, averaged over pairs",
        "paired_error": "sampled mean of Q less DMFP's, from paired differences",
        "variance": "sampled variance of Q, averaged over pairs",
        "excess_variance": "sampled variance of Q less the mean reward's, averaged over pairs",
        "correlation": "sampled correlation between different Q-values, pooled over pairs",
        "skewness": "sampled skewness of Q, pooled over pairs",
        "kurtosis": "sampled excess kurtosis of Q, pooled over pairs",
    }
) | {
    "mean_error_theory": "predicted mean of Q less DMFP's, averaged over pairs",
    "excess_variance_theory": "predicted variance of Q less that of the mean reward",
    "correlation_theory": "predicted correlation between different Q-values",
}

Observe = Callable[[MDPBatch, np.random.Generator], Mapping[str, Floats]]
Values = Callable[[MDPBatch, np.random.Generator], Floats]
Alter = Callable[[MDPBatch, np.random.Generator], MDPBatch]


@dataclass(frozen=True, eq=False)
class Pool:
    """`draws` MDPs from a belief. Every pass over them sees the same ones.

    `alter` changes each block of MDPs, to sample a world that the belief cannot describe.
    """

    belief: Belief
    objective: Objective
    draws: int
    seed: int
    alter: Alter | None = None

    @cached_property
    def dmfp(self) -> ValueMoments:
        return mean_field(self.belief, self.objective)

    @cached_property
    def has_uniform_rows(self) -> bool:
        """True if every mean row is uniform, so that DMFP errs alike for all pairs."""
        return is_isotropic(replace(self.belief, reward_law=RewardLaw()))

    @cached_property
    def _valuation(self) -> Valuation:
        return Valuation(self.belief, self.objective)

    def pairs(self, values: Floats) -> Floats:
        """[..., state, action] as [..., pair], without terminal and unavailable pairs."""
        return values[..., self.belief.space.live]

    def solve(self, models: MDPBatch, rng: np.random.Generator) -> Floats:
        """Q [draw, state, action]."""
        return self._valuation.solve(models, rng).q

    def each_draw(self, observe: Observe) -> dict[str, Floats]:
        """What `observe` sees in each block of MDPs, joined into arrays [draw, ...]."""
        sampled = self._run(observe, Statistic(order=1, kept=self.draws, exact=True))
        return {name: moments.sample for name, moments in sampled.items()}

    def moments(self, paired: bool = False) -> xr.Dataset:
        """The pooled moments of Q, each with its `_se`.

        `paired` adds `paired_error`, for optimal values with no horizon: see `_surrogate`.
        """
        centre = self._centre(self.solve, self.dmfp.q_mean)

        def observe(models: MDPBatch, rng: np.random.Generator) -> dict[str, Floats]:
            q = self.solve(models, rng)
            sums = _power_means(self.pairs(q) - centre)
            if paired:
                sums["paired"] = self.pairs(q - self._surrogate(models)).mean(axis=-1)
            return sums

        return jackknife(self._estimates, self.each_draw(observe))

    def iterate_deviations(self, steps: list[int]) -> Values:
        """A function that gives the centred iterates Qᵏ [draw, step, pair] for k in `steps`."""
        valuation, every = self._valuation, range(1, steps[-1] + 1)

        def iterates(models: MDPBatch, rng: np.random.Generator) -> Floats:
            path = iterate(valuation.bellman(models, rng), every, 0.0, valuation.tolerance)
            return np.stack([at.q for k, at in zip(every, path, strict=True) if k in steps], axis=1)

        predicted = mean_field_iterates(self.belief, self.objective, 0.0).q_mean
        centre = self._centre(iterates, predicted[np.array(steps) - 1])
        return lambda models, rng: self.pairs(iterates(models, rng)) - centre

    def iterate_moments(self, steps: list[int]) -> tuple[xr.Dataset, Floats]:
        """`moments` of the iterates, on the dimension `steps`, and one pair's last in each draw."""
        deviations = self.iterate_deviations(steps)

        def observe(models: MDPBatch, rng: np.random.Generator) -> dict[str, Floats]:
            deviation = deviations(models, rng)
            return _power_means(deviation) | {"one": deviation[:, -1, 0]}

        sums = self.each_draw(observe)
        return jackknife(self._estimates, sums, "steps").assign_coords(steps=steps), sums["one"]

    def predictions(self) -> dict[str, float]:
        """The closed form's answers to `moments`, which are NaN where it does not apply."""
        theory = IsotropicTheory.of(self.belief, self.objective)
        moments = theory.moments(self.objective)
        return self.as_predictions(
            moments.q_mean, moments.q_var.mean(), theory.covariance(later_weight(self.objective))
        )

    def as_predictions(
        self, q_mean: Floats, variance: float, covariance: float
    ) -> dict[str, float]:
        """A closed form's mean, variance and covariance of Q, named to match `moments`."""
        predicted = {
            "mean_error_theory": np.mean(q_mean - self.dmfp.q_mean),
            "excess_variance_theory": variance - np.mean(self.dmfp.q_var),
            "correlation_theory": covariance / variance,
        }
        return predicted if is_isotropic(self.belief) else dict.fromkeys(predicted, np.nan)

    def _run(self, observe: Observe, statistic: Statistic) -> dict[str, Moments]:
        sampler = Sampler(self.belief)

        def block(rng: np.random.Generator, count: int) -> Mapping[str, Floats]:
            models = sampler.draw(rng, count)
            return observe(self.alter(models, rng) if self.alter else models, rng)

        statistics = dict.fromkeys(block(np.random.default_rng(0), 1), statistic)
        return Experiment(block, statistics, self.draws, sampler.block_size, self.seed).run()

    def _centre(self, values: Values, predicted: Floats) -> Floats:
        """Each pair's mean [..., pair], shifted so that their average is that of `predicted`.

        With uniform rows that is DMFP's prediction itself. Otherwise it takes a pass of its own.
        """
        centre = self.pairs(predicted)
        if self.has_uniform_rows:
            return centre
        first_pass = self._run(lambda models, rng: {"q": values(models, rng)}, Statistic(order=1))
        sampled = self.pairs(first_pass["q"].mean)
        return np.asarray(sampled + (centre - sampled).mean(axis=-1, keepdims=True))

    def _surrogate(self, models: MDPBatch) -> Floats:
        """A stand-in for the optimal Q, whose mean is exactly DMFP's.

        With uniform rows it is Q to first order in P - P̄. Subtracting it removes noise of order
        N^(-1/2), which would hide an error of order 1/N. Otherwise it is DMFP's mean itself.
        """
        if not self.has_uniform_rows:
            return self.dmfp.q_mean
        rewards, discount = models.rewards(self.belief.reward_sd), self.objective.discount
        best = rewards.max(axis=-1)
        average = best.mean(axis=-1, keepdims=True)
        kick = discount * models.transitions.expect(best - average)
        taken = np.take_along_axis(kick, rewards.argmax(axis=-1)[..., None], axis=-1)
        later = average[..., None] + taken.mean(axis=1, keepdims=True)
        return np.asarray(rewards + kick + later_weight(self.objective) * later)

    def _estimates(self, raw: Mapping[str, Floats]) -> dict[str, Floats]:
        """The moments, from the averages over draws of `_power_means`."""
        pairs, mean = self.belief.space.live.sum(), raw["first"]
        # Centring on a sampled mean takes the variance of that mean away; this puts it back.
        common, own = ((raw[name] - mean**2) / (self.draws - 1) for name in ("shared", "second"))
        variance = raw["second"] - mean**2 + (common if self.has_uniform_rows else own)
        covariance = (pairs * raw["shared"] - raw["second"]) / (pairs - 1) - mean**2 + common
        third = raw["third"] - 3 * mean * raw["second"] + 2 * mean**3
        fourth = raw["fourth"] - mean * (4 * raw["third"] - 6 * mean * raw["second"] + 3 * mean**3)
        return {
            "mean_error": mean,
            "variance": variance,
            "excess_variance": variance - self.pairs(self.dmfp.q_var).mean(),
            "correlation": covariance / variance,
            "skewness": third / variance**1.5,
            "kurtosis": fourth / variance**2 - 3,
            **({"paired_error": raw["paired"]} if "paired" in raw else {}),
        }


def _power_means(deviation: Floats) -> dict[str, Floats]:
    """The first four powers of [..., pair], averaged over pairs, and the square of the first."""
    square, first = deviation**2, deviation.mean(axis=-1)
    return {
        "first": first,
        "shared": first**2,
        "second": square.mean(axis=-1),
        "third": (square * deviation).mean(axis=-1),
        "fourth": (square**2).mean(axis=-1),
    }

"""Moments of Q under an isotropic belief, pooled over all pairs and streamed draw by draw.

The pairs' means differ only by their mean rewards, so one number per draw and power is enough.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.sampling.blocks import Experiment
from dmfp.sampling.draws import MDPBatch, Sampler
from dmfp.sampling.tally import Statistic
from dmfp.sampling.values import Valuation
from dmfp.solvers.objective import Objective
from dmfp.studies.shared.estimates import jackknife, with_errors
from dmfp.theory.isotropic import IsotropicTheory, later_weight
from dmfp.theory.mean_field import mean_field

LONG_NAMES = with_errors(
    {
        "mean_error": "sampled mean of Q less DMFP's, averaged over pairs",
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

Observe = Callable[[MDPBatch, Floats], Mapping[str, Floats]]
Alter = Callable[[MDPBatch, np.random.Generator], MDPBatch]


@dataclass(frozen=True, eq=False)
class Pool:
    belief: Belief
    objective: Objective
    draws: int
    seed: int

    def sample(self, extra: Observe | None = None, alter: Alter | None = None) -> dict[str, Floats]:
        """Arrays [draw]: the power means of Q less DMFP's mean, and what `extra` sees in Q."""
        valuation = Valuation(self.belief, self.objective)
        centre = mean_field(self.belief, self.objective).q_mean

        def observe(models: MDPBatch, rng: np.random.Generator) -> dict[str, Floats]:
            models = alter(models, rng) if alter else models
            q = valuation.solve(models, rng).q
            deviation = (q - centre).reshape(len(q), -1)
            square, first = deviation**2, deviation.mean(axis=-1)
            return {
                "first": first,
                "shared": first**2,
                "second": square.mean(axis=-1),
                "third": (square * deviation).mean(axis=-1),
                "fourth": (square**2).mean(axis=-1),
                **(extra(models, q) if extra else {}),
            }

        return self.each_draw(observe)

    def each_draw(
        self, observe: Callable[[MDPBatch, np.random.Generator], Mapping[str, Floats]]
    ) -> dict[str, Floats]:
        sampler = Sampler(self.belief)

        def block(rng: np.random.Generator, count: int) -> Mapping[str, Floats]:
            return observe(sampler.draw(rng, count), rng)

        statistic = Statistic(order=1, kept=self.draws, exact=True)
        statistics = dict.fromkeys(block(np.random.default_rng(0), 1), statistic)
        sampled = Experiment(block, statistics, self.draws, sampler.block_size, self.seed).run()
        return {name: moments.sample for name, moments in sampled.items()}

    def moments(self, sample: Mapping[str, Floats]) -> xr.Dataset:
        pairs, reward_variance = self.belief.reward_sd.size, np.mean(self.belief.reward_sd**2)

        def estimate(raw: Mapping[str, Floats]) -> dict[str, Floats]:
            mean = raw["first"]
            unbiasing = (raw["shared"] - mean**2) / (self.draws - 1)
            variance = raw["second"] - mean**2 + unbiasing
            covariance = (pairs * raw["shared"] - raw["second"]) / (pairs - 1) - mean**2 + unbiasing
            third = raw["third"] - 3 * mean * raw["second"] + 2 * mean**3
            fourth = raw["fourth"] - mean * (
                4 * raw["third"] - 6 * mean * raw["second"] + 3 * mean**3
            )
            return {
                "mean_error": mean,
                "excess_variance": variance - reward_variance,
                "correlation": covariance / variance,
                "skewness": third / variance**1.5,
                "kurtosis": fourth / variance**2 - 3,
            }

        return jackknife(estimate, sample)

    def predictions(self) -> dict[str, float]:
        """The closed form's answers to `moments`."""
        theory = IsotropicTheory.of(self.belief, self.objective)
        moments = theory.moments(self.objective)
        return self.as_predictions(
            moments.q_mean, moments.q_var.mean(), theory.covariance(later_weight(self.objective))
        )

    def as_predictions(
        self, q_mean: Floats, variance: float, covariance: float
    ) -> dict[str, float]:
        return {
            "mean_error_theory": np.mean(q_mean - mean_field(self.belief, self.objective).q_mean),
            "excess_variance_theory": variance - np.mean(self.belief.reward_sd**2),
            "correlation_theory": covariance / variance,
        }

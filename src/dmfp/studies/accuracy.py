"""How far approximate moments of Q lie from sampled ones, with the sampling error of that."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from dmfp.api.posterior import posterior
from dmfp.arrays import Floats
from dmfp.errors import ConvergenceError
from dmfp.models.belief import Belief
from dmfp.sampling.values import value_experiment
from dmfp.solvers.objective import Objective
from dmfp.studies.common import along, named, seed_for

BATCHES = 10
CERTAIN = 1e-6  # a pair whose sd is below this share of the largest has no relative error

MEASURES = {
    "mean_error": "RMS error of the posterior mean of Q, in sampled standard deviations",
    "mean_gap": "RMS error of the posterior mean of Q, in units of value",
    "sd_error": "RMS relative error of the posterior standard deviation of Q",
    "sd_ratio": "posterior standard deviation of Q over the sampled one, averaged over pairs",
}
LONG_NAMES = {
    **MEASURES,
    **{f"{name}_se": f"standard error of the {words}" for name, words in MEASURES.items()},
    "mean_error_floor": "the mean_error that sampling noise alone would give",
    "mean_gap_floor": "the mean_gap that sampling noise alone would give",
    "sd_error_floor": "the sd_error that sampling noise alone would give",
    "sd": "RMS posterior standard deviation of Q",
    "sampled_sd": "RMS posterior standard deviation of Q, by sampling",
    "sampled_sd_se": "standard error of the RMS posterior standard deviation of Q, by sampling",
}


@dataclass(frozen=True, eq=False)
class Reference:
    """Sampled moments of Q in independent batches.

    The pairs' errors are strongly correlated, so standard errors come from leaving out each batch.
    """

    belief: Belief
    discount: float
    draws: int
    seed: int
    policy: Floats | None = None

    def estimate(self, method: str, **arguments: Any) -> xr.Dataset:
        return posterior(
            self.belief, discount=self.discount, policy=self.policy, method=method, **arguments
        )

    @cached_property
    def _sampled(self) -> tuple[Floats, Floats, Floats]:
        """Which live pairs are uncertain, and their mean and sd [1 + batch left out, pair]."""
        size = max(2, -(-self.draws // BATCHES))
        objective, batches = Objective(self.discount, policy=self.policy), []
        for batch in range(BATCHES):
            seed = seed_for(self.seed, "batch", batch)
            q = value_experiment(self.belief, objective, size, seed).run()["q"]
            batches.append([moment[self.belief.space.live] for moment in (q.mean, q.variance)])
        means, variances = np.swapaxes(batches, 0, 1)
        used = np.vstack([np.ones(BATCHES), 1 - np.eye(BATCHES)])
        count = used.sum(axis=-1, keepdims=True)
        mean = used @ means / count
        between = (used[..., None] * (means - mean[:, None]) ** 2).sum(axis=1)
        sd = np.sqrt(((size - 1) * used @ variances + size * between) / (size * count - 1))
        uncertain = sd.min(axis=0) > CERTAIN * sd.max()
        return uncertain, mean[:, uncertain], sd[:, uncertain]

    def noise(self) -> xr.Dataset:
        """The sampled spread, and the errors that an exact method would seem to have."""
        _, mean, sd = self._sampled
        values = {
            "mean_error_floor": _rms(_jackknife(mean) / sd[0]),
            "mean_gap_floor": _rms(_jackknife(mean)),
            "sd_error_floor": _rms(_jackknife(sd) / sd[0]),
            "sampled_sd": _rms(sd[0]),
            "sampled_sd_se": _jackknife(_rms(sd)),
        }
        return named(xr.Dataset(values), LONG_NAMES)

    def errors(self, estimate: xr.Dataset) -> xr.Dataset:
        """The measures of a result of `posterior`, over the pairs that are uncertain."""
        uncertain, mean, sd = self._sampled
        gap = estimate.q_mean.values[self.belief.space.live][uncertain] - mean
        spread = estimate.q_sd.values[self.belief.space.live][uncertain]
        measures = {
            "mean_error": _rms(gap / sd),
            "mean_gap": _rms(gap),
            "sd_error": _rms(spread / sd - 1),
            "sd_ratio": np.mean(spread / sd, axis=-1),
        }
        values = {name: measure[0] for name, measure in measures.items()}
        values |= {f"{name}_se": _jackknife(measure) for name, measure in measures.items()}
        return named(xr.Dataset(values | {"sd": _rms(spread)}), LONG_NAMES)

    def settled(self, method: str, **arguments: Any) -> xr.Dataset:
        """Like `estimate`, but NaN where the closure finds no solution, which is a result too."""
        try:
            return self.estimate(method, **arguments)
        except ConvergenceError:
            if method != "closure":
                raise
            return self.estimate("plugin") * np.nan

    def compared(self, methods: tuple[str, ...]) -> xr.Dataset:
        errors = [self.errors(self.settled(method)) for method in methods]
        return along("estimator", methods, errors).assign(self.noise())


def _rms(values: Floats) -> Floats:
    return np.sqrt(np.mean(values**2, axis=-1))


def _jackknife(values: Floats) -> Floats:
    return np.asarray(np.sqrt((BATCHES - 1) * np.var(values[1:], axis=0)))

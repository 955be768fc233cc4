"""How far approximate moments of Q lie from sampled ones, with the sampling error of that."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from dmfp.api.arguments import checked_objective
from dmfp.api.of_logs import calibrated
from dmfp.api.own_method import OwnMethod
from dmfp.api.posterior import posterior
from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.sampling.values import value_experiment
from dmfp.studies.shared.common import named, seed_for
from dmfp.studies.shared.estimates import jackknife, with_errors

MEASURES = ("mean_error", "mean_gap", "sd_error", "sd_ratio")
BATCHES = 20
CERTAIN = 1e-6  # a pair whose sd is below this share of the largest has no relative error

LONG_NAMES = with_errors(
    {
        "mean_error": "RMS error of the posterior mean of Q, in sampled standard deviations",
        "mean_gap": "RMS error of the posterior mean of Q, in units of value",
        "sd_error": "RMS relative error of the posterior standard deviation of Q",
        "sd_ratio": "posterior standard deviation of Q over the sampled one, averaged over pairs",
        "sampled_sd": "RMS posterior standard deviation of Q, by sampling",
    }
) | {
    "mean_error_floor": "the mean_error that sampling noise alone would give",
    "mean_gap_floor": "the mean_gap that sampling noise alone would give",
    "sd_error_floor": "the sd_error that sampling noise alone would give",
    "sd": "RMS posterior standard deviation of Q",
}


@dataclass(frozen=True, eq=False)
class Reference:
    """Sampled moments of Q in independent batches.

    The pairs' errors are strongly correlated, so standard errors come from leaving out each batch.
    For a log, the draws come from the widened belief that the approximations are given.
    """

    belief: Belief
    discount: float
    draws: int
    seed: int
    policy: Floats | str | None = None
    horizon: int | None = None
    temperature: float = 0.0

    def estimate(self, method: str | OwnMethod, **arguments: Any) -> xr.Dataset:
        return posterior(
            self.belief,
            discount=self.discount,
            policy=self.policy,
            horizon=self.horizon,
            temperature=self.temperature,
            method=method,
            **arguments,
        )

    @cached_property
    def _sampled(self) -> tuple[Floats, Floats, dict[str, Floats]]:
        """The uncertain pairs, their means, and each batch's moments about those [batch, pair]."""
        objective = checked_objective(
            self.belief, self.discount, self.horizon, self.policy, self.temperature
        )
        size, seeds = -(-self.draws // BATCHES), [seed_for(self.seed, n) for n in range(BATCHES)]
        batch = value_experiment(calibrated(self.belief, objective), objective, size, self.seed)
        runs = (replace(batch, seed=seed).run()["q"] for seed in seeds)
        means, variances = np.swapaxes([(run.mean, run.central(2)) for run in runs], 0, 1)
        centre = means.mean(axis=0)
        first, second = means - centre, variances + (means - centre) ** 2
        sd = np.sqrt(second.mean(axis=0)) * self.belief.space.live
        uncertain = sd > CERTAIN * max(sd.max(), CERTAIN * np.abs(centre).max())
        batches = {"first": first[:, uncertain], "second": second[:, uncertain]}
        return uncertain, centre[uncertain], batches

    def noise(self) -> xr.Dataset:
        """The sampled spread, and the errors that an exact method would seem to have."""
        batches = self._sampled[2]
        pairs = jackknife(lambda sums: {"mean": sums["first"], "sd": _sd(sums)}, batches, "pair")
        floors = {
            "mean_error_floor": _rms((pairs.mean_se / pairs.sd).values),
            "mean_gap_floor": _rms(pairs.mean_se.values),
            "sd_error_floor": _rms((pairs.sd_se / pairs.sd).values),
        }
        spread = jackknife(lambda sums: {"sampled_sd": _rms(_sd(sums))}, batches)
        return named(spread.assign(floors), LONG_NAMES)

    def errors(self, estimate: xr.Dataset) -> xr.Dataset:
        """The errors of a result of `posterior`, over the pairs that are uncertain."""
        uncertain, centre, batches = self._sampled
        mean, spread = estimate.q_mean.values[uncertain] - centre, estimate.q_sd.values[uncertain]

        def measures(sums: Mapping[str, Floats]) -> dict[str, Floats]:
            gap, sd = mean - sums["first"], _sd(sums)
            return {
                "mean_error": _rms(gap / sd),
                "mean_gap": _rms(gap),
                "sd_error": _rms(spread / sd - 1),
                "sd_ratio": _mean(spread / sd),
            }

        return named(jackknife(measures, batches).assign(sd=_rms(spread)), LONG_NAMES)


def _sd(sums: Mapping[str, Floats]) -> Floats:
    return np.sqrt(sums["second"] - sums["first"] ** 2)


def _rms(values: Floats) -> Floats:
    return np.sqrt(_mean(values**2))


def _mean(values: Floats) -> Floats:
    """Over the uncertain pairs; NaN if there are none."""
    return np.asarray(values.sum() / (len(values) or np.nan))

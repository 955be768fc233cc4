"""DMFP's errors in the variance and the mean, against the number of states."""

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.models.learned import isotropic_belief
from dmfp.sampling.draws import MDPBatch
from dmfp.solvers.objective import Objective
from dmfp.studies.shared import pooled
from dmfp.studies.shared.common import named, rng_for, seed_for
from dmfp.studies.shared.estimates import fitted_power, jackknife, with_errors
from dmfp.studies.shared.tasks import Task, assemble, crossed
from dmfp.studies.size.settings import Settings

LONG_NAMES = pooled.LONG_NAMES | with_errors(
    {
        "paired_error": "sampled mean of Q less DMFP's, from paired differences",
        "excess_variance_slope": "fitted exponent of the excess variance in the number of states",
        "paired_error_slope": "fitted exponent of DMFP's mean error in the number of states",
    }
)


def tasks(settings: Settings) -> list[Task]:
    return crossed(measure, settings, states=settings.states)


def measure(settings: Settings, states: int) -> xr.Dataset:
    belief = isotropic_belief(states, settings.actions, rng_for(settings.seed, "size", states))
    seed = seed_for(settings.seed, "size draws", states)
    pool = pooled.Pool(belief, Objective(settings.discount), settings.draws_at(states), seed)

    def paired(models: MDPBatch, q: Floats) -> dict[str, Floats]:
        rewards = models.rewards(belief.reward_sd)
        return {"paired": (q - _surrogate(models, rewards, settings.discount)).mean(axis=(1, 2))}

    sample = pool.sample(paired)
    errors = jackknife(lambda means: {"paired_error": means["paired"]}, sample)
    return pool.moments(sample).merge(errors).assign(pool.predictions())


def _surrogate(models: MDPBatch, rewards: Floats, discount: float) -> Floats:
    """Q to first order in P - P̄, whose mean is exactly DMFP's because P and ρ are independent.

    Subtracting it removes noise of order N^(-1/2), which would hide an error of order 1/N.
    """
    best, weight = rewards.max(axis=-1), discount / (1 - discount)
    average = best.mean(axis=-1, keepdims=True)
    kick = discount * models.transitions.expect(best - average)
    taken = np.take_along_axis(kick, rewards.argmax(axis=-1)[..., None], axis=-1)
    return rewards + kick + weight * (average[..., None] + taken.mean(axis=1, keepdims=True))


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    data = assemble(results, "states")
    large = data.sel(states=slice(settings.fit_from, None))
    for name in ("excess_variance", "paired_error"):
        fit = fitted_power(large.states.values, large[name].values, large[f"{name}_se"].values)
        data[f"{name}_slope"], data[f"{name}_slope_se"] = fit
    return named(data, LONG_NAMES)

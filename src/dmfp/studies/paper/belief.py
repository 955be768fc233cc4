"""The belief of Figures 1 and 2."""

import xarray as xr

from dmfp.api.results import labelled
from dmfp.models.belief import Belief
from dmfp.models.learned import isotropic_belief
from dmfp.studies.paper.settings import BeliefSettings as Settings
from dmfp.studies.shared.common import rng_for


def run(settings: Settings) -> xr.Dataset:
    belief = isotropic_belief(
        settings.states,
        settings.actions,
        rng_for(settings.seed, "paper belief"),
        alpha=settings.alpha,
        mean_range=settings.reward_mean_range,
        reward_sd=settings.reward_sd,
    )
    arrays = {
        "alpha": belief.prior,
        "reward_mean": belief.reward_mean,
        "reward_sd": belief.reward_sd,
    }
    return labelled(belief.space, arrays, {})


def stored_belief(dataset: xr.Dataset) -> Belief:
    return Belief.from_arrays(
        0.0, dataset.reward_mean.values, dataset.reward_sd.values, prior=dataset.alpha.values
    )

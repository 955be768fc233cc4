"""Every number of Figure 1 or Figure 2, in one file."""

import xarray as xr

from dmfp.logs.stored_belief import stored_belief
from dmfp.studies.paper.settings import FigureSettings as Settings
from dmfp.studies.paper.shown import chosen_pair
from dmfp.studies.shared.common import along


def run(
    settings: Settings, stored: xr.Dataset, sampled: xr.Dataset, theory: xr.Dataset
) -> xr.Dataset:
    names = theory.estimator.values.tolist()
    predictions = [theory.sel(estimator=name, drop=True) for name in names]
    data = along("estimator", ["sampling", *names], [sampled, *predictions])
    data = data.assign(reward_mean=stored.reward_mean, reward_sd=stored.reward_sd)
    space = stored_belief(stored).space
    data.attrs = chosen_pair(space, settings.shown_state, settings.shown_action)
    return data if settings.by_discount else data.squeeze("discount", drop=True)

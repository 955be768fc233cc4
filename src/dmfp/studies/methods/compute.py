"""A preset sweep: the error of the posterior sd against CPU time, for every variance method."""

import numpy as np
import xarray as xr

from dmfp.studies.methods.settings import Settings
from dmfp.studies.shared.common import named
from dmfp.studies.shared.tasks import Task
from dmfp.studies.sweeps import compute as sweep

RIVALS = ["ube", "pombu", "exact_ube", "floored_ube"]
UNUSED = ["failure", "mean_gap", "mean_gap_se", "sd", "sd_ratio", "sd_ratio_se"]

LONG_NAMES = {
    "estimator": "how the posterior was computed; floored_ube is exact_ube with u_min = 0",
    "objective": "optimal values, or those of the plug-in model's greedy policy",
    "draws": "MDPs drawn; a method that draws none has the same result for each",
    "best_rival": "the rival with the least sd_error, at the most draws",
    "error_ratio": "sd_error of the closure over that of the best rival",
    "error_ratio_se": "standard error of the closure's sd_error over that of the best rival",
}


def tasks(settings: Settings) -> list[Task]:
    return sweep.tasks(settings.sweeps()[0])


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    data = sweep.gathered(settings.sweeps()[0], results).drop_vars(UNUSED)
    data = data.rename(policy="objective").transpose(..., "estimator", "draws")
    most = data.isel(draws=-1, drop=True)
    best = most.sd_error.sel(estimator=RIVALS).fillna(np.inf).idxmin("estimator")
    ours, rival = (most.sel(estimator=each).reset_coords(drop=True) for each in ("closure", best))
    ratio = ours.sd_error / rival.sd_error
    ratio_se = np.hypot(ours.sd_error_se, ratio * rival.sd_error_se) / rival.sd_error
    return named(
        data.assign(best_rival=best, error_ratio=ratio, error_ratio_se=ratio_se), LONG_NAMES
    )

"""A preset sweep: the plug-in, DMFP and the closure, as the visits to each pair grow."""

import xarray as xr

from dmfp.studies.data.settings import Settings
from dmfp.studies.shared.common import named
from dmfp.studies.shared.tasks import Task
from dmfp.studies.sweeps import compute as sweep


def tasks(settings: Settings) -> list[Task]:
    return sweep.tasks(settings.sweeps()[0], "draws")


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    data = sweep.gathered(settings.sweeps()[0], results).drop_vars("failure")
    data = data.transpose(..., "estimator").rename(belief="environment")
    return named(data, {"environment": "true MDP"})

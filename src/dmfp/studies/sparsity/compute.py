"""Two preset sweeps: sparse transitions break mean-field theory (the paper's section 6.1)."""

import xarray as xr

from dmfp.studies.shared.common import named
from dmfp.studies.shared.tasks import Task
from dmfp.studies.sparsity.settings import Settings
from dmfp.studies.sweeps import compute as sweep


def tasks(settings: Settings) -> list[Task]:
    isotropic, learned = settings.sweeps()
    return sweep.tasks(isotropic) + sweep.tasks(learned, "draws")


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    """Variables are on `alpha`, and again on `environment` with names that start "learned_"."""
    data, learned = (
        sweep.gathered(each, results).drop_vars("failure") for each in settings.sweeps()
    )
    learned = learned.rename({name: f"learned_{name}" for name in learned})
    data = data.assign(learned.rename(belief="environment")).transpose(..., "estimator")
    return named(data, {"environment": "true MDP"})

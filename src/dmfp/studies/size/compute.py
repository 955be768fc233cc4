"""DMFP's errors in the variance and the mean, against the number of states."""

import xarray as xr

from dmfp.solvers.objective import Objective
from dmfp.studies.shared import pooled
from dmfp.studies.shared.beliefs import described_belief
from dmfp.studies.shared.common import named, seed_for
from dmfp.studies.shared.estimates import fitted_power, with_errors
from dmfp.studies.shared.tasks import Task, assemble, crossed
from dmfp.studies.size.settings import Settings

LONG_NAMES = pooled.LONG_NAMES | with_errors(
    {
        "excess_variance_slope": "fitted exponent of the excess variance in the number of states",
        "paired_error_slope": "fitted exponent of DMFP's mean error in the number of states",
    }
)


def tasks(settings: Settings) -> list[Task]:
    return crossed(measure, settings, states=settings.states)


def measure(settings: Settings, states: int) -> xr.Dataset:
    """The pooled moments of the optimal Q at one size, sampled and by the closed form."""
    belief = described_belief(settings.belief.at(states=states), settings.seed, "size", states)
    seed = seed_for(settings.seed, "size draws", states)
    pool = pooled.Pool(belief, Objective(settings.discount), settings.draws_at(states), seed)
    return pool.moments(paired=True).assign(pool.predictions())


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    data = assemble(results, "states")
    large = data.sel(states=slice(settings.fit_from, None))
    for name in ("excess_variance", "paired_error"):
        fit = fitted_power(large.states.values, large[name].values, large[f"{name}_se"].values)
        data[f"{name}_slope"], data[f"{name}_slope_se"] = fit
    return named(data, LONG_NAMES)

"""The root of (x + tanh x) / 2 from noisy samples, by steps that meet or break the conditions."""

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.learning.robbins_monro import StepSizes, robbins_monro
from dmfp.studies.robbins_monro.settings import Settings
from dmfp.studies.shared.common import named, rng_for
from dmfp.studies.shared.estimates import logarithmic_stops, mean_and_error, with_errors
from dmfp.studies.shared.tasks import Task, assemble, crossed

LONG_NAMES = with_errors({"squared_error": "mean squared distance from the root"}) | {
    "squared_error_theory": "its asymptote, where the steps can reach the root",
    "reaches_anywhere": "1 if the steps sum to infinity",
    "tames_noise": "1 if their squares have a finite sum",
    "power": "exponent by which the steps shrink",
    "samples": "number of samples",
}


def tasks(settings: Settings) -> list[Task]:
    return crossed(measure, settings, power=settings.powers)


def measure(settings: Settings, power: float) -> xr.Dataset:
    """The squared error against samples, for steps that shrink as 1 / n^power."""
    rng = rng_for(settings.seed, "robbins_monro", power)
    schedule = StepSizes(settings.first_step, power)
    stops = logarithmic_stops(settings.steps)

    def sample(x: Floats) -> Floats:
        return (x + np.tanh(x)) / 2 + settings.noise_sd * rng.standard_normal(x.shape)

    path = np.array(
        list(robbins_monro(sample, np.full(settings.runs, settings.start), schedule, stops))
    )
    # Near the root the slope is 1, and noise of α²σ² a step balances a pull of 2α - α².
    steps = np.array([schedule(stop) for stop in stops])
    pull = 2 - steps - (power == 1) / settings.first_step
    balance = (
        steps
        * settings.noise_sd**2
        / np.where((pull > 0) & schedule.reaches_anywhere, pull, np.nan)
    )
    data = mean_and_error("squared_error", path**2, "samples").assign_coords(samples=stops)
    return data.assign(
        squared_error_theory=("samples", balance),
        reaches_anywhere=int(schedule.reaches_anywhere),
        tames_noise=int(schedule.tames_noise),
    )


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    return named(assemble(results, "power"), LONG_NAMES)

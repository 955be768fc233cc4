"""The regret of exploring agents on RiverSwim, whose transitions are random."""

import xarray as xr

from dmfp.learning.episodes import Problem
from dmfp.learning.experience import Prior
from dmfp.models.environments import river_swim
from dmfp.studies.river_swim.settings import Settings
from dmfp.studies.shared.exploration import regret_dataset, run_agent, table_of_runs
from dmfp.studies.shared.tasks import Task, crossed


def tasks(settings: Settings) -> list[Task]:
    return crossed(_swim, settings, agent=settings.entrants)


def _swim(settings: Settings, name: str) -> xr.Dataset:
    problem = Problem(river_swim(settings.states), settings.horizon, Prior.noisy(settings.states))
    return run_agent(settings, name, [problem] * settings.seeds_of(name), "river_swim")


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    table = table_of_runs(settings, results)
    return regret_dataset(table, table["shortfall"], "expected reward lost against the best policy")

"""The regret of exploring agents on DeepSea, as Luis et al. (2023) run it."""

import xarray as xr

from dmfp.learning.episodes import Problem
from dmfp.learning.experience import Prior
from dmfp.models.deep_sea import deep_sea
from dmfp.studies.deep_sea.settings import Settings
from dmfp.studies.shared.common import named
from dmfp.studies.shared.exploration import regret_dataset, run_agent, table_of_runs
from dmfp.studies.shared.tasks import Task, crossed

SUCCESS = 0.5  # only an episode that reaches the treasure returns this much


def tasks(settings: Settings) -> list[Task]:
    return crossed(_dive, settings, size=settings.sizes, agent=settings.entrants)


def _dive(settings: Settings, size: int, name: str) -> xr.Dataset:
    problems = [Problem(deep_sea(size), size, Prior.deterministic(size))] * settings.seeds_of(name)
    return run_agent(settings, name, problems, "deep_sea", size)


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    table = table_of_runs(settings, results, "size")
    failed = table["returns"] < SUCCESS
    dataset = regret_dataset(table, failed, "episodes that miss the treasure")
    search = failed.cumprod("episode").sum("episode")
    dataset["search"] = search.where(dataset["regret"].notnull()).variable
    # An episode takes one of the last row's 2L pairs, and 2L episodes can take all other pairs too.
    dataset["cover"] = 2 * dataset["size"]
    long_names = {
        "size": "depth and width of the sea",
        "search": "episodes before the first success",
        "cover": "fewest episodes that try every reachable pair",
    }
    return named(dataset, long_names)

"""The plug-in, DMFP and the closure against sampling, as the visits to each pair grow."""

from functools import partial

import xarray as xr

from dmfp.studies.data.settings import Settings
from dmfp.studies.shared.accuracy import Reference
from dmfp.studies.shared.belief_settings import Kinds
from dmfp.studies.shared.beliefs import described_belief
from dmfp.studies.shared.common import along, named, seed_for
from dmfp.studies.shared.tasks import Task, assemble


def tasks(settings: Settings) -> list[Task]:
    return [
        Task({"environment": each.name}, partial(_environment, settings, each))
        for each in settings.environments
    ]


def _environment(settings: Settings, environment: Kinds) -> xr.Dataset:
    results = []
    for visits in settings.visits:
        belief = described_belief(environment.at(visits=visits), settings.seed, environment.label)
        seed = seed_for(settings.seed, environment.name, visits, "draws")
        results.append(Reference(belief, environment.discount, settings.draws, seed).compared())
    return along("visits", settings.visits, results)


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    return named(
        assemble(results, "environment"),
        {"environment": "true MDP", "visits": "visits to each state-action pair"},
    )

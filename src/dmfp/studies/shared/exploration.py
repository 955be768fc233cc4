"""What the studies of exploring agents share: an agent's runs, and the table of all runs."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from dmfp.learning.agents import AGENTS
from dmfp.learning.episodes import History, Problem, explore_many
from dmfp.learning.field_agents import ClosureBonus
from dmfp.studies.shared.common import named, rng_for
from dmfp.studies.shared.exploration_settings import Exploration
from dmfp.studies.shared.tasks import assemble

# Runs go side by side until their chains hold this many entries, which keeps them in the cache.
BATCH_ENTRIES = 100_000


def run_agent(
    settings: Exploration, name: str, problems: Sequence[Problem], *labels: str | int
) -> xr.Dataset:
    """One run on each problem: `returns` and `shortfall` on (seed, episode), and `unsettled`."""
    entrant = settings.entrants[name]
    size = max(1, BATCH_ENTRIES // len(problems[0].mdp.rewards) ** 2)
    histories, unsettled = [], np.zeros(len(problems))
    for first in range(0, len(problems), size):
        agent = AGENTS[entrant.rule](settings.discount, **entrant.options)
        rng = rng_for(settings.seed, *labels, name, first)
        histories.append(
            explore_many(problems[first : first + size], agent, settings.episodes, rng)
        )
        if isinstance(agent, ClosureBonus):
            for run, episodes in agent.unsettled.items():
                unsettled[first + run] = episodes
    columns = zip(History._fields, np.concatenate(histories, axis=1), strict=True)
    runs = xr.Dataset({key: (("seed", "episode"), values) for key, values in columns})
    return runs.assign(unsettled=("seed", unsettled)).assign_coords(seed=range(len(problems)))


def table_of_runs(settings: Exploration, runs: list[xr.Dataset], *dims: str) -> xr.Dataset:
    """The runs on (agent, *dims, seed, episode), with NaN past an agent's `max_seeds`."""
    return assemble(runs, "agent", *dims).assign_coords(
        episode=np.arange(1, settings.episodes + 1),
        rule=("agent", [agent.rule for agent in settings.entrants.values()]),
    )


def regret_dataset(table: xr.Dataset, losses: xr.DataArray, meaning: str) -> xr.Dataset:
    """The regret of each run, and its course over the episodes, from each episode's loss."""
    course = losses.cumsum("episode").where(table["unsettled"].notnull())
    dataset = xr.Dataset(
        {
            "regret": course.isel(episode=-1, drop=True),
            "running_regret": course.mean("seed"),
            "running_regret_se": course.std("seed", ddof=1) / np.sqrt(course.count("seed")),
            "unsettled": table["unsettled"],
        }
    )
    long_names = {
        "regret": f"regret: {meaning}",
        "running_regret": "regret up to this episode, mean over seeds",
        "running_regret_se": "standard error of the mean regret up to this episode",
        "unsettled": "episodes planned by DMFP because the closure had no solution",
        "agent": "name of the agent",
        "rule": "how the agent chooses",
        "seed": "number of the independent run",
        "episode": "episode",
    }
    return named(dataset, long_names)

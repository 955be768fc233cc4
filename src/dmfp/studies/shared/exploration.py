"""What the studies of exploring agents share: one run, and the table of all runs."""

import numpy as np
import xarray as xr

from dmfp.learning.agents import EpsilonGreedy, PosteriorSampling
from dmfp.learning.episodes import Agent, Problem, explore
from dmfp.learning.field_agents import ClosureBonus, MeanFieldBonus
from dmfp.learning.uncertainty_agents import UncertaintyBonus
from dmfp.studies.shared.common import named
from dmfp.studies.shared.exploration_settings import AgentSettings, Exploration
from dmfp.studies.shared.tasks import assemble


def new_agent(settings: AgentSettings, discount: float) -> Agent:
    options = settings.model_dump(exclude={"rule"}, exclude_none=True)
    match settings.rule:
        case "greedy" | "epsilon_greedy":
            return EpsilonGreedy(discount, **options)
        case "psrl":
            return PosteriorSampling(discount)
        case "pombu" | "exact_ube":
            return UncertaintyBonus(discount, exact=settings.rule == "exact_ube", **options)
        case "dmfp":
            return MeanFieldBonus(discount, **options)
        case "dmfp_everywhere":
            return MeanFieldBonus(discount, everywhere=True, **options)
        case _:
            return ClosureBonus(discount, **options)


def run_agent(
    settings: Exploration, name: str, problem: Problem, rng: np.random.Generator
) -> xr.Dataset:
    """`returns` and `shortfall` on (episode), and the count of episodes left `unsettled`."""
    agent = new_agent(settings.entrants[name], settings.discount)
    history = explore(problem, agent, settings.episodes, rng)
    run = xr.Dataset({key: ("episode", values) for key, values in history._asdict().items()})
    return run.assign(unsettled=agent.unsettled if isinstance(agent, ClosureBonus) else 0)


def table_of_runs(settings: Exploration, runs: list[xr.Dataset], *dims: str) -> xr.Dataset:
    """The runs on (agent, *dims, seed, episode), with each agent's rule."""
    return assemble(runs, "agent", *dims, "seed").assign_coords(
        episode=np.arange(1, settings.episodes + 1),
        rule=("agent", [agent.rule for agent in settings.entrants.values()]),
    )


def regret_dataset(table: xr.Dataset, losses: xr.DataArray, meaning: str) -> xr.Dataset:
    """The regret of each run, and its course over the episodes, from each episode's loss."""
    course = losses.cumsum("episode")
    dataset = xr.Dataset(
        {
            "regret": losses.sum("episode"),
            "running_regret": course.mean("seed"),
            "running_regret_se": course.std("seed", ddof=1) / np.sqrt(course.sizes["seed"]),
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

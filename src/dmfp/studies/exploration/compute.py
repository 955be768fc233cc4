"""The regret of exploring agents over a suite of tasks, against that of the best rival."""

import numpy as np
import xarray as xr

from dmfp.learning.rules import THEORY_RULES
from dmfp.studies.exploration.problems import instances
from dmfp.studies.exploration.settings import Settings
from dmfp.studies.shared.common import named
from dmfp.studies.shared.exploration import regret_dataset, run_agent, table_of_runs
from dmfp.studies.shared.tasks import Task, crossed

MIN_REGRET = 1e-9  # keeps the logarithm of a faultless agent's regret finite


def tasks(settings: Settings) -> list[Task]:
    return crossed(_learn, settings, agent=settings.entrants, task=settings.tasks)


def _learn(settings: Settings, name: str, task: str) -> xr.Dataset:
    problems = instances(task, settings.seed, range(settings.seeds_of(name)))
    return run_agent(settings, name, problems, "exploration", task).drop_vars("returns")


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    table = table_of_runs(settings, results, "task")
    data = regret_dataset(table, table["shortfall"], "expected reward lost against the best policy")
    long_names = {
        "task": "task",
        "geometric_regret": "geometric mean over tasks of the mean regret",
        "geometric_regret_se": "standard error of the geometric mean regret",
        "ratio": "geometric mean regret over that of the best rival",
        "ratio_se": "standard error of the ratio",
        "best_rival": "the agent of least geometric mean regret that does not use the theory",
    }
    return named(data.assign(ranking(data["regret"])), long_names)


def ranking(regret: xr.DataArray) -> dict[str, xr.DataArray]:
    """Geometric means of `regret` (agent, task, seed), and their ratios to the best rival's.

    Errors are by the delta method. Agents meet the same instance at a seed, so a ratio's is paired.
    Where no agent is a rival, the best agent stands in.
    """
    regret = regret.clip(min=MIN_REGRET)
    mean, runs = regret.mean("seed"), regret.count("seed")
    geometric = mean.prod("task") ** (1 / mean.sizes["task"])
    influence = ((regret / mean - 1) / np.sqrt(runs * (runs - 1)) / regret.sizes["task"]).fillna(0)
    rivals = ~regret["rule"].isin(THEORY_RULES)
    best = str(geometric.where(rivals | ~rivals.any()).idxmin("agent").item())
    ratio = geometric / geometric.sel(agent=best, drop=True)
    paired = influence - influence.sel(agent=best, drop=True)
    return {
        "geometric_regret": geometric,
        "geometric_regret_se": geometric * np.sqrt((influence**2).sum(["task", "seed"])),
        "ratio": ratio,
        "ratio_se": ratio * np.sqrt((paired**2).sum(["task", "seed"])),
        "best_rival": xr.DataArray(best),
    }

"""Value, entropy and occupancy of the Boltzmann policy against temperature. Nothing is sampled."""

from dataclasses import replace
from functools import partial

import numpy as np
import xarray as xr
from scipy.special import entr

from dmfp.models.environments import grid, river_swim
from dmfp.models.mdp import MDP
from dmfp.solvers.objective import Objective
from dmfp.solvers.occupancy import occupancy
from dmfp.solvers.solver import Solver
from dmfp.studies.shared.common import along, named
from dmfp.studies.shared.tasks import Task, assemble
from dmfp.studies.temperature.settings import Settings

LONG_NAMES = {
    "soft_value": "soft value of the start, which is minus the free energy",
    "earned": "discounted reward of the Boltzmann policy",
    "hard_value": "optimal value of the start at temperature 0",
    "entropy": "entropy of the policy, averaged over its occupancy, as a share of ln A",
    "occupancy": "discounted time spent in the state",
    "terminal": "1 for a terminal state",
    "environment": "known MDP",
    "state": "state",
}


def _environments(settings: Settings) -> dict[str, MDP]:
    bandit = replace(MDP.from_arrays(np.ones((1, 2, 1)), [[0.0, 1.0]]), start=np.ones(1))
    river = river_swim(settings.river_states)
    return {"bandit": bandit, "RiverSwim": river, "grid": grid(settings.grid_side)}


def tasks(settings: Settings) -> list[Task]:
    return [
        Task({"environment": name}, partial(sweep, settings, mdp))
        for name, mdp in _environments(settings).items()
    ]


def sweep(settings: Settings, mdp: MDP) -> xr.Dataset:
    """Solve one MDP at each temperature, and follow its Boltzmann policy from the start."""
    assert mdp.start is not None
    temperatures = np.geomspace(settings.coldest, settings.hottest, settings.points).tolist()
    rows = []
    for temperature in temperatures:
        solver = Solver.of(mdp, Objective(settings.discount, temperature=temperature))
        time_spent = occupancy(mdp, solver.policy, mdp.start, settings.discount)
        entropy = np.average(entr(solver.policy).sum(axis=-1), weights=time_spent)
        row = {
            "soft_value": mdp.start @ solver.solution.v[0],
            "earned": time_spent @ (solver.policy * mdp.rewards).sum(axis=-1),
            "entropy": entropy / np.log(mdp.space.shape[1]),
            "occupancy": ("state", time_spent),
        }
        rows.append(xr.Dataset(row, {"state": mdp.space.states}))
    hard = Solver.of(mdp, Objective(settings.discount)).solution.v[0]
    return along("temperature", temperatures, rows).assign(
        hard_value=mdp.start @ hard, terminal=("state", mdp.space.terminal.astype(float))
    )


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    return named(assemble(results, "environment"), LONG_NAMES)

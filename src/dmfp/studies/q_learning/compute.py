"""The error of soft Q-learning against samples, for a table, linear features and a network."""

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.learning.q_functions import Linear, Network, QFunction, Tabular
from dmfp.learning.robbins_monro import StepSizes
from dmfp.learning.soft_q import random_walks, soft_q_learning
from dmfp.models.environments import garnet
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.studies.q_learning.settings import Settings
from dmfp.studies.shared.common import named, rng_for
from dmfp.studies.shared.estimates import logarithmic_stops, mean_and_error, with_errors
from dmfp.studies.shared.tasks import Task, assemble, crossed

LONG_NAMES = with_errors({"error": "RMS distance from the exact soft Q, averaged over seeds"}) | {
    "hard_gap": "RMS distance of the hard maximum's Q from the exact soft Q",
    "function": "how Q is parameterised",
    "samples": "transitions seen",
}


def bumps(states: int, count: int) -> Floats:
    """Features [state, count]: overlapping Gaussians, evenly spread over the states."""
    distance = np.linspace(0, count - 1, states)[:, None] - np.arange(count)
    return np.exp(-2 * distance**2)


def _learners(settings: Settings) -> dict[str, tuple[QFunction, StepSizes]]:
    states, actions = settings.states, settings.actions
    linear = StepSizes(settings.linear_step, delay=settings.delay)
    return {
        "table": (Tabular(states, actions), StepSizes(settings.table_step, delay=settings.delay)),
        "linear": (Linear(bumps(states, states), actions), linear),
        "network": (
            Network(bumps(states, states), actions, settings.hidden),
            StepSizes(settings.network_step, delay=settings.network_delay),
        ),
        "linear, few features": (Linear(bumps(states, settings.few_features), actions), linear),
    }


def tasks(settings: Settings) -> list[Task]:
    return crossed(measure, settings, function=list(_learners(settings)))


def measure(settings: Settings, name: str) -> xr.Dataset:
    """One learner's distance from the exact soft Q against samples, averaged over seeds."""
    shape = (settings.states, settings.actions, settings.branching)
    mdp, rng = garnet(*shape, rng_for(settings.seed, "q MDP")), rng_for(settings.seed, "q", name)
    soft = Solver.of(mdp, Objective(settings.discount, temperature=settings.temperature))
    hard = Solver.of(mdp, Objective(settings.discount))
    (function, schedule), stops = _learners(settings)[name], logarithmic_stops(settings.updates)
    walks = random_walks(mdp, rng, settings.seeds, settings.walkers, settings.reward_noise)
    weights = function.initial(rng, settings.seeds)
    path = soft_q_learning(
        function, weights, walks, settings.discount, soft.reducer, schedule, stops
    )

    def distance(q: Floats) -> Floats:
        return np.sqrt(np.mean((q - soft.solution.q) ** 2, axis=(1, 2)))

    data = mean_and_error("error", np.array(list(map(distance, path))), "samples")
    data = data.assign_coords(samples=np.array(stops) * settings.walkers)
    return data.assign(hard_gap=distance(hard.solution.q)[0])


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    data = assemble(results, "function")
    return named(data.assign(hard_gap=data.hard_gap.isel(function=0, drop=True)), LONG_NAMES)

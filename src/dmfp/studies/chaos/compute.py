"""Propagation of chaos: how independent and how Gaussian the Q-values are."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.sampling.draws import MDPBatch
from dmfp.solvers.objective import Objective
from dmfp.studies.chaos.settings import Settings
from dmfp.studies.shared import pooled
from dmfp.studies.shared.beliefs import described_belief
from dmfp.studies.shared.common import along, named, seed_for
from dmfp.studies.shared.estimates import fitted_power, jackknife, with_errors
from dmfp.studies.shared.limits import with_odds
from dmfp.studies.shared.tasks import Task, assemble, crossed
from dmfp.theory.isotropic import IsotropicTheory, is_isotropic, isotropic_iterates, later_weight

PROBLEMS = ("optimal", "uniform policy")
LONG_NAMES = (
    pooled.LONG_NAMES
    | with_errors(
        {
            "memory": "sampled correlation of a Q-value's first iterate with a later one",
            "covariance_slope": "fitted exponent of c / (1 - c) in the number of states, for "
            "the correlation c",
        }
    )
    | {
        "memory_theory": "predicted correlation of a Q-value's first iterate with a later one",
        "problem": "which values are computed",
        "iteration": "Bellman iteration",
    }
)


def tasks(settings: Settings) -> list[Task]:
    return [
        Task({}, partial(across_iterations, settings)),
        *crossed(across_pairs, settings, problem=PROBLEMS, states=settings.states),
    ]


def _pool(settings: Settings, problem: str, states: int, horizon: int | None = None) -> pooled.Pool:
    belief = described_belief(settings.belief.at(states=states), settings.seed, "chaos", states)
    shape = belief.space.shape
    policy = None if problem == "optimal" else np.full(shape, 1 / shape[1])
    objective = Objective(settings.discount, horizon, policy)
    seed = seed_for(settings.seed, "chaos draws", problem, states)
    return pooled.Pool(belief, objective, settings.draws_at(states), seed)


def across_pairs(settings: Settings, problem: str, states: int) -> xr.Dataset:
    """The pooled moments at one size, which include the correlation of two different Q-values."""
    pool = _pool(settings, problem, states)
    return pool.moments().assign(pool.predictions())


def across_iterations(settings: Settings) -> xr.Dataset:
    """The correlation of a Q-value's first iterate with each later one."""
    pool = _pool(settings, "optimal", settings.iterated_states, settings.iterations)
    steps = list(pool.objective.steps)
    deviations = pool.iterate_deviations(steps)

    def observe(models: MDPBatch, rng: np.random.Generator) -> dict[str, Floats]:
        q = deviations(models, rng)
        terms = {"mean": q, "square": q**2, "product": q * q[:, :1]}
        return {name: term.mean(axis=-1) for name, term in terms.items()}

    def estimate(raw: Mapping[str, Floats]) -> dict[str, Floats]:
        variance = raw["square"] - raw["mean"] ** 2
        covariance = raw["product"] - raw["mean"] * raw["mean"][0]
        return {"memory": covariance / np.sqrt(variance * variance[0])}

    data = jackknife(estimate, pool.each_draw(observe), "iteration")
    data["memory_theory"] = ("iteration", _predicted_memory(pool))
    return data.assign_coords(iteration=steps)


def _predicted_memory(pool: pooled.Pool) -> Floats:
    """By the closed form, Q¹ = ρ and Qᵏ share the reward's variance and its feedback."""
    belief, objective = pool.belief, pool.objective
    if not is_isotropic(belief):
        return np.full(len(objective.steps), np.nan)
    theory = IsotropicTheory.of(belief, objective)
    variance = isotropic_iterates(belief, objective).q_var.mean(axis=(1, 2))
    weights = [later_weight(Objective(objective.discount, step)) for step in objective.steps]
    covariance = variance[0] + np.array([theory.feedback(weight).mean() for weight in weights])
    return np.asarray(covariance / np.sqrt(variance * variance[0]))


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    table, slopes = assemble(results, "problem", "states"), []
    for problem in PROBLEMS:
        large = with_odds(table).sel(problem=problem, states=slice(settings.fit_from, None))
        slope, se = fitted_power(large.states.values, large.odds.values, large.odds_se.values)
        slopes.append(xr.Dataset({"covariance_slope": slope, "covariance_slope_se": se}))
    table = table.assign(along("problem", PROBLEMS, slopes))
    return named(table.merge(assemble(results)), LONG_NAMES)

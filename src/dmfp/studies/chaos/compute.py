"""Propagation of chaos: how independent and how Gaussian the Q-values are."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.models.learned import isotropic_belief
from dmfp.sampling.draws import MDPBatch
from dmfp.sampling.values import Valuation
from dmfp.solvers.bellman import iterate
from dmfp.solvers.objective import Objective
from dmfp.studies.chaos.settings import Settings
from dmfp.studies.shared import pooled
from dmfp.studies.shared.common import along, named, rng_for, seed_for
from dmfp.studies.shared.estimates import fitted_power, jackknife, with_errors
from dmfp.studies.shared.tasks import Task, assemble, crossed
from dmfp.theory.isotropic import IsotropicTheory, isotropic_iterates, later_weight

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
    belief = isotropic_belief(states, settings.actions, rng_for(settings.seed, "chaos", states))
    policy = None if problem == "optimal" else np.full(belief.space.shape, 1 / settings.actions)
    objective = Objective(settings.discount, horizon, policy)
    seed = seed_for(settings.seed, "chaos draws", problem, states)
    return pooled.Pool(belief, objective, settings.draws_at(states), seed)


def across_pairs(settings: Settings, problem: str, states: int) -> xr.Dataset:
    pool = _pool(settings, problem, states)
    return pool.moments(pool.sample()).assign(pool.predictions())


def across_iterations(settings: Settings) -> xr.Dataset:
    pool = _pool(settings, "optimal", settings.iterated_states, settings.iterations)
    belief, objective = pool.belief, pool.objective
    valuation, predicted = Valuation(belief, objective), isotropic_iterates(belief, objective)

    def observe(models: MDPBatch, rng: np.random.Generator) -> dict[str, Floats]:
        path = iterate(valuation.bellman(models, rng), objective.steps, 0.0, valuation.tolerance)
        first, sums = belief.reward_sd * models.noise, []
        for solution, centre in zip(path, predicted.q_mean, strict=True):
            later = solution.q - centre
            sums.append([x.mean(axis=(1, 2)) for x in (later, later**2, later * first)])
        return dict(zip(("mean", "square", "product"), np.transpose(sums, (1, 2, 0)), strict=True))

    def estimate(raw: Mapping[str, Floats]) -> dict[str, Floats]:
        variance = raw["square"] - raw["mean"] ** 2
        covariance = raw["product"] - raw["mean"] * raw["mean"][0]
        return {"memory": covariance / np.sqrt(variance * variance[0])}

    theory, variance = IsotropicTheory.of(belief, objective), predicted.q_var.mean(axis=(1, 2))
    weights = [later_weight(Objective(settings.discount, step)) for step in objective.steps]
    covariance = variance[0] + np.array([theory.feedback(weight).mean() for weight in weights])
    data = jackknife(estimate, pool.each_draw(observe), "iteration")
    data["memory_theory"] = ("iteration", covariance / np.sqrt(variance * variance[0]))
    return data.assign_coords(iteration=np.array(objective.steps))


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    memory, table, rows = assemble(results), assemble(results, "problem", "states"), []
    for problem in PROBLEMS:
        row = table.sel(problem=problem, drop=True)
        large = row.sel(states=slice(settings.fit_from, None))
        # The odds are the shared variance over the private one, which is a pure power of N.
        rest = 1 - large.correlation.values
        odds, odds_se = 1 / rest - 1, large.correlation_se.values / rest**2
        row["covariance_slope"], row["covariance_slope_se"] = fitted_power(
            large.states.values, odds, odds_se
        )
        rows.append(row)
    return named(along("problem", PROBLEMS, rows).merge(memory), LONG_NAMES)

"""The variance against (effective horizon)² / N, and the tails when the horizon grows with N."""

import numpy as np
import xarray as xr
from scipy.special import ndtr

from dmfp.models.learned import isotropic_belief
from dmfp.solvers.objective import Objective
from dmfp.studies.horizon.settings import Settings
from dmfp.studies.shared import pooled
from dmfp.studies.shared.common import along, named, rng_for, seed_for
from dmfp.studies.shared.estimates import with_errors
from dmfp.studies.shared.tasks import Task, assemble, crossed
from dmfp.theory.isotropic import IsotropicTheory

THRESHOLDS = np.arange(0.5, 3.6, 0.5)
LONG_NAMES = (
    pooled.LONG_NAMES
    | with_errors(
        {
            "tail": "share of draws of one Q-value beyond the threshold, with a horizon of N steps",
            "tail_skewness": "skewness of Q with a horizon of N steps",
            "tail_kurtosis": "excess kurtosis of Q with a horizon of N steps",
        }
    )
    | {
        "tail_gaussian": "a Gaussian's chance to lie beyond the threshold",
        "threshold": "distance from the mean, in standard deviations",
        "tail_states": "number of states, and of steps",
        "case": "a discount or a finite horizon",
        "finite": "1 for an undiscounted finite horizon, 0 for a discount",
        "effective_horizon": "1 / (1 - discount), or the number of steps",
        "best_variance": "variance of a state's best reward, averaged over states",
    }
)


def _objectives(settings: Settings) -> dict[str, Objective]:
    discounted = {f"discount {discount}": Objective(discount) for discount in settings.discounts}
    return discounted | {f"{steps} steps": Objective(1.0, steps) for steps in settings.horizons}


def tasks(settings: Settings) -> list[Task]:
    return [
        *crossed(variances, settings, states=settings.states),
        *crossed(tails, settings, tail_states=settings.tail_states),
    ]


def _pool(settings: Settings, states: int, objective: Objective, draws: int) -> pooled.Pool:
    belief = isotropic_belief(states, settings.actions, rng_for(settings.seed, "horizon", states))
    labels = (states, objective.discount, objective.horizon or 0)
    return pooled.Pool(belief, objective, draws, seed_for(settings.seed, "horizon draws", *labels))


def variances(settings: Settings, states: int) -> xr.Dataset:
    objectives, cells = _objectives(settings), []
    for objective in objectives.values():
        pool = _pool(settings, states, objective, settings.draws_at(states))
        cells.append(pool.moments(pool.sample()).assign(pool.predictions()))
    best = IsotropicTheory.of(pool.belief, objective).best
    return along("case", list(objectives), cells).assign(best_variance=best.variance.mean())


def tails(settings: Settings, states: int) -> xr.Dataset:
    pool = _pool(settings, states, Objective(1.0, states), settings.tail_draws)
    sample = pool.sample(lambda models, q: {"one": q[:, 0, 0]})
    distance = np.abs(sample["one"] - sample["one"].mean()) / sample["one"].std()
    share = (distance[:, None] > THRESHOLDS).mean(axis=0)
    shape = pool.moments(sample)[["skewness", "skewness_se", "kurtosis", "kurtosis_se"]]
    return shape.rename({name: f"tail_{name}" for name in shape}).assign(
        tail=("threshold", share), tail_se=("threshold", np.sqrt(share * (1 - share) / pool.draws))
    )


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    objectives = _objectives(settings)
    data = assemble(results, "states").sel(case=list(objectives))
    data = data.merge(assemble(results, "tail_states"))
    data["finite"] = ("case", [int(case.horizon is not None) for case in objectives.values()])
    horizons = [case.horizon or 1 / (1 - case.discount) for case in objectives.values()]
    data["effective_horizon"] = ("case", horizons)
    data["tail_gaussian"] = ("threshold", 2 * ndtr(-THRESHOLDS))
    return named(data.assign_coords(threshold=THRESHOLDS), LONG_NAMES)

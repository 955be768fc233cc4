"""The variance against (effective horizon)² / N, and the tails when the horizon grows with N.

The tails are measured under the study's belief, and with its rewards under sparse priors.
"""

import numpy as np
import xarray as xr
from scipy.special import ndtr

from dmfp.models.belief import Belief
from dmfp.solvers.objective import Objective
from dmfp.studies.horizon.settings import Settings
from dmfp.studies.shared import pooled
from dmfp.studies.shared.beliefs import described_belief
from dmfp.studies.shared.common import along, named, seed_for
from dmfp.studies.shared.estimates import with_errors
from dmfp.studies.shared.tasks import Task, assemble, crossed
from dmfp.theory.isotropic import IsotropicTheory, is_isotropic

THRESHOLDS = np.arange(0.5, 6.1, 0.5)
LONG_NAMES = (
    pooled.LONG_NAMES
    | with_errors(
        {
            "tail": "share of draws of one Q-value beyond the threshold, with a horizon of N steps",
            "tail_skewness": "skewness of Q with a horizon of N steps",
            "tail_kurtosis": "excess kurtosis of Q with a horizon of N steps",
            "tail_by_rows": "the same share as `tail`, under each prior on the rows",
            "skewness_by_rows": "skewness of Q under each prior, at each horizon",
            "kurtosis_by_rows": "excess kurtosis of Q under each prior, at each horizon",
        }
    )
    | {
        "tail_gaussian": "a Gaussian's chance to lie beyond the threshold",
        "threshold": "distance from the mean, in standard deviations",
        "tail_states": "number of states, and the longest horizon",
        "steps": "undiscounted horizon",
        "rows": "prior on the transition rows: the study's own, then the sparse ones",
        "case": "a discount or a finite horizon",
        "finite": "1 for an undiscounted finite horizon, 0 for a discount",
        "effective_horizon": "1 / (1 - discount), or the number of steps",
        "best_variance": "variance of a state's best reward, averaged over states",
    }
)


def _objectives(settings: Settings) -> dict[str, Objective]:
    discounted = {f"discount {discount}": Objective(discount) for discount in settings.discounts}
    return discounted | {f"{steps} steps": Objective(1.0, steps) for steps in settings.horizons}


def _concentrations(settings: Settings) -> dict[str, float | None]:
    """By label: None for the rows of the study's own belief, then each sparse prior's αN."""
    belief = settings.belief
    own = f"α = {belief.alpha:g}" if belief.kind == "isotropic" else belief.label
    return {own: None} | {f"α = {total:g}/N": total for total in settings.tail_concentrations}


def tasks(settings: Settings) -> list[Task]:
    return [
        *crossed(variances, settings, states=settings.states),
        *crossed(tails, settings, rows=_concentrations(settings), tail_states=settings.tail_states),
    ]


def _belief(settings: Settings, states: int) -> Belief:
    return described_belief(settings.belief.at(states=states), settings.seed, "horizon", states)


def _pool(settings: Settings, belief: Belief, objective: Objective, draws: int) -> pooled.Pool:
    labels = (belief.space.shape[0], objective.discount, objective.horizon or 0)
    return pooled.Pool(belief, objective, draws, seed_for(settings.seed, "horizon draws", *labels))


def variances(settings: Settings, states: int) -> xr.Dataset:
    """The pooled moments at one size, for each discount and each finite horizon."""
    belief, objectives, cells = _belief(settings, states), _objectives(settings), []
    for objective in objectives.values():
        pool = _pool(settings, belief, objective, settings.draws_at(states))
        cells.append(pool.moments().assign(pool.predictions()))
    best = IsotropicTheory.of(belief, objective).best.variance.mean()
    data = along("case", list(objectives), cells)
    return data.assign(best_variance=best if is_isotropic(belief) else np.nan)


def tails(settings: Settings, rows: str, states: int) -> xr.Dataset:
    """The shape of Q at each undiscounted horizon up to N, and one Q-value's tails at N."""
    belief, concentration = _belief(settings, states), _concentrations(settings)[rows]
    if concentration is not None:
        rewards, law = (belief.mean_mdp.rewards, belief.reward_sd), belief.reward_law.distribution
        belief = Belief.from_arrays(concentration / states, *rewards, reward_law=law)
    pool = _pool(settings, belief, Objective(1.0, states), settings.tail_draws)
    moments, one = pool.iterate_moments([n for n in settings.tail_states if n <= states])
    share = (np.abs(one - one.mean())[:, None] > THRESHOLDS * one.std()).mean(axis=0)
    names = {
        f"{name}{error}": f"{name}_by_rows{error}"
        for name in ("skewness", "kurtosis")
        for error in ("", "_se")
    }
    shape = moments[list(names)].rename(names)
    return shape.assign(
        tail_by_rows=("threshold", share),
        tail_by_rows_se=("threshold", np.sqrt(share * (1 - share) / pool.draws)),
    )


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    objectives, shapes = _objectives(settings), assemble(results, "rows", "tail_states")
    data = assemble(results, "states").sel(case=list(objectives)).merge(shapes)
    own = shapes.isel(rows=0, drop=True).sel(steps=shapes.tail_states).drop_vars("steps")
    for error in ("", "_se"):
        data[f"tail{error}"] = own[f"tail_by_rows{error}"]
        for name in ("skewness", "kurtosis"):
            data[f"tail_{name}{error}"] = own[f"{name}_by_rows{error}"]
    data["finite"] = ("case", [int(case.horizon is not None) for case in objectives.values()])
    horizons = [case.horizon or 1 / (1 - case.discount) for case in objectives.values()]
    data["effective_horizon"] = ("case", horizons)
    data["tail_gaussian"] = ("threshold", 2 * ndtr(-THRESHOLDS))
    return named(data.assign_coords(threshold=THRESHOLDS), LONG_NAMES)

"""The uniform policy's moments against the discount, and the error of the weak-coupling series.

The error of the series to order k is far below plain sampling error. So the same draws also give
the terms below order k, whose noise then cancels. The term of order k is always the theory's own.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.sampling.blocks import Experiment
from dmfp.sampling.draws import Sampler
from dmfp.sampling.tally import Statistic
from dmfp.solvers.bellman import Bellman
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.studies.policy_evaluation import flat
from dmfp.studies.policy_evaluation.settings import Settings
from dmfp.studies.shared.beliefs import described_belief
from dmfp.studies.shared.common import along, named, rng_for, seed_for
from dmfp.studies.shared.estimates import jackknife, with_errors
from dmfp.studies.shared.tasks import Task, assemble, crossed
from dmfp.theory.mean_field import mean_field
from dmfp.theory.perturbation import (
    require_expandable,
    weak_coupling,
    weak_coupling_series,
    weak_noise,
)
from dmfp.theory.plugin import plugin

THEORIES = {
    "plugin": plugin,
    "dmfp": mean_field,
    "weak_coupling": weak_coupling,
    "weak_noise": weak_noise,
}
MOMENTS = ("mean", "var")
ORDERS = (0, 1, 2)

LONG_NAMES = with_errors(
    {
        "q_mean": "mean of Q, averaged over pairs",
        "q_var": "variance of Q, averaged over pairs",
        "series_error": "sampled moment of Q less its weak-coupling series, averaged over pairs",
        "series_error_fit": "|series_error| by the fit of error_order, at the discounts fitted",
        "error_order": "p in the fit log |series_error| = p log β + c + dβ, at small discounts",
    }
) | {
    "dmfp_less_plugin": "largest difference between DMFP's mean of Q and the plug-in",
    "moment": "mean or variance",
    "order": "highest power of the discount in the series",
}


def _model(settings: Settings) -> tuple[Belief, list[Objective]]:
    """The belief, and the uniform policy at each discount."""
    if settings.belief is None:
        rng = rng_for(settings.seed, "policy evaluation")
        alpha = rng.exponential(
            settings.alpha, (settings.states, settings.actions, settings.states)
        )
        belief = Belief.from_arrays(alpha, rng.random(alpha.shape[:2]), 1.0)
    else:
        belief = described_belief(
            settings.belief, settings.seed, "policy evaluation", widen_at=settings.discounts[-1]
        )
    require_expandable(belief)
    policy = belief.space.uniform_policy
    return belief, [Objective(discount, None, policy) for discount in settings.discounts]


def tasks(settings: Settings) -> list[Task]:
    return [
        *crossed(measure, settings, batch=range(settings.batches)),
        *crossed(flat.measure, settings, flat_states=settings.flat_states),
    ]


def measure(settings: Settings, batch: int) -> xr.Dataset:
    """The means over one batch of Q = ρ + β onward + …, of those two terms, and of products."""
    belief, objectives = _model(settings)
    sampler, solvers = Sampler(belief), [Solver.of(belief.mean_mdp, each) for each in objectives]
    reducer = solvers[0].reducer

    def observe(rng: np.random.Generator, count: int) -> dict[str, Floats]:
        models = sampler.draw(rng, count)
        rows, reward = models.transitions.in_double_precision(), models.rewards(belief.reward_sd)
        onward = rows.expect(reducer.values(reward))
        solved = [
            solver.solve_nearby(Bellman(rows, reward, solver.discount, reducer), 0.0).q
            for solver in solvers
        ]
        q = np.stack(solved, axis=1)
        terms = np.stack([reward, onward], axis=1)
        seen = {"q": q, "square": q**2, "terms": terms, "products": terms * reward[:, None]}
        return {name: values[..., belief.space.live] for name, values in seen.items()}

    dims = {"q": "discount", "square": "discount", "terms": "order", "products": "order"}
    seed = seed_for(settings.seed, "policy evaluation draws", batch)
    statistics = dict.fromkeys(dims, Statistic(order=1))
    sampled = Experiment(observe, statistics, settings.draws, sampler.block_size, seed).run()
    return xr.Dataset({name: ((dims[name], "pair"), sampled[name].mean) for name in dims})


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    belief, objectives = _model(settings)
    batches = {str(name): means.values for name, means in assemble(results, "batch").items()}
    cells = {"sampling": jackknife(_moments, batches, "discount")}
    live, means = belief.space.live, {}
    for name, theory in THEORIES.items():
        predicted = [theory(belief, objective) for objective in objectives]
        means[name] = np.array([each.q_mean[live] for each in predicted])
        variances = np.array([each.q_var[live] for each in predicted])
        averages = {"q_mean": _average(means[name]), "q_var": _average(variances)}
        cells[name] = xr.Dataset({key: ("discount", value) for key, value in averages.items()})

    series, errors = weak_coupling_series(belief, objectives[0])._asdict(), []
    for moment in MOMENTS:
        error = partial(_error, settings, moment, _average(series[f"q_{moment}"][:, live]))
        by_order = [jackknife(partial(error, order), batches, "discount") for order in ORDERS]
        errors.append(along("order", ORDERS, by_order))
    dataset = along("estimator", list(cells), list(cells.values())).assign(
        along("moment", MOMENTS, errors)
    )
    dataset["dmfp_less_plugin"] = np.abs(means["dmfp"] - means["plugin"]).max()
    dataset = dataset.assign_coords(discount=settings.discounts)
    return named(dataset.merge(assemble(results, "flat_states")), LONG_NAMES | flat.LONG_NAMES)


def _average(per_pair: Floats) -> Floats:
    return np.asarray(per_pair.mean(axis=-1))


def _moments(raw: Mapping[str, Floats]) -> dict[str, Floats]:
    return {"q_mean": _average(raw["q"]), "q_var": _average(raw["square"] - raw["q"] ** 2)}


def _error(
    settings: Settings, moment: str, coefficients: Floats, order: int, raw: Mapping[str, Floats]
) -> dict[str, Floats | float]:
    """The sampled moment less its series to β^`order`, and the power of β that this falls by."""
    discounts, terms = np.array(settings.discounts), raw["terms"]
    covariances = _average(raw["products"] - terms * terms[0])
    sampled = _average(terms) if moment == "mean" else covariances * [1, 2]
    series = np.polynomial.polynomial.polyval(discounts, [*sampled[:order], coefficients[order]])
    error = _moments(raw)[f"q_{moment}"] - series
    small = discounts <= settings.fit_to
    regressors = np.stack([np.log(discounts), np.ones(len(discounts)), discounts], axis=1)
    fit = np.linalg.lstsq(regressors[small], np.log(np.abs(error[small])))[0]
    fitted = np.where(small, np.exp(regressors @ fit), np.nan)
    return {"series_error": error, "series_error_fit": fitted, "error_order": fit[0]}

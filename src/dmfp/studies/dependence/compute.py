"""Breaking assumption 4: mean rewards that are correlated, and one transition row for all pairs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import xarray as xr

from dmfp.models.transitions import DenseTransitions
from dmfp.sampling.draws import MDPBatch
from dmfp.sampling.variates import dirichlet
from dmfp.solvers.objective import Objective
from dmfp.studies.dependence.settings import Settings
from dmfp.studies.shared import pooled
from dmfp.studies.shared.beliefs import described_belief
from dmfp.studies.shared.common import along, named, seed_for
from dmfp.studies.shared.tasks import Task, assemble, crossed
from dmfp.theory.isotropic import IsotropicTheory, later_weight
from dmfp.theory.mean_field import mean_field

LONG_NAMES = pooled.LONG_NAMES | {"dependence": "what the pairs have in common"}


def _cases(settings: Settings) -> dict[str, Callable[[pooled.Pool], xr.Dataset]]:
    correlated = {
        f"rewards, correlation {correlation:g}": partial(correlated_rewards, correlation)
        for correlation in settings.reward_correlations
    }
    return {
        "independent": partial(correlated_rewards, 0.0),
        **correlated,
        "one flat row": partial(shared_row, False),
        "one sparse row": partial(shared_row, True),
    }


def tasks(settings: Settings) -> list[Task]:
    return crossed(measure, settings, states=settings.states)


def measure(settings: Settings, states: int) -> xr.Dataset:
    """The pooled moments at one size, for each kind of dependence."""
    described = settings.belief.at(states=states)
    belief = described_belief(described, settings.seed, "dependence", states)
    cases, cells = _cases(settings), []
    for name, case in cases.items():
        seed = seed_for(settings.seed, "dependence draws", name, states)
        objective = Objective(settings.discount)
        cells.append(case(pooled.Pool(belief, objective, settings.draws_at(states), seed)))
    return along("dependence", list(cases), cells)


def correlated_rewards(correlation: float, pool: pooled.Pool) -> xr.Dataset:
    """Give the mean rewards a common Gaussian part, which adds to each Q times 1 / (1 - β)."""

    def alter(models: MDPBatch, rng: np.random.Generator) -> MDPBatch:
        common = np.sqrt(correlation) * rng.standard_normal((len(models.noise), 1, 1))
        return replace(models, noise=common + np.sqrt(1 - correlation) * models.noise)

    sd, weight = pool.belief.reward_sd, later_weight(pool.objective)
    private = replace(pool.belief, reward_sd=sd * np.sqrt(1 - correlation))
    data = replace(pool, alter=alter).moments(paired=True)
    # The surrogate that was subtracted has the mean of DMFP for the private part alone.
    shift = mean_field(private, pool.objective).q_mean - pool.dmfp.q_mean
    data["paired_error"] = data.paired_error + shift.mean()

    theory = IsotropicTheory.of(private, pool.objective)
    moments = theory.moments(pool.objective)
    common = correlation * np.mean(sd**2) * (1 + weight) ** 2
    variance, covariance = moments.q_var.mean() + common, theory.covariance(weight) + common
    return data.assign(pool.as_predictions(moments.q_mean, variance, covariance))


def shared_row(sparse: bool, pool: pooled.Pool) -> xr.Dataset:
    """Give all pairs one row p, of α = 1, or 1/N if `sparse`.

    Then Q = ρ + h p·max ρ with h = β / (1 - β), and the predictions are exact.
    """
    states, actions = pool.belief.space.shape
    alpha = 1 / states if sparse else 1.0

    def alter(models: MDPBatch, rng: np.random.Generator) -> MDPBatch:
        rows = dirichlet(rng, np.full((1, 1, states), alpha), len(models.noise))
        weights = np.tile(rows, (1, states, actions, 1))
        return replace(models, transitions=DenseTransitions.normalising(weights))

    theory, weight = IsotropicTheory.of(pool.belief, pool.objective), later_weight(pool.objective)
    spread = theory.best.variance.mean() * (1 - 1 / states) + theory.best.mean.var()
    covariance = theory.covariance(weight) + weight**2 * spread / (alpha * states + 1)
    variance = covariance + np.mean(pool.belief.reward_sd**2)
    predictions = pool.as_predictions(pool.dmfp.q_mean, variance, covariance)
    return replace(pool, alter=alter).moments(paired=True).assign(predictions)


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    return named(assemble(results, "states"), LONG_NAMES)

"""Figures 1 and 2, the closed form and the isotropic studies, against independent sampling."""

import numpy as np
import pytest
from random_models import plain_draws, plain_iterate
from scipy import stats
from statistics_checks import assert_within_errors

from dmfp import iterates, posterior
from dmfp.models.learned import isotropic_belief
from dmfp.solvers.objective import Objective
from dmfp.studies.dependence import compute as dependence
from dmfp.studies.shared.estimates import fitted_power, jackknife
from dmfp.studies.shared.pooled import Pool
from dmfp.studies.size import compute as size
from dmfp.studies.size.settings import Settings
from dmfp.theory.isotropic import IsotropicTheory, isotropic_iterates


@pytest.mark.parametrize(
    ("discount", "variance"), [(0.8, 1.32), (0.85, 1.58), (0.9, 2.33), (0.95, 6.48)]
)
def test_the_variances_of_figure_2(discount, variance, rng):
    result = posterior(isotropic_belief(50, 2, rng), discount=discount, draws=2000)
    assert_within_errors(result.q_var[0, 0], variance, result.q_var_se[0, 0])


def test_figure_1_dmfp_has_the_mean_and_only_the_closed_form_has_the_variance(rng):
    belief = isotropic_belief(50, 2, rng)
    asked = {"discount": 0.9, "iterations": 60}
    sampled, ours = (
        iterates(belief, draws=2000, **asked),
        isotropic_iterates(belief, Objective(0.9, 60)),
    )
    dmfp, plugin = (iterates(belief, method=name, **asked) for name in ("dmfp", "plugin"))
    assert_within_errors(sampled.q_mean, dmfp.q_mean, sampled.q_mean_se)
    assert (sampled.q_mean - plugin.q_mean > 10 * sampled.q_mean_se)[1:].all()
    assert (sampled.q_var - dmfp.q_var > 10 * sampled.q_var_se)[-1].all()
    for name, predicted in ours._asdict().items():
        assert_within_errors(sampled[name], predicted, sampled[f"{name}_se"])


@pytest.mark.parametrize("fixed", [False, True])
def test_the_closed_form_against_a_plain_sampler(fixed, rng):
    belief = isotropic_belief(60, 3, rng, alpha=2.0, reward_sd=0.5)
    policy = rng.dirichlet(np.ones(3), 60) if fixed else None
    arrays = plain_draws(rng, np.full((60, 3, 60), 2.0), belief.reward_mean, 0.5, 1500)
    q = plain_iterate(
        *arrays, 0.95, 15, (lambda q: (q * policy).sum(-1)) if fixed else lambda q: q.max(-1)
    )
    objective = Objective(0.95, 15, policy)
    theory = IsotropicTheory.of(belief, objective).moments(objective)
    squares = ((q - theory.q_mean) ** 2).mean((1, 2))
    assert_within_errors(squares.mean(), theory.q_var.mean(), stats.sem(squares))
    assert_within_errors(q.mean(0), theory.q_mean, stats.sem(q))


def test_paired_differences_estimate_the_plain_mean_error():
    settings = Settings(
        seed=0, states=[4], actions=2, draws=60000, fewest_draws=4, discount=0.9, fit_from=1
    )
    cell = size.measure(settings, 4)
    assert cell.mean_error > 10 * cell.mean_error_se
    assert_within_errors(
        cell.paired_error, cell.mean_error, cell.mean_error_se + cell.paired_error_se
    )


@pytest.mark.parametrize(
    ("case", "option"),
    [
        (dependence.correlated_rewards, 0.2),
        (dependence.shared_row, False),
        (dependence.shared_row, True),
    ],
)
def test_the_theory_of_dependent_pairs(case, option, rng):
    cell = case(option, Pool(isotropic_belief(60, 2, rng), Objective(0.9), 3000, 0))
    for name in ("mean_error", "excess_variance", "correlation"):
        assert_within_errors(cell[name], cell[f"{name}_theory"], cell[f"{name}_se"])


def test_standard_errors_match_the_scatter_of_repeats(rng):
    x = np.geomspace(1, 100, 6)
    slopes = np.array(
        [fitted_power(x, (1 + 0.02 * rng.normal(size=6)) / x, 0.02 / x) for _ in range(400)]
    )
    ratios = [
        jackknife(
            lambda mean: {"ratio": mean["a"] / mean["b"]},
            dict(zip("ab", rng.normal(9, 1, (2, 200)), strict=True)),
        )
        for _ in range(200)
    ]
    for z in (
        (slopes[:, 0] + 1) / slopes[:, 1],
        np.array([(r.ratio - 1) / r.ratio_se for r in ratios]),
    ):
        assert_within_errors(np.mean(z**2), 1, stats.sem(z**2))

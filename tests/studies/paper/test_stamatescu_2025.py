"""Figures 1 and 2 and the closed form, against independent sampling."""

import numpy as np
import pytest
from random_models import plain_draws, plain_iterate
from scipy import stats
from statistics_checks import assert_within_errors

from dmfp import iterates, posterior
from dmfp.models.learned import isotropic_belief
from dmfp.solvers.objective import Objective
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

"""Robbins-Monro and soft Q-learning."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from random_models import seeds
from scipy import stats
from statistics_checks import assert_within_errors

from dmfp.learning.q_functions import Linear, Network, Tabular
from dmfp.learning.robbins_monro import StepSizes, robbins_monro
from dmfp.learning.soft_q import random_walks, soft_q_learning
from dmfp.models.environments import garnet, grid
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.studies.q_learning.compute import bumps

FUNCTIONS = {
    "table": Tabular(4, 2),
    "linear": Linear(bumps(4, 4), 2),
    "network": Network(bumps(4, 4), 2, 12),
}


@pytest.mark.parametrize("power", [0, 0.7, 1, 1.5])
def test_robbins_monro_has_the_exact_moments_of_a_linear_problem(power, rng):
    schedule = StepSizes(0.5, power)
    (x,) = robbins_monro(
        lambda x: x - 2 + rng.normal(size=x.shape), np.zeros(4000), schedule, [300]
    )
    bias, variance = -2, 0
    for step in 0.5 / np.arange(1, 301) ** power:
        bias, variance = (1 - step) * bias, (1 - step) ** 2 * variance + step**2
    squares = (x - 2) ** 2
    assert_within_errors(squares.mean(), bias**2 + variance, stats.sem(squares))
    assert (squares.mean() < 0.1) == (schedule.reaches_anywhere and schedule.tames_noise)


@pytest.mark.parametrize("name", FUNCTIONS)
@given(seed=seeds)
def test_gradients_match_finite_differences(name, seed):
    rng, function = np.random.default_rng(seed), FUNCTIONS[name]
    weights, direction = rng.normal(size=(2, *function.initial(rng, 3).shape))
    coefficients = rng.normal(size=(3, 4, 2))
    change = function.values(weights + 1e-6 * direction) - function.values(
        weights - 1e-6 * direction
    )
    slope = (function.gradient(weights, coefficients) * direction).sum(-1)
    assert_allclose(slope, (change * coefficients).sum((1, 2)) / 2e-6, atol=1e-6)


def errors(mdp, function, schedule, stops, rng):
    solver = Solver.of(mdp, Objective(0.6, temperature=0.5))
    walks = random_walks(mdp, rng, seeds=20, walkers=8, reward_noise=0.3)
    path = soft_q_learning(
        function, function.initial(rng, 20), walks, 0.6, solver.reducer, schedule, stops
    )
    return [(q - solver.solution.q)[:, mdp.space.live] for q in path]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_soft_q_learning_centres_on_the_soft_solution_and_closes_in(name, rng):
    schedule = StepSizes(0.2, delay=500) if name == "network" else StepSizes(1, delay=50)
    early, late = errors(garnet(4, 2, 4, rng), FUNCTIONS[name], schedule, [400, 6000], rng)
    assert np.abs(late).mean() < np.abs(early).mean() / 2
    assert_within_errors(late.mean(), 0, stats.sem(late.mean(-1)))


def test_terminal_states_earn_no_entropy(rng):
    (late,) = errors(grid(2, holes=[]), Tabular(4, 4), StepSizes(2, delay=50), [4000], rng)
    assert_within_errors(late.mean(), 0, stats.sem(late.mean(-1)))


def test_the_sign_on_the_slides_diverges(rng):
    early, late = errors(
        garnet(4, 2, 4, rng), Tabular(4, 2), StepSizes(-1, delay=50), [1, 500], rng
    )
    assert np.abs(late).mean() > 10 * np.abs(early).mean()

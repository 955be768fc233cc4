"""The arrays of many runs, against the library's single beliefs and solvers."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statistics_checks import assert_within_errors

import dmfp
from dmfp.learning import batch
from dmfp.learning.batch import RunBeliefs
from dmfp.learning.experience import Prior
from dmfp.learning.reward_noise import RewardNoise
from dmfp.learning.uncertainty_agents import DrawnModels
from dmfp.models.environments import garnet, grid
from dmfp.models.learned import learned_belief


def side_by_side(*beliefs):
    names = ("next_state", "counts", "prior", "reward_mean", "reward_sd", "live")
    return RunBeliefs(*(np.concatenate([getattr(b, n) for b in beliefs], axis=-2) for n in names))


def bandit(prior, visits, sums):
    """The beliefs after so many pulls of each arm [action, run]."""
    counts = np.array(visits, float)[None, ..., None]
    live = np.ones(counts.shape[1:], bool)
    return prior.updated(live, np.zeros(counts.shape, int), counts, np.array(sums)[..., None])


@pytest.mark.parametrize("sparse_from", [1, 1000])
def test_each_run_is_valued_as_the_solver_values_it(sparse_from, rng, monkeypatch):
    monkeypatch.setattr(batch, "MIN_SPARSE_STATES", sparse_from)
    beliefs = [learned_belief(grid(3), 200, rng, prior=prior) for prior in (0.0, 30.0)]
    models = side_by_side(*map(RunBeliefs.of, beliefs)).mean_models
    policy = rng.dirichlet(np.ones(4), (2, 9))
    by_action = np.moveaxis(policy, -1, 0)
    values = models.evaluate(by_action, (by_action * models.rewards).sum(axis=0), 0.9)
    for run, belief in enumerate(beliefs):
        exact = dmfp.solve(belief.mean_mdp, discount=0.9, policy=policy[run])
        assert values[run] == pytest.approx(exact.v.values, abs=1e-7)


@settings(max_examples=20)
@given(seed=st.integers(0, 2**32))
def test_a_belief_comes_back_with_its_mean_and_variance(seed):
    rng = np.random.default_rng(seed)
    belief = learned_belief(garnet(5, 2, 3, rng), 4, rng, prior=0.3)
    beliefs, values = RunBeliefs.of(belief), rng.standard_normal(5)
    expected = belief.step_variance(values, 0.9)
    assert pytest.approx(expected) == beliefs.step_variance(values[None], 0.9)[:, 0].T
    assert beliefs.belief(0).step_variance(values, 0.9) == pytest.approx(expected)


@pytest.mark.parametrize("dense", [False, True])
def test_draws_have_the_mean_and_variance_of_the_belief(dense, rng):
    belief, draws = learned_belief(garnet(4, 2, 2, rng), 3, rng, prior=0.4), 4000
    beliefs, values = RunBeliefs.of(belief), rng.standard_normal(4)
    if dense:
        drawn = DrawnModels.draw(beliefs, draws, rng)
        backup = (drawn.rewards + drawn.transitions @ values)[:, 0]
    else:
        drawn = side_by_side(*[beliefs] * draws).draw(rng)
        backup = drawn.rewards + drawn.expect(np.tile(values, (draws, 1)))
    mean = belief.mean_mdp.rewards + belief.mean_mdp.transitions.probabilities()[0] @ values
    error = backup - mean.T[:, None]
    for measured, expected in (error, 0), (error**2, belief.step_variance(values, 1.0).T):
        assert_within_errors(measured.mean(axis=1), expected, measured.std(axis=1) / draws**0.5)


def test_update_is_conjugate():
    prior = Prior(alpha=0.5, reward_precision=4, repeats=2)
    beliefs = bandit(prior, [[0], [3]], [[0.0], [9.0]])
    assert beliefs.concentration.ravel() == pytest.approx([0.5, 6.5])
    assert beliefs.reward_mean.ravel() == pytest.approx([0, 8 * 9 / 25])
    assert beliefs.reward_sd.ravel() == pytest.approx([1, 0.2])


def test_weights_are_as_if_each_step_had_been_seen_more_often():
    prior, seen = Prior.noisy(1), ([[0], [3]], [[0.0], [2.0]])
    weighted, repeated = (
        bandit(prior, *seen).weighted(7, 7),
        bandit(replace(prior, repeats=7), *seen),
    )
    for name in ("counts", "reward_mean", "reward_sd"):
        assert getattr(weighted, name) == pytest.approx(getattr(repeated, name))


def test_reward_noise_is_learned_for_each_pair(rng):
    noise, runs, episodes, sd = RewardNoise((2, 50, 1)), 50, 400, np.array([[0.5], [2.0]])
    visits, sums = np.zeros((2, 2, runs))
    for _ in range(episodes):
        pulls = rng.integers(4, size=visits.shape)
        visits, sums = visits + pulls, sums + rng.normal(0.3 * pulls, sd * pulls**0.5)
        variance = noise.variance(bandit(Prior.noisy(1), visits, sums), 0.1)[..., 0]
    assert_within_errors(variance.mean(axis=1), sd[:, 0] ** 2, variance.std(axis=1) / runs**0.5)

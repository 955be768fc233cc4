"""The posterior of the leads and the choice of shares, against plain dense algebra."""

import numpy as np
import pytest
from scipy import linalg, optimize

from dmfp.logs.advice.estimates import Estimates
from dmfp.logs.advice.shares import Bets
from dmfp.logs.advice.shrinkage import ADDED_COUNT, SLOPE_MEAN, SLOPE_SD, LeadModel, Sizes

STATES, ACTIONS = 5, 3
SIZES = Sizes(tau=0.4, effect_sd=0.3, prob_null=0.0)


@pytest.fixture
def fitted(rng, monkeypatch):
    monkeypatch.setattr("dmfp.logs.advice.shrinkage.MAX_LIFT", np.inf)
    visits = rng.integers(2, 30, (STATES, ACTIONS)).astype(float)
    scale = rng.uniform(1, 2, (STATES, 1))
    estimates = Estimates(rng.normal(size=visits.shape), scale**2 / visits, scale)
    return visits, estimates, LeadModel(visits).leads(estimates, SIZES)


def dense_posterior(visits, estimates):
    """Condition one joint normal on the estimates, with a very wide prior for each level."""
    scale, habit = np.repeat(estimates.scale, ACTIONS), np.log(visits + ADDED_COUNT).ravel()
    prior = SLOPE_SD**2 * np.outer(habit, habit) + SIZES.tau**2 * np.eye(visits.size)
    prior += SIZES.effect_sd**2 * np.kron(np.ones((STATES, STATES)), np.eye(ACTIONS))
    prior = prior * np.outer(scale, scale) + 1e6 * np.kron(np.eye(STATES), np.ones((ACTIONS,) * 2))
    noise, seen = np.diag(estimates.variance.ravel()), estimates.deviation.ravel()
    pull = noise @ linalg.inv(prior + noise)
    return seen - pull @ (seen - SLOPE_MEAN * scale * habit), noise - pull @ noise


def test_the_posterior_is_that_of_the_joint_normal(fitted, rng):
    visits, estimates, leads = fitted
    mean, covariance = dense_posterior(visits, estimates)
    assert leads.mean.ravel() == pytest.approx(mean, abs=1e-5)
    shift = rng.normal(size=visits.shape)
    loadings = leads.loadings(shift).sum(axis=0)
    variance = leads.local_variance(shift).sum() + loadings @ leads.covariance @ loadings
    assert variance == pytest.approx(shift.ravel() @ covariance @ shift.ravel(), rel=1e-5)


def test_the_shares_are_nearly_those_of_a_general_optimiser(fitted, rng):
    visits, estimates, leads = fitted
    mean, covariance = dense_posterior(visits, estimates)
    logged, occupancy = visits / visits.sum(axis=-1, keepdims=True), rng.uniform(0.5, 3, STATES)

    def loss(policy):
        shift = np.repeat(occupancy, ACTIONS) * (policy - logged.ravel())
        return 4 * np.sqrt(shift @ covariance @ shift) - shift @ mean

    bets, policy = Bets(leads, logged, visits > 0, occupancy, 0.0, 4.0), logged
    for _ in range(5):
        policy = bets.improved(policy)
    sums = optimize.LinearConstraint(np.kron(np.eye(STATES), np.ones(ACTIONS)), 1, 1)
    greedy = np.eye(ACTIONS)[leads.mean.argmax(axis=-1)].ravel()
    best = optimize.minimize(loss, greedy, bounds=[(0, 1)] * greedy.size, constraints=sums).fun
    assert loss(greedy) > 0.95 * best  # so that the risk matters here
    assert loss(policy.ravel()) == pytest.approx(best, rel=0.01)


@pytest.mark.parametrize("tau", [0.1, 0.4, 1.5])
def test_the_size_of_real_leads_is_learned(rng, tau):
    visits = rng.integers(5, 400, (400, 4)).astype(float)
    seen = rng.normal(tau * rng.standard_normal(visits.shape), visits**-0.5)
    sizes = LeadModel(visits).sizes(Estimates(seen, 1 / visits, np.ones((400, 1))))
    assert sizes.tau == pytest.approx(tau, rel=0.35)  # the grid's steps are a factor of 1.76
    assert sizes.prob_null < 1e-6

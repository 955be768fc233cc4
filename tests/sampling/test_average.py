"""The posterior of the average reward."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from random_models import plain_draws, random_arrays
from scipy import stats
from statistics_checks import assert_within_errors

import dmfp
from dmfp import Belief, posterior


def test_the_gain_of_two_states_has_its_exact_law():
    # State 0 is left with a Beta(2, 3) chance p, and state 1 at once: the gain is 1 / (1 + p).
    found = posterior(Belief.from_arrays([[3, 2], [1, 0]], [1, 0], 0), discount="average")
    mean, square = (stats.beta(2, 3).expect(lambda p, n=n: (1 + p) ** -n) for n in (1, 2))
    assert_within_errors(found.gain_mean, mean, found.gain_mean_se)
    assert_within_errors(found.gain_var, square - mean**2, found.gain_var_se)
    assert found.gain_quantile.dims == ("quantile", "state")


@pytest.mark.parametrize(("density", "prior"), [(1, 0), (0.3, 0.05), (0, 1)])
def test_optimal_gains_are_those_of_plain_draws(density, prior, rng):
    chances, means, _ = random_arrays(rng, 8, 2, density)
    alpha = np.ceil(9 * chances) + prior
    found = posterior(Belief.from_arrays(alpha, means, 0.3), discount="average", draws=1000)
    transitions, rewards = plain_draws(rng, alpha, means, 0.3, 1000)
    values = np.zeros((1000, 8))
    for _ in range(200):
        q = rewards + np.einsum("dsat,dt->dsa", transitions, values)
        gains, values = q.max(axis=-1) - values, (values + q.max(axis=-1)) / 2
    best = q == q.max(axis=-1, keepdims=True)
    se = np.hypot(found.gain_mean_se, stats.sem(gains))
    assert_within_errors(found.gain_mean, gains.mean(axis=0), se)
    assert_within_errors(found.prob_optimal, best.mean(axis=0), np.sqrt(2 * 0.25 / 1000))


def test_each_closed_class_has_its_own_gain():
    belief = Belief.from_arrays([[0, 1, 3], [0, 1, 0], [0, 0, 1]], [0, 4, 8], [0, 0.5, 0])
    found = posterior(belief, discount="average", keep_draws=True)
    assert_within_errors(found.gain_mean, [7, 4, 8], found.gain_mean_se)
    assert_within_errors(found.gain_var[1:], [0.25, 0], found.gain_var_se[1:])
    assert found.gain_draws.shape == (2000, 3)


def test_a_logs_interval_counts_the_noise_in_its_rewards(rng):
    # Two shops that never meet: each gain is the mean of that shop's own 400 rewards.
    shop = np.repeat(["large", "small"], 400)
    reward = rng.normal(np.repeat([50, 5], 400), 2)
    log = pd.DataFrame({"state": shop, "action": "a", "reward": reward, "next_state": shop})
    found = posterior(Belief.from_log(log), discount="average", policy="logged")
    sales = log.groupby("state").reward
    assert_within_errors(found.gain_mean, sales.mean(), found.gain_mean_se)
    assert_allclose(found.gain_sd, sales.sem(), rtol=0.1)


def test_only_sampling_defines_it():
    belief = Belief.from_arrays(1, np.zeros((2, 2)), 1)
    with pytest.raises(dmfp.InputError, match='needs method="sampling"'):
        posterior(belief, discount="average", method="dmfp")
    with pytest.raises(dmfp.InputError, match="is for solve and posterior"):
        dmfp.compare(belief, {"best": None}, discount="average")

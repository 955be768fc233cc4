import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats
from statistics_checks import assert_within_errors

import dmfp


def table(*rows, columns=("state", "action", "reward", "next_state")):
    return pd.DataFrame(rows, columns=columns)


def moments(belief):
    return dmfp.posterior(belief, discount=0.9, method="closure")[["q_mean", "q_var"]]


def test_an_update_is_conjugate_and_can_be_split(rng):
    alpha, mean = rng.random((3, 2, 3)), rng.random((3, 2))
    belief, count = dmfp.Belief.from_arrays(alpha, mean, 2.0), 30
    state, action, following = (rng.integers(n, size=count) for n in alpha.shape)
    reward = rng.normal(size=count)
    rows = table(*zip(state, action, reward, following, strict=True))
    seen, paid = np.zeros(alpha.shape), np.zeros(mean.shape)
    np.add.at(seen, (state, action, following), 1)
    np.add.at(paid, (state, action), reward)
    precision = 1 / 4 + seen.sum(axis=-1) / 9
    exact = dmfp.Belief.from_arrays(
        alpha + seen, (mean / 4 + paid / 9) / precision, precision**-0.5
    )
    split = belief.update(rows[:11], reward_noise=3).update(rows[11:], reward_noise=3)
    for updated in (belief.update(rows, reward_noise=3), split):
        xr.testing.assert_allclose(moments(updated), moments(exact))
    assert (belief.reward_sd == 2).all()


@pytest.mark.parametrize("visits", [1, 3, 30])
def test_estimated_noise_gives_calibrated_rewards(rng, visits):
    states = 400
    truth, state = rng.normal(size=states), np.arange(states).repeat(visits)
    reward = truth[state] + 3 * rng.normal(size=len(state))
    rows = table(*zip(state, 0 * state, reward, state[::-1], strict=True))
    belief = dmfp.Belief.from_arrays(1.0, np.zeros((states, 1)), 1.0).update(rows)
    squares = ((belief.reward_mean[:, 0] - truth) / belief.reward_sd[:, 0]) ** 2
    assert_within_errors(squares.mean(), 1, np.sqrt(2 / states))


@pytest.mark.parametrize(("reward", "noise"), [(2.0, 1.0), (-1.5, 0.2), (0.5, 0.01)])
def test_another_law_gets_its_exact_mean_and_sd(reward, noise):
    belief = dmfp.Belief.from_arrays(1.0, [[0.0]], 1.0, reward_law=stats.expon())
    updated = belief.update(table((0, 0, reward, 0)), reward_noise=noise)
    # An exponential prior from -1, times a normal likelihood, is a truncated normal.
    centre = reward - noise**2
    exact = stats.truncnorm((-1 - centre) / noise, np.inf, centre, noise)
    assert updated.reward_mean.item() == pytest.approx(exact.mean(), abs=0.01 * exact.std())
    assert updated.reward_sd.item() == pytest.approx(exact.std(), rel=0.01)


def test_outcomes_keep_their_own_rewards_and_done_ends():
    alpha, rewards = np.array([[[1.0, 1]], [[1, 0]]]), np.array([[[0.0, 10]], [[2, 0]]])
    belief = dmfp.Belief.from_arrays(alpha, rewards, 0.0, states=["a", "b"], actions=["go"])
    columns = ("state", "action", "reward", "next_state", "done", "count")
    rows = table(("a", "go", 10, "b", 0, 2), ("b", "go", 8, "gone", 1, 1), columns=columns)
    values = dmfp.solve(belief.update(rows).mean_mdp, discount=1).v
    # a = a / 4 + 3 (10 + b) / 4, and b = (2 + a) / 2 + 8 / 2.
    np.testing.assert_allclose(values, [30, 20])


@pytest.mark.parametrize(
    ("row", "message"),
    [((5, 0, 1, 0), "state '5'"), ((0, 0, 1, 5), "state '5'"), ((0, 1, 1, 0), "unavailable")],
)
def test_rows_outside_the_belief_are_refused(row, message):
    belief = dmfp.Belief.from_arrays(1.0, np.ones((2, 2)), 1.0, available=[[1, 0], [1, 1]])
    with pytest.raises(dmfp.InputError, match=message):
        belief.update(table(row))

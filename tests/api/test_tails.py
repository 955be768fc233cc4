import numpy as np
import pytest
from scipy import stats
from statistics_checks import assert_within_errors

import dmfp

LEVELS = [0.9, 0.01, 0.3]


@pytest.fixture
def belief():
    """With a discount of 0, each Q is its reward."""
    return dmfp.Belief.from_arrays(1.0, [[0.0, 1.0], [5.0, 2.0]], 2.0)


def test_tails_match_the_normal_law(belief):
    draws, level = 5000, np.array(LEVELS)[:, None, None]
    sampled = dmfp.posterior(belief, discount=0, quantiles=LEVELS, draws=draws)
    normal = dmfp.posterior(belief, discount=0, quantiles=LEVELS, method="dmfp")
    assert sampled["quantile"].values.tolist() == normal["quantile"].values.tolist() == LEVELS
    z = stats.norm.ppf(level)
    below = stats.truncnorm(-np.inf, z)
    np.testing.assert_allclose(normal.q_quantile, belief.reward_mean + 2 * z)
    np.testing.assert_allclose(normal.q_tail_mean, belief.reward_mean + 2 * below.mean())
    quantile_se = 2 * np.sqrt(level * (1 - level) / draws) / stats.norm.pdf(z)
    tail_se = 2 * np.sqrt((below.var() + (1 - level) * (z - below.mean()) ** 2) / (level * draws))
    assert_within_errors(sampled.q_quantile, normal.q_quantile, quantile_se)
    assert_within_errors(sampled.q_tail_mean, normal.q_tail_mean, tail_se)


def test_an_outer_level_uses_more_draws_than_the_default_ones(belief):
    arguments = {"discount": 0.5, "quantiles": [0.002], "draws": 10_000}
    ordered = np.sort(dmfp.posterior(belief, keep_draws=True, **arguments).v_draws, axis=0)
    result = dmfp.posterior(belief, **arguments)
    np.testing.assert_allclose(result.v_tail_mean[0], ordered[:20].mean(axis=0), rtol=1e-5)
    np.testing.assert_allclose(result.v_quantile[0], np.quantile(ordered, 0.002, 0), rtol=1e-5)


def test_compare_reports_the_tail_of_values_and_gains(belief):
    policies = {"first": {0: 0, 1: 0}, "second": {0: 1, 1: 1}}
    result = dmfp.compare(belief, policies, discount=0, start=1, quantiles=[0.5], draws=2000)
    half, se = np.sqrt(2 / np.pi), np.sqrt((1 - 1 / np.pi) / 1000)
    assert_within_errors(result.value_tail_mean[0], np.array([5, 2]) - 2 * half, 2 * se)
    assert_within_errors(result.gain_tail_mean[0, 0, 1], 3 - 8**0.5 * half, 8**0.5 * se)


@pytest.mark.parametrize("levels", [[5, 95], [], [0.1, 0.1], [0], [np.nan], "low"])
def test_bad_levels_are_refused(belief, levels):
    with pytest.raises(dmfp.InputError, match="quantiles"):
        dmfp.posterior(belief, discount=0.5, quantiles=levels)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_draws_open_in_arviz(belief):
    arviz = pytest.importorskip("arviz")
    result = dmfp.posterior(belief, discount=0.5, draws=200, keep_draws=True)
    summary = arviz.summary(dmfp.to_arviz(result), kind="stats", round_to="none")
    assert summary.loc["q[1, 0]", "mean"] == pytest.approx(result.q_mean[1, 0])
    assert summary.loc["v[0]", "sd"] == pytest.approx(result.v_sd[0])
    with pytest.raises(dmfp.InputError, match="keep_draws"):
        dmfp.to_arviz(dmfp.posterior(belief, discount=0.5, draws=2))

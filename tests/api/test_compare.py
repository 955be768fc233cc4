"""Comparing policies, under any belief."""

import numpy as np
import pytest
from scipy import stats
from small_logs import grid_log, log_of
from statistics_checks import assert_within_errors

import dmfp
from dmfp.logs.belief import belief_from_log


def test_compare_matches_gaussian_arms():
    belief = dmfp.Belief.from_arrays(1.0, [[1.0, 0.5]], [[0.3, 0.4]])
    policies = {"first": [[1, 0]], "mostly": [[0.9, 0.1]], "same": [[1, 0]], "best": None}
    result = dmfp.compare(belief, policies, discount=0.5, draws=20_000)
    assert_within_errors(result["mean"][:2], [2, 1.9], result["mean_se"][:2])
    assert_within_errors(result["sd"][:2], [0.6, 2 * np.hypot(0.27, 0.04)], result["sd_se"][:2])
    beats, chance = result["prob_beats"].sel(policy="first"), stats.norm.cdf(1)
    assert_within_errors(beats.sel(rival="mostly"), chance, np.sqrt(chance * (1 - chance) / 20_000))
    assert not beats.sel(rival=["first", "same", "best"]).any()


@pytest.mark.parametrize(
    "options",
    [{"discount": 1}, {"discount": 1, "horizon": 9}, {"discount": 0.9, "temperature": 0.1}],
)
def test_compare_agrees_with_the_posterior(rng, options):
    belief = belief_from_log(grid_log(rng, rows=300, reward_noise=0.3))
    compared = dmfp.compare(belief, {"p": "logged"}, start=0, seed=1, **options).sel(policy="p")
    whole = dmfp.posterior(belief, policy="logged", **options).sel(state=0)
    se = np.hypot(compared["mean_se"], whole["v_mean_se"])
    assert_within_errors(compared["mean"], whole["v_mean"], se)
    se = np.hypot(2 * compared["sd"] * compared["sd_se"], whole["v_var_se"])
    assert_within_errors(compared["sd"] ** 2, whole["v_var"], se)


def test_the_logged_policy_and_the_start_are_estimates_too():
    for text in ("a x 1 end! 300, a y 0 end! 100", "a x 1 end! 300, b x 0 end! 100"):
        result = dmfp.compare(belief_from_log(log_of(text)), {"p": "logged"}, discount=1)
        assert_within_errors(result["sd"], stats.beta(300, 100).std(), result["sd_se"])


@pytest.mark.parametrize(
    ("policies", "start", "message"),
    [
        ({}, None, "map names"),
        (["logged"], None, "map names"),
        ({"new": [[0, 1], [0, 1]]}, None, "policy 'new'.*state 'b', action 'y'"),
        ({"p": "logged"}, "c", "unknown or repeated state, 'c'"),
    ],
)
def test_compare_names_bad_input(policies, start, message):
    belief = belief_from_log(log_of("a x 0 b, a y 0 a, b x 1 a"))
    with pytest.raises(dmfp.InputError, match=message):
        dmfp.compare(belief, policies, discount=0.9, start=start)


def test_a_policy_is_as_logged_in_the_states_that_it_leaves_out():
    belief = belief_from_log(log_of("a x 0 b 30, a y 1 b 10, b x 2 end! 30, b y 6 end! 10"))
    policies = {"now": "logged", "one change": {"a": "y"}, "none": {}}
    result = dmfp.compare(belief, policies, discount=1).sel(rival="now")
    assert result["plugin"].values == pytest.approx([3.25, 4, 3.25])
    # The error of b's frequencies is common to both, so the gain has only that of a's.
    assert result["gain_sd"][1] < result["sd"][1] / 2
    assert result["gain_sd"][2] == result["prob_beats"][2] == 0

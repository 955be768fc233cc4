"""Comparing policies, scoring a recommendation, and the calibration of both."""

import numpy as np
import pytest
from scipy import stats
from small_logs import grid_log, log_of
from statistics_checks import assert_within_errors, critical_z

import dmfp
from dmfp.logs.belief import belief_from_log
from dmfp.logs.log import Log
from dmfp.logs.reading.reader import read_log
from dmfp.logs.scoring import supported
from dmfp.models.environments import replacement_chain
from dmfp.solvers.objective import Objective
from dmfp.studies.calibration.compute import summary, trial
from dmfp.studies.calibration.worlds import CASES, Case


def analysed(log, **options):
    return dmfp.analyse(belief_from_log(log, dead_ends=options.pop("dead_ends", None)), **options)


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
    for text in ("a x 1 end! 30, a y 0 end! 10", "a x 1 end! 30, b x 0 end! 10"):
        result = dmfp.compare(belief_from_log(log_of(text)), {"p": "logged"}, discount=1)
        assert_within_errors(result["sd"], stats.beta(30, 10).std(), result["sd_se"])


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


def test_choosing_among_equal_actions_earns_no_credit(rng):
    """On the rows that chose it, the best of 50 arms would score about 0.5."""
    zeros, arms = np.zeros(1000, int), np.arange(1000) % 50
    scores = []
    for _ in range(16):
        log = Log(np.arange(1), np.arange(50), zeros, arms, rng.normal(size=1000), zeros, zeros < 1)
        scores.append(analysed(log, discount=1, draws=50).policies["mean"][1].item())
    assert_within_errors(np.mean(scores), 0, stats.sem(scores))


def test_a_policy_falls_back_where_it_lacks_a_pair_or_would_not_end():
    belief = belief_from_log(log_of("a x 0 a, a y 0 end! 3, b y 0 end!, c x 0 end!, c y 0 a"))
    chosen = supported(belief, Objective(1.0), np.array([[1.0, 0], [1, 0], [1, 0]]))
    assert chosen.logged_share.tolist() == [1, 1, 0]
    assert chosen.valuation.objective.policy.tolist() == [[0.25, 0.75], [0, 1], [1, 0]]


def test_the_fallback_share_is_of_the_occupancy():
    """One half alone sees the best action in b, which is every second step."""
    found = analysed(log_of("a x 0 b 99, b x 0 end! 98, b y 9 end!"), discount=1, draws=10)
    assert found.facts.fallback_share == pytest.approx(0.5 / 2)


def test_a_log_too_short_to_halve_is_scored_as_logged():
    found = analysed(log_of("a x 1 end!"), discount=1, draws=10)
    assert (found.facts.split, found.facts.fallback_share) == (None, 1)
    assert found.policies["mean"].values.tolist() == [1, 1]


def test_one_lucky_row_does_not_win_the_recommendation():
    log = log_of("a usual 0 lost! 10, a usual 1 won! 90, a rare 1 won!")
    assert (
        analysed(log, discount=1, draws=10).policies["recommended"].sel(action="usual").item() == 1
    )


def test_with_a_horizon_the_recommendation_does_not_dawdle():
    log = log_of("a idle 0 a 50, a work 0 b 50, b idle 0 b 50, b work 1 end! 50")
    found = analysed(log, discount=1, horizon=10, draws=10)
    assert found.policies["mean"].sel(policy="recommended") == pytest.approx(1)


def test_a_cycle_that_pays_by_chance_is_barred_and_reported():
    log = log_of("a stay 1 a, a go 1 b 40, b go 2 end! 40, b back -5 a 9")
    found = analysed(log, discount=1, start="a", draws=50)
    assert found.facts.actions_barred > 0
    assert found.policies["recommended"].sel(action="go").values.tolist() == [1, 1]
    assert found.policies["mean"].sel(policy="recommended") == pytest.approx(3)


def test_an_approximation_is_checked_against_a_sample(rng):
    found = analysed(grid_log(rng), discount=0.9, method="plugin", draws=100)
    assert found.facts.approximation.sd_ratio == 0
    assert 0 < found.facts.approximation.mean_error_in_sd < 2


def slow_chain(rng):
    """Like the buses: many states, each held for a few steps."""
    replaces = 0.06 / (1 + np.exp((50 - np.arange(80)) / 8))
    mdp = replacement_chain(80, (0.55, 0.44, 0.01), running_cost=0.0023)
    at_55 = np.eye(2)[1 * (np.arange(80) >= 55)]
    return Case(mdp, 0.9999, np.column_stack([1 - replaces, replaces]), at_55)


@pytest.mark.parametrize(("make", "rows"), [(CASES["river_swim"], 900), (slow_chain, 10_000)])
def test_intervals_cover_the_truth(rng, make, rows):
    case, logs = make(rng), 60
    cell = summary(
        np.array([trial(case, log, None, 20, rng) for log in case.logs(rng, rows, logs)])
    )
    assert (cell["coverage"] > 0.9 - critical_z(4) * np.sqrt(0.09 / logs)).all()
    assert (cell["sd_ratio"] < 1.3 + critical_z(4) * cell["sd_ratio_se"]).all()


def assert_logged_stays_on_the_data(found):
    logged = found.policies.sel(policy="logged")
    assert abs(logged["mean"] - logged["plugin"]) < logged["sd"] / 2


@pytest.mark.parametrize("columns", [None, {"episode": "bus"}])
def test_the_buses(outside_data, columns):
    log = read_log(outside_data / "rust_bus/log.csv", columns=columns)
    found = analysed(log, discount=0.9999, draws=500)
    assert_logged_stays_on_the_data(found)
    assert found.policies["recommended"].sel(state="77", action="replace") == 1
    assert (
        not found.policies["recommended"]
        .sel(state=list(map(str, range(60))), action="replace")
        .any()
    )
    scored = found.policies.sel(policy="recommended")
    assert abs(scored["mean"] + 1689.3) < 2 * scored["sd"] < 100
    assert scored["prob_beats_logged"] > 0.99


def test_tic_tac_toe(outside_data):
    log = read_log(outside_data / "tictactoe/log.csv.gz")
    found = analysed(log, discount=1, dead_ends="terminal", draws=150)
    assert_logged_stays_on_the_data(found)
    assert found.policies["plugin"][0] == pytest.approx(0.05449, abs=1e-5)
    assert 0.9 < found.policies["mean"].sel(policy="recommended") < 0.973392
    assert abs(found.posterior["q_quantile"]).max() <= 1 + 1e-6

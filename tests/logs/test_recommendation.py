"""The score of a recommendation is honest and steady."""

from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from scipy import stats
from small_logs import log_of
from statistics_checks import assert_within_errors, critical_z

import dmfp
from dmfp.logs.belief import belief_from_log
from dmfp.logs.log import Log
from dmfp.logs.splits import FOLDS, Deck
from dmfp.studies.calibration.worlds import CASES

POLICIES = {"logged": "logged", "recommended": "recommended"}
pytestmark = pytest.mark.filterwarnings("ignore::dmfp.DataWarning")


def scored(belief, **options):
    return dmfp.compare(belief, POLICIES, **options).sel(policy="recommended", rival="logged")


def test_the_luck_of_the_chosen_arms_earns_no_credit(rng):
    """Six states of five arms, whose true leads are about as large as their errors."""
    state, action = np.indices((6, 5, 20)).reshape(3, -1)[:2]
    errors, plugin_errors = [], []
    for _ in range(24):
        means = rng.normal(0, 0.3, (6, 5))
        reward = means[state, action] + rng.normal(size=600)
        log = Log(np.arange(6), np.arange(5), state, action, reward, state, state >= 0)
        belief = belief_from_log(log)
        moved = dmfp.recommend(belief, discount=1)["policy"].values - 0.2
        result = scored(belief, discount=1, draws=500)
        errors.append(result["gain_mean"] - np.sum(moved * means) / 6)
        plugin_errors.append(np.sum(moved * (belief.reward_mean - means)) / 6)
    assert_within_errors(np.mean(errors), 0, stats.sem(errors))
    assert np.mean(plugin_errors) > critical_z(1) * stats.sem(plugin_errors)


def test_the_score_hardly_moves_with_the_seed_and_not_with_the_order(rng):
    (log,) = CASES["garnet"](rng).logs(rng, 2000, 1)
    belief = belief_from_log(log)
    results = [scored(belief, discount=0.95, seed=seed) for seed in range(5)]
    gains, sd = [each["gain_mean"].item() for each in results], results[0]["gain_sd"].item()
    assert 0 < np.std(gains, ddof=1) < sd / 4 < gains[0]
    columns = ("state", "action", "reward", "next_state", "done", "episode")
    order = np.argsort(-log.episode, kind="stable")
    log = replace(log, **{name: getattr(log, name)[order] for name in columns})
    xr.testing.assert_allclose(scored(belief_from_log(log), discount=0.95), results[0], rtol=1e-6)


def test_where_nothing_is_advised_the_gain_is_exactly_nothing():
    result = scored(belief_from_log(log_of("a x 1 end! 5, a x 0 end! 5, a y 1 end!")), discount=1)
    assert result["gain_mean"] == result["gain_sd"] == result["prob_beats"] == 0


def test_a_gain_that_rests_on_one_row_is_not_advised():
    rows = "a x 0 end! 150, a x 2 end! 150, a y 2 end! 150, a y 4 end! 150"
    assert dmfp.recommend(belief_from_log(log_of(rows)), discount=1)["change"].sel(action="y") == 1
    advice = dmfp.recommend(
        belief_from_log(log_of(f"{rows}, a x 5000 end!")), discount=1, caution=0
    )
    assert not advice["change"].any()
    assert "one exceptional row" in advice.attrs["withheld"]


def test_each_row_is_held_out_once_in_a_partition(rng):
    evidence = belief_from_log(log_of("a x 0 a 4000, a x 2 a 5000, a y 1 a 1000.5")).evidence
    seen, parts = evidence.transitions, [each.choosing for each in Deck.of(evidence).partition(rng)]
    assert sum(part.count for part in parts) == pytest.approx((FOLDS - 1) * seen.count)
    paid = sum(part.count * part.reward for part in parts)
    assert paid == pytest.approx((FOLDS - 1) * seen.count * seen.reward)
    assert len({part.reward[0] for part in parts}) == FOLDS


def test_with_a_horizon_the_recommendation_does_not_dawdle():
    log = log_of("a idle 0 a 50, a work 0 b 50, b idle 0 b 50, b work 1 end! 50")
    assert scored(belief_from_log(log), discount=1, horizon=3)["plugin"] == pytest.approx(1)


@pytest.mark.parametrize("columns", [None, {"episode": "bus"}])
def test_the_buses_keep_their_engines_longer(outside_data, columns):
    belief = dmfp.Belief.from_log(outside_data / "rust_bus/log.csv", columns=columns)
    replaces = dmfp.recommend(belief, discount=0.9999)["policy"].sel(action="replace")
    assert replaces.sel(state="77") > 0
    result = scored(belief, discount=0.9999)
    assert result["prob_beats"] > 0.95
    assert result["mean"] < -1689.3 + 2 * result["sd"]


def test_tic_tac_toe_passes_its_checks_and_is_nearly_solved(outside_data):
    belief = dmfp.Belief.from_log(outside_data / "tictactoe/log.csv.gz", dead_ends="terminal")
    assert dmfp.check(belief, discount=1)["passed"].all()
    assert 0.9 < scored(belief, discount=1)["mean"] < 0.973392

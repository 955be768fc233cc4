"""Each check has a log on which it fails, and what fails is allowed for."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from small_logs import grid_log
from statistics_checks import assert_within_errors

import dmfp
from dmfp.logs.belief import belief_from_log
from dmfp.studies.calibration.panels import DISCOUNT, PANELS, STEPS

SHOPS = Path(__file__).parents[2] / "cases" / "two_kinds_of_shop.csv"
PANEL = {"discount": DISCOUNT, "horizon": STEPS}
pytestmark = pytest.mark.filterwarnings("ignore::dmfp.DataWarning")


def failed(belief, **objective):
    result = dmfp.check(belief, **objective)
    return set(result["check"].values[~result["passed"].values])


def one_state(reward, action="go", **columns):
    rows = {"state": "s", "action": action, "reward": reward, "next_state": "s", **columns}
    return dmfp.Belief.from_log(pd.DataFrame(rows))


def test_a_markov_log_passes_and_keeps_its_interval(rng):
    log = grid_log(rng, rows=3000, reward_noise=0.3)
    assert not failed(belief_from_log(log), discount=1)
    with_episodes, without = (
        dmfp.compare(belief_from_log(each), {"p": "logged"}, discount=1, start=0)["sd"].item()
        for each in (log, replace(log, episode=None, count=np.full(3000, 1 + 1e-9)))
    )
    assert 1 - 1e-6 <= with_episodes / without < 1.1


@pytest.mark.parametrize(
    ("panel", "check"), [("types", "episode"), ("memory", "previous step"), ("drift", "time")]
)
def test_each_fault_fails_its_check_with_a_warning(rng, panel, check):
    belief = belief_from_log(PANELS[panel].log(rng, 400))
    assert check in failed(belief, **PANEL)
    for call in (dmfp.posterior, dmfp.recommend):
        with pytest.warns(dmfp.DataWarning, match="fails a check.*Add "):
            call(belief, **PANEL)


def test_an_unused_column_is_named_only_if_it_matters(rng):
    size, colour = rng.choice(["small", "large"], 600), rng.choice(["red", "blue"], 600)
    belief = one_state(rng.normal(size=600) + (size == "large"), size=size, colour=colour)
    assert failed(belief, discount=0.9) == {"column size"}
    lead = dmfp.check(belief, discount=0.9).sel(check="column size")
    assert "add it to the state" in lead["suggestion"].item()
    assert lead["size"] == pytest.approx(0.2, abs=0.1)


def test_a_slight_dependence_in_a_large_log_passes(rng):
    group = rng.integers(2, size=400_000)
    belief = one_state(rng.normal(size=400_000) + 0.04 * group, group=group)
    found = dmfp.check(belief, discount=0.9).sel(check="column group")
    assert found["passed"]
    assert found["p_value"] < 1e-9


def test_a_sorted_log_is_not_judged_by_its_order(rng):
    assert not failed(one_state(np.sort(rng.normal(size=2000))), discount=0.9)
    log = grid_log(rng, reward_noise=0.3)
    order = np.lexsort((log.reward, log.next_state, log.state))
    columns = ("state", "action", "reward", "next_state", "done")
    log = replace(log, episode=None, **{name: getattr(log, name)[order] for name in columns})
    assert not failed(belief_from_log(log), discount=1)


def test_dependence_along_one_long_run_widens_the_interval(rng):
    """Spells of 100 rows share a level, which gives the mean 7 times the sd of independent rows."""
    belief = one_state(rng.normal(size=9000) + rng.normal(size=90).repeat(100))
    sd = dmfp.compare(belief, {"p": "logged"}, discount=0)["sd"].item()
    wanted = np.sqrt(1 / 9000 + 1 / 90)
    assert_within_errors(sd, wanted, wanted / np.sqrt(2 * 29))
    assert sd > 3 * np.sqrt(2 / 9000)


def test_two_kinds_of_shop_show_no_gain():
    belief, objective = dmfp.Belief.from_log(SHOPS), {"discount": 1, "horizon": 25}
    policies = {"logged": "logged", "promo": {"s": "promo"}, "recommended": "recommended"}
    result = dmfp.compare(belief, policies, **objective).sel(rival="logged")
    assert (result["plugin"][1] - result["plugin"][0]) > 60
    assert_within_errors(result["mean"], 125, result["mean_se"])
    assert result["sd"].values == pytest.approx(20, rel=0.1)
    assert (result["prob_beats"] < 0.6).all()
    advice = dmfp.recommend(belief, **objective)
    assert not advice["change"].any()
    assert "does not show within" in advice.attrs["withheld"]
    promo = dmfp.posterior(belief, policy={"s": "promo"}, **objective)
    assert_within_errors(promo["v_mean"], 125, promo["v_mean_se"])
    assert promo["v_sd"].item() == pytest.approx(20, rel=0.1)


def shops(rng, habit, effect):
    """Sixty shops of two sizes. The large ones promote with chance `habit`."""
    shop = np.arange(60).repeat(30)
    large = shop % 2 == 1
    promo = rng.random(len(shop)) < np.where(large, habit, 1 - habit)
    sales = 10 * large + rng.normal(0, 2, 60)[shop] + effect * promo + rng.normal(size=len(shop))
    return one_state(sales, np.where(promo, "promo", "none"), episode=shop)


def test_a_gain_that_is_real_shows_within_episodes(rng):
    belief = shops(rng, habit=0.8, effect=3)
    policies = {"promo": {"s": "promo"}, "none": {"s": "none"}}
    result = dmfp.compare(belief, policies, discount=0).sel(policy="promo", rival="none")
    assert_within_errors(result["gain_mean"], 3, result["gain_sd"])
    assert result["gain_sd"] < 0.2
    assert dmfp.recommend(belief, discount=0)["change"].sel(action="promo") > 0.9


def test_habits_that_never_vary_cannot_support_a_comparison(rng):
    belief = shops(rng, habit=1, effect=0)
    result = dmfp.compare(belief, {"promo": {"s": "promo"}, "now": "logged"}, discount=0)
    assert "cannot support" in result["remark"][0].item()
    assert result["prob_beats"][0, 1] < 0.6
    assert not dmfp.recommend(belief, discount=0)["change"].any()


@pytest.mark.parametrize("backwards", [False, True])
def test_the_observed_return_wins_over_a_model_that_differs(rng, backwards):
    """Customers spend 3 in their first two months and then 1, which the state does not show."""
    month = np.tile(np.arange(10), 80)
    spent = np.where(month < 2, 3, 1) + rng.normal(size=800)
    rows = {"episode": np.arange(800) // 10, "state": month % 4, "next_state": (month + 1) % 4}
    frame = pd.DataFrame({**rows, "action": "go", "reward": spent})
    belief = dmfp.Belief.from_log(frame[::-1] if backwards else frame)
    returns, objective = (
        spent.reshape(80, 10)[:, :3] @ 0.9 ** np.arange(3),
        {"discount": 0.9, "horizon": 3},
    )
    assert "observed return" in failed(belief, **objective)
    result = dmfp.compare(belief, {"p": "logged"}, **objective)
    assert result["plugin"] < returns.mean() - 1
    assert_within_errors(result["mean"], returns.mean(), result["mean_se"])
    assert result["sd"].item() == pytest.approx(returns.std() / np.sqrt(80), rel=0.1)
    whole = dmfp.posterior(belief, policy="logged", **objective).sel(state=0)
    assert_within_errors(whole["v_mean"], returns.mean(), whole["v_mean_se"])


@pytest.mark.parametrize(
    ("months", "mean", "se"), [(3, 18.32, 0.93), (6, 32.64, 1.48), (12, 58.27, 2.63)]
)
def test_cdnow_gets_what_its_customers_spent(outside_data, months, mean, se):
    belief = dmfp.Belief.from_log(outside_data / "cdnow" / "log.csv.gz")
    result = dmfp.compare(belief, {"p": "logged"}, discount=1, horizon=months, draws=20_000)
    assert_within_errors(result["mean"], mean, result["mean_se"])
    assert result["sd"].item() == pytest.approx(se, rel=0.05)

"""What `dmfp.recommend` promises, on logs whose right advice is known."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import softmax
from small_logs import log_of
from statistics_checks import FALSE_ALARM

import dmfp
from dmfp.logs.advice import advise
from dmfp.logs.belief import belief_from_log, logged_policy
from dmfp.models.environments import replacement_chain
from dmfp.solvers.objective import Objective
from dmfp.studies.advice.development_worlds import indifferent, mistaken, slippery_grid, uninformed
from dmfp.studies.advice.world import World

CASES = Path(__file__).parents[2] / "cases"
OBJECTIVES = [
    {"discount": 0.95},
    {"discount": 1, "horizon": 6},
    {"discount": 1, "horizon": 600},
    {"discount": 0.9, "temperature": 0.2},
    {"discount": 0.9, "temperature": 0.2, "horizon": 4},
]

pytestmark = pytest.mark.filterwarnings("ignore::dmfp.DataWarning")


def advised(log, prior=None, **asked):
    log = log_of(log) if isinstance(log, str) else log
    return dmfp.recommend(belief_from_log(log, prior=prior), **asked)


def changes(advice):
    shares = advice["change"].to_series()
    return shares[shares > 0].round(6).to_dict()


def one_step(state, action, reward):
    rows = pd.DataFrame({"state": state, "action": action, "reward": reward})
    return dmfp.Belief.from_log(rows.assign(next_state=rows.state, done=True))


@pytest.fixture(scope="module")
def garnet():
    rng = np.random.default_rng(0)
    world = uninformed(rng)
    return world, world.logs(rng, 60)[0]


def test_one_lucky_row_changes_nothing():
    advice = dmfp.recommend(dmfp.Belief.from_log(CASES / "one_lucky_row.csv"), discount=1)
    assert not changes(advice)
    assert not advice["gain"].any()
    assert advice["policy"].values.ravel() == pytest.approx([1 / 141, 140 / 141])
    assert advice["prob_optimal"].sel(action="courier") < 0.6


def test_a_rare_trap_is_avoided():
    advice = dmfp.recommend(dmfp.Belief.from_log(CASES / "rare_trap.csv"), discount=0.99)
    assert changes(advice) == {("ok", "gentle"): 1}


@pytest.mark.parametrize("asked", [{"discount": 0.9999}, *OBJECTIVES])
def test_one_action_leaves_nothing_to_change(asked):
    advice = dmfp.recommend(dmfp.Belief.from_log(CASES / "one_action.csv"), **asked)
    assert not changes(advice)
    assert (advice["prob_optimal"] == advice["policy"]).all()


@pytest.mark.parametrize("yards", [15, 40, 80, 1e6])
def test_one_row_against_373_is_not_advised_even_where_the_rest_of_the_log_is_clear(rng, yards):
    state, action = rng.integers(1, 30, 9000), rng.integers(3, size=9000)
    reward = rng.normal(rng.normal(4, 4, (30, 3))[state, action], 8)
    belief = one_step(
        [*state, *[0] * 374], [*action, *[0] * 373, 1], [*reward, *rng.normal(4, 8, 373), yards]
    )
    advice = dmfp.recommend(belief, discount=1)
    assert not advice["change"].sel(state=0).any()
    assert advice["prob_optimal"].sel(state=0, action=1) < 0.6
    assert yards > 100 or len(changes(advice)) >= 25


def test_where_no_action_matters_few_logs_get_a_change(rng):
    logs = indifferent(rng).logs(rng, 30, 60)
    changed = sum(bool(changes(advised(log, discount=0.95))) for log in logs)
    assert changed <= stats.binom.isf(FALSE_ALARM, len(logs), 0.05)


def test_noise_that_comes_a_step_later_is_not_taken_for_a_lead():
    """Both first moves are sure and pay nothing. What follows differs by half a standard error."""
    rows = "s a 0 x 100, s b 0 y 100, x a -10 x! 50, x a 10 x! 50, y a {} y! 50, y a {} y! 50"
    assert not changes(advised(rows.format(-9.3, 10.7), discount=1))
    assert changes(advised(rows.format(-3, 17), discount=1)) == {("s", "b"): 1}


@pytest.mark.parametrize("loop", ["2.2 r 3", "3 r 1"])
def test_the_process_is_not_parked_in_a_rarely_seen_loop_and_the_sure_change_stays(loop):
    rows = "s good 1 s 500, s good 3 s 500, s good 2 r 3, s bad 0 s 500, s bad 2 s 500"
    advice = advised(f"{rows}, r good 2 s 2, r bad {loop}", discount=0.9999, start="s")
    assert changes(advice) == {("s", "good"): 1}


def test_an_action_that_is_good_elsewhere_is_not_advised_where_its_own_rows_are_bad():
    rows = [(s, "a", 0, 400) for s in range(30)] + [(s, "b", 0.6, 400) for s in range(1, 30)]
    rows += [(0, "b", -0.8, 4)]
    text = ", ".join(f"{s} {a} {mean + e} {s}! {n}" for s, a, mean, n in rows for e in (-1, 1))
    advice = advised(text, discount=1)
    assert changes(advice).keys() - {("0", "a")} == {(str(s), "b") for s in range(1, 30)}


def test_a_machine_is_still_replaced_in_the_end(rng):
    """Replacing is worse in nearly every state, but never replacing forgoes most of the gain."""
    replaces = 0.3 / (1 + np.exp((20 - np.arange(30)) / 4))
    world = World(replacement_chain(), 0.9999, np.column_stack([1 - replaces, replaces]), None)
    for log in world.logs(rng, 4000, 5):
        assert advised(log, discount=0.9999)["policy"].sel(action="replace").any()


def test_tied_actions_share_the_change_and_the_chance():
    rows = "s a 1 s! 50, s a 2 s! 50, s b 1 s! 50, s b 2 s! 50, s c 0 s! 50, s c 1 s! 50"
    advice = advised(rows, discount=1)
    assert changes(advice) == {("s", "a"): 0.5, ("s", "b"): 0.5}
    assert advice["prob_optimal"].values[0] == pytest.approx([0.5, 0.5, 0], abs=1e-6)


def test_a_log_that_pays_nothing_gets_no_change():
    advice = advised("s a 0 t 9, s b 0 s 5, t a 0 s 4, t b 0 t! 7", discount=1)
    assert not changes(advice)
    assert advice["prob_optimal"].values == pytest.approx(0.5, abs=0.01)


def test_costs_are_kept_low():
    rows = pd.DataFrame({"action": ["a", "a", "b", "b"], "cost": [8, 12, 5, 9], "count": 40})
    belief = dmfp.Belief.from_log(rows.assign(state="s", next_state="s", done=True))
    advice = dmfp.recommend(belief, discount=1)
    assert changes(advice) == {("s", "b"): 1}
    assert advice["gain"].sum() == pytest.approx(1.5, rel=0.1)


@pytest.mark.parametrize(
    ("horizon", "action"), [(1, "take"), (2, "take"), (3, "invest"), (9, "invest")]
)
def test_an_investment_is_advised_only_if_it_pays_within_the_horizon(horizon, action):
    rows = "s take 1 s! 200, s invest 0 t 200, t take 0 u 200, u take 5 u! 200"
    assert changes(advised(rows, discount=1, horizon=horizon)) == {("s", action): 1}


def test_no_steps_leave_nothing_to_change(garnet):
    assert not changes(advised(garnet[1], discount=1, horizon=0))


def test_with_many_rows_a_temperature_gives_the_boltzmann_policy():
    advice = advised("s a 1 s! 9e5, s b 0.5 s! 5e4, s c 0 s! 5e4", discount=1, temperature=0.5)
    assert advice["policy"].values[0] == pytest.approx(softmax([2, 1, 0]), abs=1e-3)


def test_a_tiny_temperature_is_like_none(garnet):
    warm, cold = (advised(garnet[1], discount=0.95, temperature=t) for t in (1e-9, 0))
    assert warm["policy"].values == pytest.approx(cold["policy"].values, abs=1e-3)


@pytest.mark.parametrize("asked", [*OBJECTIVES[:2], *OBJECTIVES[3:]])
def test_with_many_rows_the_parts_sum_to_the_true_gain(garnet, asked):
    world, _ = garnet
    outcomes = world.mdp.outcomes
    state, action = np.divmod(outcomes.pair, 4)
    rows = {"state": state, "action": action, "next_state": outcomes.next_state}
    count = np.ceil(1e9 * world.habit[state, action] * outcomes.weight)
    belief = dmfp.Belief.from_log(pd.DataFrame({**rows, "reward": outcomes.reward, "count": count}))
    advice = dmfp.recommend(belief, start=0, **asked)
    logged, ours, best = (
        dmfp.solve(world.mdp, policy=policy, **asked)["v"].values[0]
        for policy in (world.habit, advice["policy"], None)
    )
    assert advice["gain"].sum() == pytest.approx(ours - logged, rel=1e-3)
    # With a horizon the optimum may change its rule with the step, and the advice may not.
    assert ours - logged > (0.9 if "horizon" in asked else 0.995) * (best - logged)


def test_without_a_discount_a_loop_that_pays_for_ever_is_left_as_logged():
    rows = "s loop 1 t 900, s stop 0 s! 100, t loop 1 s 800, t stop 0 t! 100"
    advice = advised(
        rows + ", u loop 0 u! 200, u stop 1 u! 200", discount=1, start={"s": 1, "u": 1}
    )
    assert changes(advice) == {("u", "stop"): 1}


def test_without_a_discount_the_advice_ends(rng):
    for _ in range(15):
        world = replace(slippery_grid(rng), episode_rows=10_000)
        log = world.logs(rng, 15)[0]
        log = replace(log, reward=rng.normal(log.reward, 0.02))  # some loops then seem to pay
        belief = belief_from_log(log)
        policy = dmfp.recommend(belief, discount=1, caution=0.5)["policy"]
        assert np.isfinite(dmfp.solve(belief.mean_mdp, discount=1, policy=policy)["v"]).all()


def test_a_logged_policy_that_never_ends_needs_a_discount():
    with pytest.raises(dmfp.NeverEndsError):
        advised("s a 1 s 50, s b 2 s 50", discount=1)


@pytest.mark.parametrize("prior", [None, "weak", "flat"])
@pytest.mark.parametrize("asked", OBJECTIVES)
def test_the_result_is_a_policy_made_of_its_changes(garnet, prior, asked):
    belief = belief_from_log(garnet[1], prior=prior)
    advice = dmfp.recommend(belief, **asked)
    change = advice["change"].values
    rest = 1 - change.sum(axis=-1, keepdims=True)
    assert advice["policy"].values == pytest.approx(
        change + rest * logged_policy(belief)[0], abs=1e-5
    )
    assert change.any()
    assert change.min() >= 0
    assert rest.min() > -1e-9
    assert advice["prob_optimal"].sum("action").values == pytest.approx(1)
    assert ((advice["gain"] > 0) <= (change > 0)).all()
    assert advice["gain"].min() >= 0


def test_cut_off_rows_count_for_their_reward():
    followed = "s a 0 s! 30, s a 1 s! 30, s b 0 s! 30, s b 1 s! 30"
    assert not changes(advised(followed, discount=1))
    assert changes(advised(followed + ", s b 2 unknown 60", discount=1)) == {("s", "b"): 1}


@pytest.mark.parametrize("asked", OBJECTIVES[:2] + OBJECTIVES[3:4])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_and_the_order_of_rows_and_labels_do_not_matter(garnet, rng, asked, unit):
    log = replace(garnet[1], episode=None)
    states, actions, order = (rng.permutation(n) for n in (30, 4, len(log.state)))
    other = replace(
        log,
        state=states[log.state][order],
        action=actions[log.action][order],
        reward=unit * (log.reward[order] + 7),
        next_state=states[log.next_state][order],
    )
    warmth, uniform = asked.get("temperature", 0), np.full(30, 1 / 30)
    first = advised(log, start=uniform, **asked)
    second = advised(other, start=uniform, **asked | {"temperature": unit * warmth})
    second = second.isel(state=states, action=actions)
    for name, scale in (("change", 1), ("prob_optimal", 1), ("gain", unit), ("gain_sd", unit)):
        assert second[name].values / scale == pytest.approx(first[name].values, abs=1e-5)


def test_more_caution_changes_less_and_most_changes_are_whole(rng):
    world = mistaken(rng)
    belief = belief_from_log(world.logs(rng, 120)[0])
    bold, usual, timid = (dmfp.recommend(belief, discount=0.95, caution=c) for c in (0, 2, 50))
    assert bold["gain"].sum() > usual["gain"].sum() > timid["gain"].sum() == 0
    assert set(changes(bold).values()) == {1}
    assert (usual["change"] == 1).sum() > 0.7 * usual["change"].any("action").sum()


def test_a_large_model_gets_the_same_advice_as_a_small_one(garnet, monkeypatch):
    belief, start = belief_from_log(garnet[1]), garnet[0].start
    dense = advise(belief, Objective(0.95), start)
    monkeypatch.setattr("dmfp.logs.advice.evaluation.MAX_DENSE_ENTRIES", 0)
    assert advise(belief, Objective(0.95), start).change == pytest.approx(dense.change, abs=1e-6)


@pytest.mark.parametrize("caution", [-1, np.nan, "high"])
def test_a_bad_caution_is_refused(garnet, caution):
    with pytest.raises(dmfp.InputError, match="caution"):
        advised(garnet[1], discount=0.9, caution=caution)

"""What must be true of a log's values, on seeded random logs and on small awkward ones."""

from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from small_logs import grid_log, log_of
from statistics_checks import assert_within_errors, critical_z

import dmfp
from dmfp.logs.belief import belief_from_log
from dmfp.logs.log import Log

CASES = Path(__file__).parents[2] / "cases"
SEEDS = st.integers(0, 10_000)
OBJECTIVES = st.sampled_from(
    [
        {"discount": 0.9},
        {"discount": 0.9999},
        {"discount": 1},
        {"discount": 1, "horizon": 7},
        {"discount": 0.99, "horizon": 300},
    ]
)


def random_log(seed, actions=2, most=30, states=4):
    """Sticky states, rewards of both signs. Each pair may reach the last label, a dead end."""
    rng = np.random.default_rng(seed)
    state, action, following = np.indices((states, actions, states + 1)).reshape(3, -1)
    count = rng.integers(most, size=len(state)) * (rng.random(len(state)) < 0.5)
    count = count + 3 * most * (following == state) + (following == states)
    reward = rng.normal(size=(states, actions))[state, action] + rng.normal(size=len(state))
    labels = np.arange(states + 1), np.arange(actions)
    log = Log(*labels, state, action, reward, following, count=1.0 * count)
    return belief_from_log(log, dead_ends="terminal")


def plugin(belief, **options):
    return dmfp.posterior(belief, method="plugin", **options)["v_mean"]


@given(st.integers(1, 20), st.integers(100, 10_000))
@settings(max_examples=10)
def test_no_evidence_is_dropped_for_being_rare(trapped, usual):
    belief = belief_from_log(log_of(f"a x 1 end! {usual}, a x 1 b, b x -50 b {trapped}"))
    wanted = 1 + 0.99 * (-50 / 0.01) / (usual + 1)
    assert plugin(belief, discount=0.99).sel(state="a") == pytest.approx(wanted)


def test_a_rare_trap_counts_against_the_action_that_leads_there():
    belief = dmfp.Belief.from_log(CASES / "rare_trap.csv")
    policies = {"gentle": {"ok": "gentle"}, "hard": {"ok": "hard"}}
    result = dmfp.compare(belief, policies, discount=0.99)
    assert result["plugin"].values == pytest.approx([168.07, -540.35], abs=0.005)
    assert_within_errors(result["mean"], result["plugin"], result["mean_se"])
    for discount in (0.99, 1):
        assert not dmfp.recommend(belief, discount=discount)["change"].sel(action="hard").any()


@given(SEEDS, OBJECTIVES, st.sampled_from([None, "logged"]))
@settings(max_examples=12)
def test_a_terminal_state_is_worth_nothing(seed, objective, policy):
    result = dmfp.posterior(random_log(seed), policy=policy, draws=20, **objective).sel(state=4)
    assert result["v_mean"] == result["v_sd"] == 0


def test_it_is_so_where_every_reward_is_positive():
    belief = dmfp.Belief.from_log(CASES / "positive_rewards.csv", dead_ends="terminal")
    for method in ("sampling", "plugin", "dmfp"):
        assert dmfp.posterior(belief, discount=1, method=method)["v_mean"].sel(state="end") == 0


def assert_one_answer(belief, **objective):
    policies = {"logged": "logged", "recommended": "recommended", "optimal": None}
    compared = dmfp.compare(belief, policies, draws=50, **objective)
    assert not compared["gain_mean"].any()
    first, *others = (
        dmfp.posterior(belief, policy=policy, draws=50, **objective)[["v_mean", "v_sd"]]
        for policy in policies.values()
    )
    for other in others:
        xr.testing.assert_equal(first, other)


@given(SEEDS, OBJECTIVES)
@settings(max_examples=10)
def test_one_action_has_one_answer(seed, objective):
    assert_one_answer(random_log(seed, actions=1), **objective)


def test_it_has_where_ends_are_rare():
    assert_one_answer(dmfp.Belief.from_log(CASES / "one_action.csv"), discount=0.9999)


@given(SEEDS, OBJECTIVES)
@settings(max_examples=12)
def test_the_optimum_is_never_below_a_policy(seed, objective):
    belief = random_log(seed, most=5)
    greedy = (
        dmfp.posterior(belief, method="plugin", **objective)["q_mean"].fillna(0).argmax("action")
    )
    policies = {"best": None, "logged": "logged", "greedy": greedy.values.tolist()}
    compared = dmfp.compare(belief, policies, draws=100, **objective)
    assert not compared["prob_beats"].sel(rival="best").any()
    best, fixed = (
        dmfp.posterior(belief, policy=policies[name], draws=300, **objective)
        for name in ("best", "greedy")
    )
    se = np.hypot(best["v_mean_se"], fixed["v_mean_se"])
    assert (best["v_mean"] >= fixed["v_mean"] - critical_z(50) * se).all()


def test_a_loop_that_pays_for_ever_is_named():
    ends = "a go 0 lost! 5, a go 4 won! 5, b go 0 lost! 3, b go 4 won! 3"
    belief = belief_from_log(log_of(f"a wait 1 b, b wait 0 a, {ends}"))
    with pytest.raises(dmfp.NeverEndsError, match="gains for ever from states 'a', 'b'"):
        dmfp.posterior(belief, discount=1)
    assert np.isfinite(dmfp.compare(belief, {"new": "recommended"}, discount=1)["mean"]).all()


@pytest.mark.parametrize(
    "loop",
    [
        "a wait 0 b, b wait 0 a",  # pays nothing, so any noise could make it pay
        "a wait -0.01 b, b wait -0.01 a",
        "a wait 1 b, a wait -1.1 a, b wait 0 a",  # pays in some draws
    ],
)
def test_a_loop_that_does_not_pay_leaves_every_draw_finite(loop):
    ends = ", a go 0 lost! 5, a go 4 won! 5, b go 0 lost! 3, b go 4 won! 3"
    result = dmfp.posterior(belief_from_log(log_of(loop + ends)), discount=1, draws=500)
    assert ((result["v_mean"] > 2) & (result["v_mean"] < 4)).all()


@given(SEEDS, OBJECTIVES, st.sampled_from(["logged", {0: 1, 2: 0}]))
@settings(max_examples=12)
def test_uncertainty_does_not_move_a_policys_mean(seed, objective, policy):
    belief = random_log(seed)
    result = dmfp.posterior(belief, policy=policy, draws=1000, **objective)
    assert_within_errors(
        result["v_mean"], plugin(belief, policy=policy, **objective), result["v_mean_se"]
    )


def test_nor_that_of_a_slow_chain_or_of_paths_seen_once():
    """Dirichlet draws would make each stay 20/19 too long, and the value 10 too high."""
    text = ", ".join(f"{s} x 1 {s} 180, {s} x 1 {s + 1}{'!' * (s == 19)} 20" for s in range(20))
    result = dmfp.compare(belief_from_log(log_of(text)), {"p": "logged"}, discount=1, draws=4000)
    assert_within_errors(result["mean"], 200, result["mean_se"])
    result = dmfp.posterior(dmfp.Belief.from_log(CASES / "chains.csv"), discount=1)
    result = result.sel(state=["0-00", "1-00", "2-00"])
    assert_within_errors(result["v_mean"], [10, 20, 30], result["v_mean_se"])


@pytest.mark.parametrize("wins", [3, 60, 1200])
@pytest.mark.parametrize("elsewhere", ["", ", a y 0 lost! 60", ", b x 0 lost! 30, b x 1 won! 30"])
def test_unbroken_wins_leave_a_doubt_of_order_one_over_n(wins, elsewhere):
    belief = belief_from_log(log_of(f"a x 1 won! {wins}{elsewhere}"))
    result = dmfp.compare(belief, {"p": {"a": "x"}}, discount=1, start="a").sel(policy="p")
    low, high = result["value_quantile"].sel(quantile=[0.05, 0.95])
    assert 1 - 2 / wins < low < 1 - 0.3 / wins
    assert low < result["mean"] < high <= 1


def test_one_lucky_row_is_not_surely_best():
    belief = dmfp.Belief.from_log(CASES / "one_lucky_row.csv")
    result = dmfp.compare(belief, {"new": {"late": "courier"}, "now": "logged"}, discount=1)
    assert result["prob_beats"].sel(policy="new", rival="now") < 0.95
    assert dmfp.posterior(belief, discount=1)["prob_optimal"].max() < 0.95


@pytest.mark.parametrize("horizon", [None, 3])
def test_a_pair_has_the_stated_variance(horizon):
    belief = belief_from_log(log_of("a x -9 u! 9, a x 9 u! 9, a x 9 v! 2, a y 1 u!"))
    rewards = np.array([-9] * 9 + [9] * 11 + [1])
    scatter = 20 * rewards[:20].var()
    spread = np.cov(rewards, aweights=[1] * 20 + [20], ddof=0)
    pooled = scatter / 19 + spread / (1 + 0.95**2)
    result = dmfp.posterior(belief, discount=1, horizon=horizon, policy="logged", draws=20_000)
    seen = result.sel(state="a", action="x")
    assert_within_errors(seen["q_var"], (scatter + pooled) / 20**2, seen["q_var_se"])


@pytest.mark.parametrize("horizon", [None, 4, 200])
def test_the_errors_are_those_of_solved_dirichlet_draws_when_rows_are_many(rng, horizon):
    """The other belief goes through the plain sampler, which solves each drawn MDP."""
    counts, rewards = rng.integers(200, 2000, (4, 2, 4)), rng.normal(size=(4, 2, 4))
    state, action, following = np.indices(counts.shape).reshape(3, -1)
    columns = (state, action, rewards.ravel(), following)
    logged = belief_from_log(Log(np.arange(4), np.arange(2), *columns, count=1.0 * counts.ravel()))
    policies = {"first": [0, 0, 1, 0], "second": [0, 1, 1, 0], "best": None}
    ours, drawn = (
        dmfp.compare(belief, policies, discount=0.95, horizon=horizon, start=0, draws=3000)
        for belief in (logged, dmfp.Belief.from_arrays(counts, rewards, 0.0))
    )
    for name in ("mean", "sd"):
        se = np.hypot(ours[f"{name}_se"], drawn[f"{name}_se"])
        assert_within_errors(ours[name], drawn[name], se)
    gain_sd = drawn["gain_sd"][0, 1]
    assert_within_errors(ours["gain_sd"][0, 1], gain_sd, gain_sd / np.sqrt(3000))


def test_the_entropy_bonus_is_within_the_possible():
    belief = belief_from_log(log_of("a x 1 a 5000, a y 1 a 5000"))
    value = dmfp.posterior(belief, discount=0.9, temperature=1, draws=5)["v_mean"].item()
    assert value == pytest.approx(10 * (1 + np.log(2)), abs=10 / 5000)


def test_pairs_seen_once_are_not_certain():
    belief = belief_from_log(log_of("a x 0 b, b x 1 c, c x 3 a"))
    assert (dmfp.posterior(belief, discount=0.5, draws=50)["v_sd"] > 0.1).all()


@pytest.mark.parametrize("policy", [None, "logged"])
@pytest.mark.parametrize(("discount", "horizon"), [(1, None), (1, 6), (0.9, None)])
def test_a_chance_of_winning_stays_a_probability(rng, policy, discount, horizon):
    belief = belief_from_log(grid_log(rng, rows=150))
    options = {"discount": discount, "horizon": horizon, "policy": policy}
    drawn = dmfp.posterior(belief, **options, draws=300, keep_draws=True)["q_draws"]
    assert drawn.std("draw").max() > 0.05
    assert -1e-12 <= drawn.min() < drawn.max() <= 1 + 1e-12

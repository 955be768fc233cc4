"""What a log's belief takes from its rows."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from small_logs import grid_log, log_of
from statistics_checks import assert_within_errors

import dmfp
from dmfp.logs.belief import belief_from_log
from dmfp.logs.log import Log
from dmfp.logs.trajectories import simulated_logs
from dmfp.models.environments import river_swim


def plugin(belief, discount, **options):
    values = dmfp.posterior(belief, discount=discount, method="plugin", **options)["v_mean"]
    return values.to_series().to_dict()


def test_the_end_of_a_recording_is_not_terminal():
    assert plugin(belief_from_log(log_of("a x 1 a 10")), 0.9) == {"a": pytest.approx(10)}


def test_a_recording_cut_off_in_a_rare_state_is_no_trap_but_a_long_stay_is():
    episodes = "a x 1 a 100, a x 1 end! 100, a x 1 b, b x 1 b"
    assert plugin(belief_from_log(log_of(episodes)), 1) == pytest.approx({"a": 2.01, "b": 2}, 1e-3)
    with pytest.raises(dmfp.NeverEndsError, match="'b'"):
        plugin(belief_from_log(log_of(episodes + " 50")), 1)


def test_the_optimum_ends_and_a_policy_that_does_not_is_an_error():
    belief = belief_from_log(log_of("a loop -1 a 5, a try -1 a 500, a try -1 end! 500"))
    assert plugin(belief, 1) == {"a": pytest.approx(-2)}
    sampled = dmfp.posterior(belief, discount=1, draws=500)
    assert_within_errors(sampled["v_mean"], -2, sampled["v_mean_se"])
    with pytest.raises(dmfp.NeverEndsError, match=r"policy 'idle'.* never ends from state 'a'"):
        dmfp.compare(belief, {"idle": [[1, 0]]}, discount=1)


@given(st.integers(0, 10_000), st.booleans())
def test_complete_episodes_are_worth_their_mean_return(seed, numbered):
    log = grid_log(np.random.default_rng(seed), rows=200, reward_noise=1.0)
    log = replace(log, count=1.0 * (np.arange(200) <= np.flatnonzero(log.done)[-1]))
    belief = belief_from_log(log if numbered else replace(log, episode=None))
    value = dmfp.compare(belief, {"logged": "logged"}, discount=1, draws=2)["plugin"].item()
    assert value == pytest.approx(log.reward @ log.count / log.done.sum(), abs=1e-8)


@given(st.integers(0, 10_000))
def test_counts_equal_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    log = grid_log(rng, rows=120, reward_noise=1.0, episode_rows=5)
    count = rng.integers(4, size=120)
    columns = ("state", "action", "reward", "next_state", "done", "episode")
    repeated = replace(log, **{name: getattr(log, name).repeat(count) for name in columns})
    first, second = (
        dmfp.compare(belief_from_log(each), {"logged": "logged"}, discount=0.9, draws=20)
        for each in (replace(log, count=1.0 * count), repeated)
    )
    xr.testing.assert_allclose(first, second, atol=1e-6)


CUT_OFF = "a x 1 a, a x 3 b, a y 9 b, b x 0 c, c x 0 d"


def test_dead_ends_need_a_decision_without_a_done_column():
    with pytest.raises(dmfp.InputError, match=r"state 'd'.*dead_ends"):
        belief_from_log(log_of(CUT_OFF, done=False))
    belief = belief_from_log(log_of(CUT_OFF, done=False), dead_ends="terminal")
    assert plugin(belief, 0.5) == pytest.approx({"a": 9, "b": 0, "c": 0, "d": 0})


def test_cut_off_rows_cascade_and_inform_only_the_reward():
    belief = belief_from_log(log_of(CUT_OFF))
    assert plugin(belief, 0.5) == {"a": pytest.approx(4)}
    assert belief.evidence.visits.tolist() == [[2, 0]]
    facts = belief.evidence.assumptions
    names = ("dead_ends", "states_dropped", "pairs_dropped", "cut_off_transitions")
    assert [facts[name] for name in names] == [1, 2, 3, 4]


def test_a_long_cascade_takes_one_pass_and_little_memory():
    states = np.arange(200_000)
    log = Log(np.arange(200_001), np.arange(1), states, 0 * states, 1.0 * states, states + 1)
    tracemalloc.start()
    with pytest.raises(dmfp.InputError, match="nothing is left"):
        belief_from_log(log, dead_ends="unknown")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * len(states)


def test_too_many_pairs_are_refused():
    rows = np.arange(3000)
    with pytest.raises(dmfp.InputError, match="limit is 5,000,000 pairs"):
        belief_from_log(Log(rows, rows, rows, rows, 1.0 * rows, rows))


@pytest.mark.parametrize(
    ("text", "episode", "counts", "rule"),
    [
        ("b x 0 a, a x 0 b, a x 0 b", [0, 0, 1], [1, 1], "episodes"),
        ("a x 0 a 3, a x 0 b 2, b x 0 end! 2", None, [2, 0], "episodes"),
        ("a x 0 b 4, b x 1 b 9", None, [4, 0], "states never entered"),
        ("a x 0 b 4, b x 1 b 5, b x 0 a 3", None, [4, 8], "state frequencies"),
    ],
)
def test_start_rules(text, episode, counts, rule):
    evidence = belief_from_log(log_of(text, episode=episode)).evidence
    assert (evidence.start_counts.tolist(), evidence.assumptions["start_rule"]) == (counts, rule)


@pytest.mark.parametrize(("prior", "alpha"), [("weak", 0.5), ("flat", 1), (0.2, 0.2)])
def test_a_prior_adds_to_every_next_state(prior, alpha):
    belief = belief_from_log(log_of("a x 1 a 3, b x 0 a"), prior=prior)
    stay = (3 + alpha) / (3 + 2 * alpha)
    assert belief.mean_mdp.transitions.probabilities()[0, 0, 0] == pytest.approx([stay, 1 - stay])
    assert belief.mean_mdp.rewards.ravel() == pytest.approx([1, 0])


@pytest.mark.parametrize("options", [{"prior": "strong"}, {"prior": -1}, {"dead_ends": "drop"}])
def test_bad_options_are_named(options):
    with pytest.raises(dmfp.InputError, match=next(iter(options))):
        belief_from_log(log_of("a x 1 a"), **options)


def test_simulated_logs_follow_their_model(rng):
    mdp, policy = river_swim(4), np.tile([0.3, 0.7], (4, 1))
    (log,) = simulated_logs(mdp, policy, rng, rows=20_000, episode_rows=30)
    seen = np.zeros((4, 2, 4))
    np.add.at(seen, (log.state, log.action, log.next_state), 1)
    chance = policy[..., None] * mdp.transitions.probabilities()[0]
    visits = seen.sum(axis=(1, 2), keepdims=True)
    assert_within_errors(seen / visits, chance, np.sqrt(chance * (1 - chance) / visits))
    assert np.array_equal(log.episode, np.arange(20_000) // 30)
    assert np.array_equal(log.state[1:], log.next_state[:-1] * (np.diff(log.episode) == 0))


def test_a_log_that_only_stays_and_pays_nothing_is_worth_nothing():
    belief = belief_from_log(log_of("a x 0 a, a y 0 a", done=False))
    assert dmfp.posterior(belief, discount=0.9, draws=2).v_mean.item() == 0

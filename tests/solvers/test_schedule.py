"""Finite horizons: a rule for each step, terminal values, and horizons too long to store."""

import pickle
import tracemalloc

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from mdptoolbox.mdp import FiniteHorizon
from numpy.testing import assert_allclose, assert_array_equal
from quantecon.markov import DiscreteDP, backward_induction
from random_models import random_arrays, seeds
from statistics_checks import assert_within_errors

import dmfp
from dmfp import MDP, Belief, solve
from dmfp.api import step_policy
from dmfp.models.environments import garnet, grid
from dmfp.solvers import schedule

TRANSITIONS = np.array([[[1, 0], [0, 1]], [[1, 0], [1, 0]]])
REWARDS = [[1, 0], [3, 3]]
SHUTTLE = MDP.from_arrays(TRANSITIONS, REWARDS, actions=["stay", "move"])


def test_a_horizons_policy_earns_its_value_and_its_first_rule_does_not():
    best = solve(SHUTTLE, discount=1, horizon=3)
    assert best.policy.dims == ("step", "state", "action")
    assert_allclose(best.v, [4, 6])
    assert_allclose(solve(SHUTTLE, discount=1, horizon=3, policy=best.policy).v, [4, 6])
    assert_allclose(solve(SHUTTLE, discount=1, horizon=3, policy=best.policy.sel(step=0)).v, [3, 5])


def test_every_form_of_a_policy_by_step_has_the_same_value():
    policy = solve(SHUTTLE, discount=1, horizon=3).policy
    forms = [
        policy.values,
        policy.values.tolist(),
        policy.values.argmax(axis=-1),
        policy.idxmax("action"),
        policy.transpose("action", "step", "state").isel(step=[2, 0, 1], state=[1, 0]),
        [{0: action, 1: "stay"} for action in ("stay", "move", "stay")],
    ]
    for form in forms:
        found = solve(SHUTTLE, discount=1, horizon=3, policy=form)
        assert_allclose(found.v, [4, 6])
        xr.testing.assert_equal(found.policy, policy)


@settings(max_examples=20)
@given(seeds, st.integers(1, 80), st.sampled_from([0.5, 1]), st.sampled_from([0.05, 1]))
@pytest.mark.filterwarnings("ignore:infinite horizon")
def test_rules_and_terminal_values_agree_with_quantecon_and_pymdptoolbox(
    seed, horizon, discount, density
):
    rng = np.random.default_rng(seed)
    transitions, rewards, available = random_arrays(rng, 9, 3, density)
    transitions[0], rewards[0] = np.eye(9)[0], 0  # absorbing, and still paid at the horizon
    final, barred = 5 * rng.normal(size=9), np.where(available, rewards, -np.inf)
    asked = {"discount": discount, "horizon": horizon, "terminal_value": final}
    mdp = MDP.from_arrays(transitions, rewards, available=available)
    found = solve(mdp, **asked)
    values, actions = backward_induction(DiscreteDP(barred, transitions, discount), horizon, final)
    assert_allclose(found.v, values[0], atol=1e-10)
    assert_array_equal(found.policy.argmax("action")[:, 1:], actions[:, 1:])
    assert_allclose(solve(mdp, policy=found.policy, **asked).v, values[0], atol=1e-10)
    toolbox = FiniteHorizon(transitions.swapaxes(0, 1), barred, discount, horizon, h=final)
    toolbox.run()
    assert_allclose(found.v, toolbox.V[:, 0], atol=1e-10)


def test_forms_of_a_terminal_value():
    for final in ([0, 10], {1: 10}, xr.DataArray([10, 0], {"state": [1, 0]})):
        assert_allclose(solve(SHUTTLE, discount=0.5, horizon=1, terminal_value=final).v, [5, 3])
    assert_allclose(solve(SHUTTLE, discount=0.5, horizon=0, terminal_value=7).v, [7, 7])


@pytest.mark.parametrize("temperature", [0, 0.3])
def test_rules_worked_out_on_demand_are_those_held_whole(temperature, monkeypatch, tmp_path):
    mdp, asked = grid(4), {"discount": 0.97, "horizon": 50, "temperature": temperature}
    held = solve(mdp, **asked)
    monkeypatch.setattr(schedule, "SEGMENT_STEPS", 7)
    monkeypatch.setattr(step_policy, "MAX_HELD_ENTRIES", 0)
    for pick in ({"step": -1}, {"step": [40, 3, 3], "action": [2, 0]}, {"state": 5}, {}):
        xr.testing.assert_equal(solve(mdp, **asked).policy.isel(pick), held.policy.isel(pick))
    lazy = solve(mdp, **asked)
    assert_allclose(solve(mdp, policy=lazy.policy, **asked).v, held.v, atol=1e-12)
    for change in (
        lambda policy: policy.isel(step=slice(None, None, -1)).drop_vars("step"),
        lambda policy: policy.assign_coords(action=["down", "left", "up", "right"]),
    ):
        changed = [solve(mdp, policy=change(each.policy), **asked).v for each in (lazy, held)]
        assert_allclose(*changed, atol=1e-12)
        assert changed[0][0] < held.v[0] - 0.01
    xr.testing.assert_identical(pickle.loads(pickle.dumps(lazy)), held)
    solve(mdp, **asked).to_netcdf(tmp_path / "best.nc", engine="h5netcdf")
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "best.nc", engine="h5netcdf"), held)


@pytest.mark.parametrize("horizon", [10**6, 10**9])
def test_a_very_long_horizon_fits_in_memory_and_is_accepted_back(horizon, rng):
    mdp = garnet(200, 4, 5, rng)
    tracemalloc.start()
    best = solve(mdp, discount=1, horizon=horizon)
    earned = solve(mdp, discount=1, horizon=horizon, policy=best.policy)
    last = best.policy.sel(step=horizon - 1).values
    repr(best)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    assert best.policy.shape == (horizon, 200, 4)
    assert_allclose(earned.v, best.v, rtol=1e-12)
    assert_array_equal(last.argmax(axis=-1), mdp.rewards.argmax(axis=-1))


def test_occupancy_follows_the_rule_of_each_step():
    policy = solve(SHUTTLE, discount=1, horizon=3).policy
    found = dmfp.occupancy(SHUTTLE, policy, discount=1, horizon=3, start=0, steps=3)
    assert_allclose(found.distribution, [[1, 0], [1, 0], [0, 1], [1, 0]])
    assert_allclose(found.occupancy, [2, 1])


def test_posterior_and_compare_follow_the_rule_of_each_step():
    belief = Belief.from_arrays(TRANSITIONS, REWARDS, 0.1, actions=["stay", "move"])
    policy, asked = solve(SHUTTLE, discount=1, horizon=3).policy, {"discount": 1, "horizon": 3}
    sampled = dmfp.posterior(belief, policy=policy, **asked)
    assert_within_errors(sampled.v_mean, [4, 6], sampled.v_mean_se)
    # From state 0 it takes three different pairs, once each.
    assert_within_errors(sampled.v_var[0], 3 * 0.1**2, sampled.v_var_se[0])
    for method in ("plugin", "dmfp"):
        assert_allclose(
            dmfp.posterior(belief, policy=policy, method=method, **asked).v_mean, [4, 6]
        )
    compared = dmfp.compare(belief, {"all": policy, "first": policy[0]}, start=0, **asked)
    assert_within_errors(compared["mean"], [4, 3], compared.mean_se)


def test_a_logs_belief_takes_a_policy_by_step(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text(
        "state,action,reward,next_state,count\n"
        "a,stay,1,a,900\na,move,0,b,900\nb,stay,3,a,900\nb,move,3,a,900\n"
    )
    belief, asked = Belief.from_log(log), {"discount": 1, "horizon": 3}
    policy = solve(belief.mean_mdp, **asked).policy
    assert_allclose(dmfp.posterior(belief, policy=policy, draws=50, **asked).v_mean, [4, 6], 1e-3)
    compared = dmfp.compare(belief, {"best": policy}, start="a", draws=50, **asked)
    assert_allclose(compared["mean"], [4], 1e-3)


def test_no_steps_have_no_rules():
    policy = solve(SHUTTLE, discount=1, horizon=0).policy
    assert policy.shape == (0, 2, 2)
    assert_allclose(solve(SHUTTLE, discount=1, horizon=0, policy=policy).v, 0)


def test_steps_that_do_not_fit_are_refused():
    policy = solve(SHUTTLE, discount=1, horizon=3).policy
    for horizon in (None, 2, 4):
        with pytest.raises(dmfp.InputError, match=r"horizon=3, or policy.sel\(step=0\)"):
            solve(SHUTTLE, discount=0.9, horizon=horizon, policy=policy)
    with pytest.raises(dmfp.InputError, match="consecutive"):
        solve(SHUTTLE, discount=1, horizon=3, policy=policy.assign_coords(step=[0, 1, 5]))
    with pytest.raises(dmfp.InputError, match="states 0, 1 at step 1"):
        solve(SHUTTLE, discount=1, horizon=3, policy=policy.where(policy.step != 1, 0.2))
    with pytest.raises(dmfp.InputError, match="only 3 steps"):
        dmfp.occupancy(SHUTTLE, policy, discount=1, horizon=3, steps=4)
    with pytest.raises(dmfp.InputError, match="needs a horizon"):
        solve(SHUTTLE, discount=0.9, terminal_value=[1, 2])

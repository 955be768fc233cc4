from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statistics_checks import critical_z

import dmfp
from dmfp.models.environments import garnet, grid
from dmfp.models.learned import isotropic_belief, learned_belief
from dmfp.sampling.values import value_experiment
from dmfp.solvers.objective import Objective
from dmfp.studies.shared.accuracy import Reference
from dmfp.theory.cavity import cavity


def sparse_belief(rng, states=300, actions=4, branching=5, visits=20, **learning):
    return learned_belief(garnet(states, actions, branching, rng), visits, rng, **learning)


def redirected(belief, share, target, rng):
    """That `share` of the outcomes lead to `target(state)` instead."""
    counts = belief.counts
    moved = rng.random(len(counts)) < share
    next_state = np.where(moved, target(counts.pair // counts.shape[1]), counts.next_state)
    return replace(belief, counts=replace(counts, next_state=next_state))


def meets(reference, method="cavity", mean_target=0.05, sd_target=0.03):
    """Sampling noise adds at most its own size to an RMS error."""
    errors, noise = reference.errors(reference.estimate(method)), reference.noise()
    slack = critical_z(1)
    return bool(
        errors.mean_error <= mean_target + slack * noise.mean_error_floor
        and errors.sd_error <= sd_target + slack * noise.sd_error_floor
    )


def test_the_garnet_target_which_dmfp_misses(rng):
    reference = Reference(sparse_belief(rng, 1000), 0.95, 2000, 0)
    assert meets(reference)
    assert not meets(reference, "dmfp")


def test_five_visits(rng):
    reference = Reference(sparse_belief(rng, 1000, visits=5), 0.9, 1500, 0)
    assert meets(reference, mean_target=0.1, sd_target=0.05)


@pytest.mark.parametrize(
    "asked",
    [
        {"discount": 1.0, "horizon": 12},
        {"discount": 0.9, "temperature": 0.2},
        {"discount": 0.9, "temperature": 0.1, "horizon": 4},
        {"discount": 0.99, "policy": np.full((300, 4), 0.25), "temperature": 0.3},
    ],
    ids=["horizon", "temperature", "both", "policy"],
)
def test_other_questions(asked, rng):
    assert meets(Reference(sparse_belief(rng), draws=2000, seed=0, **asked))


@pytest.mark.parametrize("horizon", [None, 6])
@pytest.mark.parametrize("policy", [None, np.full((300, 2), 0.5)], ids=["optimal", "policy"])
def test_self_loops_and_endings(policy, horizon, rng):
    belief = redirected(sparse_belief(rng, actions=2, branching=8), 0.2, lambda own: own, rng)
    belief = redirected(belief, 0.3, lambda own: 300, rng)
    assert meets(Reference(belief, 0.95, 2000, 0, policy, horizon), sd_target=0.05)


def test_actions_that_share_their_successors(rng):
    belief = sparse_belief(rng, visits=1000, reward_noise=7)
    counts, successors = belief.counts, rng.integers(300, size=(300, 5))
    shared = successors[counts.pair // 4, np.arange(len(counts)) - counts.offsets[counts.pair]]
    assert meets(
        Reference(replace(belief, counts=replace(counts, next_state=shared)), 0.9, 2000, 0)
    )


def test_a_prior(rng):
    assert meets(Reference(sparse_belief(rng, 150, 2, prior=0.03), 0.95, 2000, 0))


@pytest.mark.parametrize("law", [None, stats.expon()], ids=["normal", "exponential"])
def test_the_papers_belief(law, rng):
    assert meets(Reference(isotropic_belief(40, 3, rng, reward_law=law), 0.9, 5000, 0))


def test_an_estimated_policy_at_a_temperature(rng):
    belief, seen = sparse_belief(rng, actions=3), rng.integers(1, 6, (300, 3)) * 1.0
    policy = seen / seen.sum(axis=-1, keepdims=True)
    objective = Objective(0.9, policy=policy, temperature=0.2, policy_counts=seen)
    sampled, moments = (
        value_experiment(belief, objective, 2000, 0).run()["v"],
        cavity(belief, objective),
    )
    gap, ratio = moments.v_mean - sampled.mean, np.sqrt(moments.v_var / sampled.variance)
    assert np.sqrt(np.mean(gap**2 / sampled.variance)) < 0.05 + critical_z(1) / np.sqrt(2000)
    assert np.sqrt(np.mean((ratio - 1) ** 2)) < 0.03 + critical_z(1) / np.sqrt(4000)


@pytest.mark.filterwarnings("ignore::dmfp.DataWarning")
@pytest.mark.parametrize("policy", [None, "logged"])
def test_a_log(policy, rng):
    seen = sparse_belief(rng, actions=2).counts
    rows = np.repeat(np.arange(len(seen)), seen.weight.astype(int))
    state, action = np.divmod(seen.pair[rows], 2)
    reward = rng.random(600)[seen.pair[rows]] + rng.normal(size=len(rows))
    log = {"state": state, "action": action, "reward": reward, "next_state": seen.next_state[rows]}
    assert meets(Reference(dmfp.Belief.from_log(pd.DataFrame(log)), 0.9, 2000, 0, policy))


def test_iterates_are_the_horizons_and_reach_the_fixed_point(rng):
    belief = sparse_belief(rng)
    path = dmfp.iterates(belief, discount=0.7, iterations=25, method="cavity")
    for step, horizon, slack in (3, 3, 1e-9), (25, None, 0.003):
        result = dmfp.posterior(belief, discount=0.7, horizon=horizon, method="cavity")
        for name in path:
            np.testing.assert_allclose(path[name].sel(iteration=step), result[name], atol=slack)


def test_a_policy_by_step_follows_its_rules(rng):
    belief = sparse_belief(rng, 100)
    policy = dmfp.solve(belief.mean_mdp, discount=1, horizon=5)
    result = dmfp.posterior(belief, discount=1, horizon=5, policy=policy.policy, method="cavity")
    # Only self-loops move a fixed policy's mean from the plug-in's.
    assert abs(result.v_mean - policy.v).median() < 0.01 * result.v_sd.min()


@pytest.mark.parametrize("temperature", [0.0, 0.3])
@pytest.mark.parametrize("horizon", [None, 0, 7, 10**9])
def test_without_uncertainty_it_solves_the_mdp(horizon, temperature, rng):
    moves, rewards = np.eye(7)[rng.integers(7, size=(7, 3))], rng.integers(3, size=(7, 3))
    asked = {"discount": 0.9, "horizon": horizon, "temperature": temperature}
    result = dmfp.posterior(dmfp.Belief.from_arrays(moves, rewards, 0), method="cavity", **asked)
    known = dmfp.solve(dmfp.MDP.from_arrays(moves, rewards), **asked)
    np.testing.assert_allclose(result.q_mean, known.q, atol=1e-6)
    np.testing.assert_allclose(result.q_sd, 0, atol=1e-6)


def test_an_action_that_stays_is_as_in_the_closure():
    alpha = np.array([[[1, 0], [0, 1]], [[0, 1], [0, 1]]])
    belief = dmfp.Belief.from_arrays(alpha, [[0.01, 2], [0, 0]], [[0.1, 1], [0, 0]])
    result, exact = (dmfp.posterior(belief, discount=0.99, method=m) for m in ("cavity", "closure"))
    for name in exact:
        np.testing.assert_allclose(result[name], exact[name], rtol=0.01, atol=1e-9)


@settings(max_examples=10)
@given(st.integers(0, 2**32), st.sampled_from([None, 3]))
def test_units_and_labels_do_not_matter(seed, horizon):
    rng = np.random.default_rng(seed)
    alpha = rng.poisson(0.1, (100, 3, 100)) * 10.0 + np.eye(100)[rng.integers(100, size=(100, 3))]
    mean, sd = rng.random((100, 3)), 0.1 + 0.2 * rng.random((100, 3))
    available = (rng.random((100, 3)) < 0.7) | (np.arange(3) == 0)
    scale, order = 10 ** rng.uniform(-8, 8), rng.permutation(100)
    pairs = np.ix_(order, rng.permutation(3))
    beliefs = (
        dmfp.Belief.from_arrays(alpha, mean, sd, available=available),
        dmfp.Belief.from_arrays(
            alpha[pairs][..., order],
            scale * mean[pairs],
            scale * sd[pairs],
            available=available[pairs],
        ),
    )
    first, second = (
        dmfp.posterior(each, discount=0.8, horizon=horizon, method="cavity") for each in beliefs
    )
    for name in ("q_mean", "q_sd"):
        np.testing.assert_allclose(second[name] / scale, first[name].values[pairs], atol=3e-3)
    assert (np.isfinite(first.q_sd) == available).all()


def test_blocks_and_threads_do_not_matter(rng, monkeypatch):
    belief = redirected(sparse_belief(rng, prior=0.001), 0.05, lambda own: own, rng)
    whole = dmfp.posterior(belief, discount=0.9, method="cavity", threads=1)
    monkeypatch.setattr("dmfp.theory.cavity.network.BLOCK_ENTRIES", 1000)
    split = dmfp.posterior(belief, discount=0.9, method="cavity", threads=2)
    for name in whole:
        np.testing.assert_allclose(split[name], whole[name], rtol=1e-8)


def far_off(rng, cause):
    """A belief and a discount that the named refusal is for."""
    if cause == "successors are not independent":
        return learned_belief(grid(10), 1000, rng), 0.95
    if cause == "length of a stay":
        belief = sparse_belief(rng, actions=1, visits=4, reward_noise=0)
        return redirected(belief, 0.5, lambda own: own, rng), 0.95
    if cause == "switch actions together":
        return sparse_belief(rng, 200, branching=2, visits=5), 0.95
    belief = sparse_belief(rng, branching=5, visits=3, reward_noise=0.1)
    return redirected(belief, 0.3, lambda own: 300, rng), 0.95


@pytest.mark.parametrize(
    "cause",
    [
        "successors are not independent",
        "length of a stay",
        "switch actions together",
        "best outcome",
    ],
)
def test_each_refusal_stops_an_answer_that_is_far_off(cause, rng, monkeypatch):
    reference = Reference(*far_off(rng, cause), 400, 0)
    with pytest.raises(dmfp.ConvergenceError, match=f'{cause}.*use method="sampling"'):
        reference.estimate("cavity")
    monkeypatch.setattr("dmfp.theory.cavity.limits.require_within", lambda *_: None)
    assert not meets(reference)


def test_a_grid_is_refused_over_a_horizon_but_not_for_one_step(rng):
    belief = learned_belief(grid(10), 100, rng)
    assert dmfp.iterates(belief, discount=1, iterations=1, method="cavity").v_var.max() > 0
    with pytest.raises(dmfp.ConvergenceError, match="successors are not independent"):
        dmfp.posterior(belief, discount=1, horizon=20, method="cavity")

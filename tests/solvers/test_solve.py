"""Known MDPs: literal answers, QuantEcon's answers, and properties."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from quantecon.markov import DiscreteDP, backward_induction
from random_models import plain_iterate, random_arrays, random_policy, seeds
from scipy import sparse
from scipy.optimize import linprog

import dmfp
from dmfp import MDP, solve
from dmfp.models.environments import garnet, grid, replacement_chain, river_swim

CHAIN = [[[0.5, 0.5]], [[0.25, 0.75]]]
TIES = [[[0, 1, 0], [0, 0, 1]], [[0.6, 0.4, 0]] * 2, [[0.6, 0, 0.4]] * 2]
FOREST = [[[0.1, 0.9, 0], [1, 0, 0]], [[0.1, 0, 0.9], [1, 0, 0]], [[0.1, 0, 0.9], [1, 0, 0]]]


@pytest.mark.parametrize(
    ("transitions", "rewards", "discount", "values"),
    [
        (CHAIN, [[1], [0]], 0.99, [34.21927, 32.89037]),
        (CHAIN, [[2], [2]], 0.9, [20, 20]),
        (np.full((2, 1, 2), 0.5), [[1], [0]], 0.9, [5.5, 4.5]),
        ([[[1]]], [[1]], 0.999, [1000]),
        (TIES, [[0, 0], [3, 3], [3, 3]], 0.9, [17.532468, 19.480519, 19.480519]),
        (np.full((3, 1, 3), np.float32(1 / 3)), np.ones((3, 1)), 0.9999, [10000] * 3),
        (FOREST, [[0, 0], [0, 1], [4, 2]], 0.9, [26.244, 29.484, 33.484]),
        (CHAIN, [[0], [0]], 0.9, [0, 0]),
        (CHAIN, [[1], [0]], 0, [1, 0]),
    ],
)
def test_literal_values(transitions, rewards, discount, values):
    result = solve(MDP.from_arrays(transitions, rewards), discount=discount)
    assert_allclose(result.v, values, rtol=0, atol=5e-6)


def test_an_unavailable_action_is_nan_and_its_entries_are_ignored():
    mdp = MDP.from_arrays([[[1], [np.nan]]], [[-1, np.inf]], available=[[True, False]])
    result = solve(mdp, discount=0.9)
    assert_allclose(result.q, [[-10, np.nan]])
    assert_allclose(result.v, [-10])


@given(
    seeds,
    st.integers(1, 70),
    st.integers(1, 5),
    st.sampled_from([0.5, 0.95, 0.9999]),
    st.sampled_from([0.02, 1]),
)
def test_agrees_with_quantecon(seed, states, actions, discount, density):
    transitions, rewards, available = random_arrays(
        np.random.default_rng(seed), states, actions, density
    )
    mdp = MDP.from_arrays(transitions, rewards, available=available)
    peer = DiscreteDP(np.where(available, rewards, -np.inf), transitions, discount)
    result, expected = solve(mdp, discount=discount), peer.solve("policy_iteration").v
    size = np.abs(expected).max()
    assert result.error_bound < 1e-9 * size
    assert_allclose(result.v, expected, rtol=0, atol=result.error_bound + 1e-11 * size)
    assert_allclose(
        solve(mdp, discount=discount, policy=result.policy).v, expected, atol=1e-8 * size
    )
    assert_allclose(
        solve(mdp, discount=discount, horizon=60).v, backward_induction(peer, 60)[0][0], atol=1e-9
    )


@pytest.mark.parametrize("discount", [0.9, 0.9999])
@pytest.mark.parametrize(
    "mdp",
    [
        garnet(600, 4, 3, np.random.default_rng(0)),
        garnet(600, 2, 1, np.random.default_rng(0)),
        grid(25),
        river_swim(150),
        replacement_chain(700),
    ],
    ids=["garnet", "deterministic", "grid", "river", "replacement"],
)
def test_large_structured_models_agree_with_quantecon(mdp, discount):
    peer = DiscreteDP(mdp.rewards, mdp.transitions.probabilities()[0], discount)
    result = solve(mdp, discount=discount)
    # Start the peer from our answer: policy iteration leaves it only if it is not optimal.
    expected = peer.solve("policy_iteration", v_init=result.v.values, max_iter=3).v
    assert_allclose(result.v, expected, rtol=0, atol=1e-9 * np.abs(expected).max())


@given(seeds, st.sampled_from([1e-1, 1e-3]), st.sampled_from([0.05, 1]))
def test_a_loose_tolerance_is_still_certified(seed, tolerance, density):
    transitions, rewards, _ = random_arrays(np.random.default_rng(seed), 60, 3, density)
    mdp = MDP.from_arrays(transitions, rewards)
    rough = solve(mdp, discount=0.97, tolerance=tolerance)
    exact = plain_iterate(transitions, rewards, 0.97, 1200)
    assert rough.error_bound <= tolerance
    assert np.abs(rough.q - exact).max() <= rough.error_bound + 1e-12


def test_an_unreachable_tolerance_says_what_was_reached():
    with pytest.raises(dmfp.ConvergenceError, match=r"only to within .* 1e-20 was wanted"):
        solve(MDP.from_arrays(CHAIN, [[1], [0]]), discount=0.99, tolerance=1e-20)


@given(seeds, st.sampled_from([0.05, 1]))
def test_a_policy_solves_its_linear_equation_and_never_beats_the_optimum(seed, density):
    rng = np.random.default_rng(seed)
    transitions, _, available = random_arrays(rng, 30, 3, density)
    rewards, policy = rng.normal(size=transitions.shape), random_policy(rng, available)
    mdp = MDP.from_arrays(transitions, rewards, available=available)
    flow = np.einsum("sa,sat->st", policy, transitions)
    paid = np.einsum("sa,sat,sat->s", policy, transitions, rewards)
    values = solve(mdp, discount=0.99, policy=policy).v
    assert_allclose(values, np.linalg.solve(np.eye(30) - 0.99 * flow, paid), atol=1e-8)
    assert (values <= solve(mdp, discount=0.99).v + 1e-8).all()


@given(seeds, st.sampled_from([1e-30, 1.0, 1e30]))
def test_values_follow_the_unit_and_origin_of_rewards(seed, unit):
    transitions, rewards, _ = random_arrays(np.random.default_rng(seed), 8, 2, 0.3)
    plain = solve(MDP.from_arrays(transitions, rewards), discount=0.9).q
    moved = solve(MDP.from_arrays(transitions, unit * (rewards + 5)), discount=0.9).q
    assert_allclose(moved / unit, plain + 50, rtol=1e-9)


def test_sparse_matrices_give_the_same_model(rng):
    transitions, rewards, available = random_arrays(rng, 40, 3, 0.05)
    matrix = sparse.csr_array(transitions.reshape(120, 40))
    results = [
        solve(MDP.from_arrays(given, rewards, available=available), discount=0.9)
        for given in (transitions, matrix)
    ]
    xr.testing.assert_allclose(*results)


def test_horizons():
    mdp = MDP.from_arrays(CHAIN, [[1], [0]])
    assert_allclose(solve(mdp, discount=1, horizon=0).v, [0, 0])
    assert_allclose(solve(mdp, discount=1, horizon=2).v, [1.5, 0.25])
    assert_allclose(solve(mdp, discount=1, horizon=10**9).v, [1e9 / 3] * 2, rtol=1e-8)


@given(seeds, st.integers(2, 40), st.sampled_from([0.05, 1]))
def test_undiscounted_costs_agree_with_a_linear_program(seed, states, density):
    rng = np.random.default_rng(seed)
    transitions, rewards, _ = random_arrays(rng, states, 3, density)
    rewards = -np.abs(rewards)
    transitions[:, 0] = (transitions[:, 0] + np.eye(states, k=-1)) / 2  # a way down to state 0
    transitions[0], rewards[0] = np.eye(states)[0], 0
    mdp = MDP.from_arrays(transitions, rewards)
    result = solve(mdp, discount=1)
    slack = (transitions - np.eye(states)[:, None])[1:, :, 1:].reshape(-1, states - 1)
    program = linprog(np.ones(states - 1), slack, -rewards[1:].ravel(), bounds=(None, None))
    assert_allclose(result.v, [0, *program.x], rtol=1e-6)
    assert_allclose(solve(mdp, discount=1, policy=result.policy).v, result.v, rtol=1e-9)


def loop_or_leave(loop_reward):
    return MDP.from_arrays([[[1, 0], [0.5, 0.5]], [[0, 1]] * 2], [[loop_reward, -1], [0, 0]])


@pytest.mark.parametrize("loop_reward", [-1, 0])
def test_the_undiscounted_optimum_is_over_policies_that_end(loop_reward):
    result = solve(loop_or_leave(loop_reward), discount=1)
    assert_allclose(result.v, [-2, 0])
    assert_allclose(result.policy[0], [0, 1])


def test_what_never_ends_is_an_error_that_says_so():
    with pytest.raises(dmfp.NeverEndsError, match="the policy never ends from state 0"):
        solve(loop_or_leave(-1), discount=1, policy=[[1, 0], [1, 0]])
    with pytest.raises(dmfp.NeverEndsError, match="the optimum is infinite"):
        solve(loop_or_leave(1e-3), discount=1)
    with pytest.raises(dmfp.NeverEndsError, match="never ends"):
        solve(MDP.from_arrays(CHAIN, [[1], [0]]), discount=1)


@pytest.mark.parametrize(("side", "slip"), [(7, 0.2), (9, 0.2), (12, 0.1)])
def test_ties_between_sure_wins_leave_a_policy_that_wins(side, slip):
    result = solve(grid(side, slip), discount=1)
    assert_allclose(solve(grid(side, slip), discount=1, policy=result.policy).v[0], 1, rtol=1e-9)


def test_a_labelled_policy_is_matched_by_label():
    mdp = MDP.from_arrays(
        FOREST, [[0, 0], [0, 1], [4, 2]], states=["a", "b", "c"], actions=["wait", "cut"]
    )
    best = solve(mdp, discount=0.9)
    shuffled = best.policy.isel(state=[2, 0, 1], action=[1, 0]).T
    for policy in (shuffled, shuffled.T.to_pandas()):
        assert_allclose(solve(mdp, discount=0.9, policy=policy).v, best.v)
    with pytest.raises(dmfp.InputError, match="unknown or repeated action, 'burn'"):
        solve(mdp, discount=0.9, policy=shuffled.assign_coords(action=["burn", "wait"]))


def test_an_optimum_of_exactly_zero():
    counts = np.array([[[20, 20, 5], [0, 20, 5]], [[20, 20, 45], [20, 0, 5]], [[0, 0, 1]] * 2])
    belief = dmfp.Belief.from_arrays(counts, [[0, -1], [-1, 0], [0, 0]], 0)
    assert not solve(belief.mean_mdp, discount=1).v.any()
    assert not dmfp.posterior(belief, discount=1, draws=50).v_mean.any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"discount": 1.1}, "discount is 1.1"),
        ({"discount": np.nan}, "discount is nan"),
        ({"horizon": 2.5}, "horizon is 2.5"),
        ({"temperature": -1}, "temperature is -1"),
        ({"policy": [[0.5], [1]]}, "must sum to 1 in state 0"),
        ({"policy": "logged"}, "from_log"),
    ],
)
def test_bad_questions_are_refused(arguments, message):
    with pytest.raises(dmfp.InputError, match=message):
        solve(MDP.from_arrays(CHAIN, [[1], [0]]), **{"discount": 0.9, **arguments})

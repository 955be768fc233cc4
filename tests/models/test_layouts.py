"""Other tools' array layouts give the model that those tools solve."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from mdptoolbox import example
from mdptoolbox.mdp import PolicyIteration
from numpy.testing import assert_allclose
from quantecon.markov import DiscreteDP
from random_models import random_arrays
from scipy import sparse

import dmfp
from dmfp import MDP, Belief, solve


def by_action(array):
    return [sparse.csr_matrix(matrix) for matrix in array.swapaxes(0, 1)]


def boxed(array):
    box = np.empty(array.shape[1], object)
    box[:] = by_action(array)
    return box


FORMS = {
    "action first": (lambda array: array.swapaxes(0, 1), "action_first"),
    "list of dense": (lambda array: list(array.swapaxes(0, 1)), "action_first"),
    "unnamed DataArray": (lambda array: xr.DataArray(array.swapaxes(0, 1)), "action_first"),
    "action last": (lambda array: array.swapaxes(1, 2), "action_last"),
    "list of sparse": (by_action, None),
    "object array of sparse": (boxed, None),
    "stacked by action": (lambda array: sparse.vstack(by_action(array)), "action_first"),
    "stacked by state": (lambda array: sparse.csr_array(array.reshape(-1, len(array))), None),
    "sparse with three axes": (sparse.coo_array, None),
}


@pytest.mark.parametrize("states", [3, 7])
@pytest.mark.parametrize("form", FORMS)
def test_each_layout_gives_the_same_model(form, states, rng):
    transitions, by_pair, _ = random_arrays(rng, states, 3, 0.4)
    convert, layout = FORMS[form]
    by_outcome = rng.normal(size=transitions.shape)
    for given, meant in [
        (by_pair, by_pair),
        (by_pair[:, 0], by_pair[:, :1]),
        (convert(by_outcome), (transitions * by_outcome).sum(axis=-1)),
    ]:
        expected = solve(MDP.from_arrays(transitions, meant), discount=0.9).q
        mdp = MDP.from_arrays(convert(transitions), given, layout=layout)
        belief = Belief.from_arrays(convert(9 * transitions), given, 0.1, layout=layout)
        for model in (mdp, belief.mean_mdp):
            assert_allclose(solve(model, discount=0.9).q, expected)


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_the_forest_of_pymdptoolbox_as_it_comes(is_sparse):
    toolbox = PolicyIteration(*example.forest(S=8), 0.9)
    toolbox.run()
    arrays = example.forest(S=8, is_sparse=is_sparse)
    mdp = MDP.from_arrays(*arrays, layout=None if is_sparse else "action_first")
    assert_allclose(solve(mdp, discount=0.9).v, toolbox.V)
    assert_allclose(solve(mdp, discount=0.9, policy=toolbox.policy).v, toolbox.V)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_both_formulations_of_quantecon_as_they_come(form, rng):
    transitions, rewards, available = random_arrays(rng, 12, 4, 0.3)
    barred = np.where(available, rewards, -np.inf)
    expected = DiscreteDP(barred, transitions, 0.9).solve("policy_iteration")
    pairs = tuple(rng.permutation(np.argwhere(available)).T)
    for mdp in (
        MDP.from_arrays(transitions * available[..., None], barred),
        MDP.from_arrays(form(transitions[pairs]), rewards[pairs], pairs=pairs),
    ):
        assert (mdp.space.available == available).all()
        assert_allclose(solve(mdp, discount=0.9).v, expected.v)
        assert_allclose(solve(mdp, discount=0.9, policy=expected.sigma).v, expected.v)


def test_a_chain_has_one_action():
    chain, labels = np.array([[0.5, 0.5], [0.25, 0.75]]), ["up", "down"]
    frame, by_move = pd.DataFrame(chain, labels, labels), np.array([[2, 0], [3, -1]])
    for transitions, rewards in [
        (chain, [1, 0]),
        (chain.tolist(), by_move),
        (sparse.csr_array(chain), [1, 0]),
        (sparse.csr_array(chain), by_move),
        (chain, sparse.csr_array(by_move)),
        (frame[labels[::-1]], pd.Series({"down": 0, "up": 1})),
        (frame, pd.DataFrame(by_move, labels, labels).iloc[::-1]),
    ]:
        found = solve(MDP.from_arrays(transitions, rewards), discount=0.99)
        assert_allclose(found.v, [34.21927, 32.89037], rtol=1e-6)


def test_sparse_rewards_by_state_and_action(rng):
    for states in (3, 5):
        transitions, rewards, _ = random_arrays(rng, states, 3)
        mdp = MDP.from_arrays(by_action(transitions), sparse.csr_array(rewards))
        assert_allclose(mdp.rewards, rewards)


@pytest.mark.parametrize(
    ("transitions", "rewards", "options", "message"),
    [
        (np.full((2, 3, 3), 1 / 3), 0, {}, r'\[action, state, next_state\], pass layout="action_f'),
        (np.full((3, 3, 2), 1 / 3), 0, {}, r'\[state, next_state, action\], pass layout="action_l'),
        (np.eye(2), 0, {"layout": "sas"}, "choose from state_first"),
        ([sparse.eye(2), sparse.eye(3)], 0, {}, r"shape \(2, 2\) and \(3, 3\)"),
        ([sparse.eye(2)] * 2, np.zeros((2, 2, 2)), {}, "in doubt"),
        (np.eye(2), [0, 0], {"pairs": ([0, 0], [1, 1])}, "state 0, action 1 more than once"),
        (np.eye(2), [0, 0], {"pairs": ([0, 2], [0, 0])}, "positions"),
        (np.eye(2), [0], {"pairs": ([0, 1], [0, 0])}, "one row for each pair"),
    ],
)
def test_a_layout_that_does_not_fit_is_named(transitions, rewards, options, message):
    with pytest.raises(dmfp.InputError, match=message):
        MDP.from_arrays(transitions, rewards, **options)

"""Equal labels name the same state, whichever types hold them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import dmfp
from dmfp import MDP

SWAP = [[0, 1], [1, 0]]
CELLS = [tuple(cell) for cell in np.array([[0, 0], [0, 1]])]


def first_distribution(states, start):
    mdp = MDP.from_arrays(SWAP, [1, 0], states=states)
    return dmfp.occupancy(mdp, [0, 0], discount=0.5, start=start).distribution[0]


@pytest.mark.parametrize("states", [CELLS, [(0, 0), (0, 1)], np.array(CELLS), ["(0, 0)", "(0, 1)"]])
@pytest.mark.parametrize("start", [(0, 1), CELLS[1], (0.0, 1.0), [(0, 1)], {CELLS[1]: 2}, "(0, 1)"])
def test_a_tuple_is_one_state(states, start):
    assert_allclose(first_distribution(states, start), [0, 1])


def test_a_tuple_that_is_no_state_is_not_taken_for_weights():
    with pytest.raises(dmfp.InputError, match=r"unknown or repeated state, \(3, 1\)"):
        first_distribution(CELLS, (3, 1))
    assert_allclose(first_distribution(["a", "b"], (0.75, 0.25)), [0.75, 0.25])


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("start", [0.1, np.float32(0.1), pd.Series([1], np.float32([0.1]))])
def test_floats_of_either_precision_match(kind, start):
    assert_allclose(first_distribution(pd.Index(kind([1, 0.1])), start), [0, 1])
    assert_allclose(first_distribution(kind([1, 0.1]), 1), [1, 0])


def test_tuples_name_actions_too():
    mdp = MDP.from_arrays([[[1], [1]]], [[1, 2]], states=CELLS[:1], actions=CELLS)
    for policy in ({(0, 0): (0, 1)}, {CELLS[0]: CELLS[1]}, [(0, 1)], [1]):
        assert_allclose(dmfp.solve(mdp, discount=0.5, policy=policy).v, [4])


def test_numbers_that_could_be_labels_or_positions_are_refused():
    mdp = MDP.from_arrays([[[1], [1]]], [[1, 2]], actions=[1, 2])
    assert_allclose(dmfp.solve(mdp, discount=0.5, policy=[2]).v, [4])
    with pytest.raises(dmfp.InputError, match="labels or the positions"):
        dmfp.solve(mdp, discount=0.5, policy=[1])


def test_a_tuple_names_a_logs_state_in_several_columns():
    log = pd.DataFrame({"id": 1, "x": 0, "y": [0, 1, 0, 1, 0], "reward": [1, 0, 1, 0, 1]})
    mdp = dmfp.Belief.from_log(log, columns={"state": ["x", "y"]}).mean_mdp
    assert_allclose(dmfp.occupancy(mdp, [0, 0], discount=0.5, start=(0, 1)).distribution, [[0, 1]])
    with pytest.raises(dmfp.InputError, match="unknown or repeated state"):
        dmfp.occupancy(mdp, [0, 0], discount=0.5, start=(3, 1))


def test_a_log_does_not_split_equal_tuples():
    log = {"state": [(0, 0), (0, 1)], "action": "a", "reward": 1, "next_state": CELLS[::-1]}
    assert dmfp.Belief.from_log(pd.DataFrame(log)).space.states.tolist() == ["(0, 0)", "(0, 1)"]

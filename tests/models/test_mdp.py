"""What the arrays of a known MDP must be, and which of its states are terminal."""

import numpy as np
import pytest
from scipy import sparse

import dmfp
from dmfp import MDP, Belief

CHAIN = [[[0.5, 0.5]], [[0.25, 0.75]]]


def test_every_route_finds_the_same_absorbing_states():
    # State 0 stays for nothing, 1 stays and pays, 2 almost stays, and 3 moves.
    chain, rewards = np.eye(4), [0, 1, 0, 0]
    chain[2, 0], chain[3] = 1e-12, 0.25
    for form in (chain, sparse.csr_array(chain)):
        for model in (MDP.from_arrays(form, rewards), Belief.from_arrays(form, rewards, 0)):
            assert model.space.terminal.tolist() == [True, False, False, False]


def test_a_belief_with_rewards_that_would_overflow_is_refused():
    for mean, sd in ((1e308, 1), (1, 1e308)):
        with pytest.raises(dmfp.InputError, match="larger unit"):
            Belief.from_arrays(CHAIN, mean, sd)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"transitions": [[[0.5, 0.5]], [[0.2, 0.7]]]}, "row of state 1, action 0 sums to 0.9"),
        ({"transitions": [[[1.5, -0.5]], [[0, 1]]]}, r"transitions\[0, 0, 1\] is -0.5"),
        ({"transitions": np.eye(4, 2)}, r"shape \(4, 2\).*pairs="),
        ({"transitions": "text"}, "real numbers"),
        ({"rewards": [[np.nan], [0]]}, r"rewards\[0, 0\] is nan"),
        ({"rewards": [1, 0, 2]}, r"rewards has shape \(3,\)"),
        ({"rewards": [1e308, 0]}, r"rewards\[0, 0\] is 1e\+308.*larger unit"),
        ({"rewards": [np.inf, 0]}, "must be finite"),
        ({"rewards": [-np.inf, 0]}, "no action is available in state 0"),
        ({"available": [[True], [False]]}, "no action is available in state 1"),
        ({"states": ["a", "a"]}, "2 different labels"),
    ],
)
def test_bad_models_are_refused_by_cause_and_place(arguments, message):
    with pytest.raises(dmfp.InputError, match=message):
        MDP.from_arrays(**{"transitions": CHAIN, "rewards": [[1], [0]], **arguments})

"""The shortcuts for sparse models give the values that plain policy iteration does."""

from unittest import mock

import numpy as np
import pytest
from scipy import sparse

import dmfp
from dmfp.models.environments import garnet
from dmfp.sampling.draws import Sampler
from dmfp.sampling.values import Valuation
from dmfp.sampling.variates import generator
from dmfp.solvers import costs
from dmfp.solvers.graph import Graph
from dmfp.solvers.objective import Objective
from dmfp.solvers.shortlist import Shortlist
from dmfp.solvers.stays import can_skip_stays


def plain_optimum(moves, rewards, discount):
    """Q by dense policy iteration, where state 0 is terminal and action 0 ends."""
    states = np.arange(len(rewards))
    moves, choice = moves * (states > 0)[:, None, None], 0 * states
    for _ in range(100):
        matrix = np.eye(len(states)) - discount * moves[states, choice]
        q = rewards + discount * moves @ np.linalg.solve(matrix, rewards[states, choice])
        gains = q.max(axis=-1) > q[states, choice] + 1e-11
        if not gains.any():
            return q
        choice = np.where(gains, q.argmax(axis=-1), choice)
    raise AssertionError("policy iteration did not settle")


def sticky_belief(rng, states=40, actions=4):
    """Most pairs mostly stay, one only stays, and only action 0 can reach the terminal state 0."""
    counts = rng.integers(1, 4, (states, actions, states))
    counts *= rng.random(counts.shape) < 0.06
    counts[:, :, 0] = np.arange(actions) == 0
    counts[0], counts[1, 1] = 0, 0
    counts[np.arange(states), :, np.arange(states)] = rng.integers(1, 60, (states, actions))
    rewards = -rng.random((states, actions)) * (np.arange(states) > 0)[:, None]
    return dmfp.Belief.from_arrays(counts, rewards, 0.0)


@pytest.mark.parametrize("discount", [0.5, 0.999, 1])
@pytest.mark.parametrize("seed", range(3))
def test_draws_with_stays_summed_have_the_plain_optimum(discount, seed):
    belief, rng = sticky_belief(np.random.default_rng(seed)), generator(seed)
    valuation, models = Valuation(belief, Objective(discount)), Sampler(belief).draw(rng, 8)
    bellman = valuation.bellman(models, rng)
    assert can_skip_stays(bellman)
    solution = valuation.solved(bellman)
    drawn = zip(models.transitions.probabilities(), bellman.rewards, solution.q, strict=True)
    for moves, rewards, q in drawn:
        exact = plain_optimum(moves, rewards, discount)
        assert np.abs(q - exact)[1:].max() <= solution.error + 1e-10 * np.abs(exact).max()


@pytest.mark.parametrize("margin", [0.0, costs.SHORTLIST_MARGIN])
def test_a_shortlist_changes_no_value_even_if_it_misses_the_best_action(margin, monkeypatch):
    mdp = garnet(500, 4, 5, np.random.default_rng(0))
    monkeypatch.setattr(costs, "SHORTLIST_MARGIN", margin)
    monkeypatch.setattr(costs, "newton_is_faster", lambda *_: True)
    with mock.patch.object(Shortlist, "move", autospec=True, side_effect=Shortlist.move) as move:
        result = dmfp.solve(mdp, discount=0.95)
    assert move.called
    q = mdp.rewards + 0.95 * mdp.transitions.probabilities()[0] @ result.v.values
    np.testing.assert_allclose(result.q, q, atol=1e-9)
    np.testing.assert_allclose(result.v, q.max(axis=-1), atol=1e-9)


@pytest.mark.parametrize("prior", [0.0, 0.1])
def test_trapped_states_are_those_that_no_power_of_the_chain_takes_to_the_end(prior):
    rng, states = np.random.default_rng(0), 12
    counts = np.eye(states)[rng.integers(states, size=(states, 3))]
    counts[0] = np.eye(states)[0]
    paid = np.ones((states, 3)) * (np.arange(states) > 0)[:, None]
    anywhere = prior * paid * (rng.random((states, 3)) < 0.1)
    mdp = dmfp.Belief.from_arrays(counts, paid, 0.0, prior=anywhere).mean_mdp
    policies = np.eye(3)[rng.integers(3, size=(50, states))]
    chains = np.einsum("dsa,sat->dst", policies, mdp.transitions.probabilities()[0])
    expected = np.linalg.matrix_power(chains, states)[..., 0] == 0
    assert 0 < expected.mean() < 1
    np.testing.assert_array_equal(Graph(mdp).trapped(policies), expected)


def test_sparse_rows_are_copied_and_read_as_their_dense_form_is():
    rng, states = np.random.default_rng(0), 40
    moves = np.eye(states)[rng.integers(states, size=(2, states, 2))].mean(axis=0) * (1 + 1e-5)
    rewards = rng.random((states, 2))
    moves[:2], rewards[:3], rewards[5, 1] = np.eye(states)[:2, None], 0, -np.inf
    moves[1, 1], rewards[0, 1] = np.eye(states)[[1, 7]].mean(axis=0), -np.inf
    rows = sparse.csr_array(moves.reshape(-1, states))
    listed, dense = (dmfp.MDP.from_arrays(form, rewards) for form in (rows, moves))
    rows.data[:], rows.indices[:] = 0, 0
    assert np.flatnonzero(listed.space.terminal).tolist() == [0]
    np.testing.assert_allclose(listed.outcomes.weight, dense.outcomes.weight)
    np.testing.assert_allclose(*(dmfp.solve(mdp, discount=0.9).q for mdp in (listed, dense)))


def test_models_of_one_shape_keep_their_own_labels():
    for labels in (["a", "b"], ["b", "a"], [1, 0], None, ["0", "1"]):
        mdp = dmfp.MDP.from_arrays(np.full((2, 2), 0.5), [1, 2], states=labels)
        assert dmfp.solve(mdp, discount=0.5).state.values.tolist() == (labels or [0, 1])

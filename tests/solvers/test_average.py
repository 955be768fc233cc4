"""The average reward: literal answers, linear programs, and other tools."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mdptoolbox.mdp import RelativeValueIteration
from numpy.testing import assert_allclose
from quantecon.markov import DiscreteDP, MarkovChain
from random_models import random_arrays, random_policy, seeds
from scipy.optimize import linprog

import dmfp
from dmfp import MDP
from dmfp.models.environments import garnet, grid, replacement_chain, river_swim
from dmfp.models.learned import learned_belief


def average(mdp, **options):
    return dmfp.solve(mdp, discount="average", **options)


def test_a_periodic_chain():
    found = average(MDP.from_arrays(np.roll(np.eye(3), 1, axis=1), [3, 0, 0]))
    assert_allclose(found.gain, 1)
    assert_allclose(found.v, [1, -1, 0], atol=1e-12)


def test_a_gain_outranks_any_single_payment():
    # State 0 enters a class that pays 1 for a bonus of 1e8, or one that pays 2 for nothing.
    moves = np.eye(3)[[[1, 2], [1, 1], [2, 2]]]
    found = average(MDP.from_arrays(moves, [[1e8, 0], [1, 1], [2, 2]]))
    assert_allclose(found.gain, [2, 1, 2])
    assert_allclose(found.policy[0], [0, 1])
    assert_allclose(found.q_gain[0], [1, 2])
    assert_allclose(found.v, [-2, 0, 0], atol=1e-12)


def test_among_equal_gains_the_highest_bias_wins():
    # Leaving pays 1 and then costs 1 + 1e-7, which a discount of 1 - 1e-6 would still choose.
    moves = np.eye(3)[[[0, 1], [2, 2], [2, 2]]]
    found = average(MDP.from_arrays(moves, [[0, 1], [-1 - 1e-7] * 2, [0, 0]]))
    assert_allclose(found.policy[0], [1, 0])
    assert found.v[0] == 0


def multichain(seed, states, actions):
    """Few successors, so that closed classes, cycles and ties are common."""
    rng = np.random.default_rng(seed)
    transitions, _, _ = random_arrays(rng, states, actions, rng.choice([0, 0.1]))
    stuck = np.flatnonzero(rng.random(states) < 0.2)
    transitions[stuck] = np.eye(states)[stuck, None]
    return transitions, rng.integers(-2, 3, (states, actions)).astype(float)


@given(seeds, st.integers(1, 40))
def test_multichain_gains_agree_with_a_linear_program(seed, states):
    transitions, rewards = multichain(seed, states, 2)
    mdp = MDP.from_arrays(transitions, rewards)
    found, own = average(mdp), np.eye(states).repeat(2, axis=0)
    flow = transitions.reshape(-1, states) - own
    constraints = np.block([[flow, 0 * flow], [-own, flow]])
    limits = np.append(0 * rewards, -rewards)
    program = linprog(np.repeat([1, 0], states), constraints, limits, bounds=(None, None))
    assert_allclose(found.gain, program.x[:states], atol=1e-6)
    assert_allclose(average(mdp, policy=found.policy).v, found.v, atol=1e-8)


@settings(max_examples=15)
@given(seeds)
def test_no_policy_of_the_same_gain_has_a_higher_bias(seed):
    transitions, rewards = multichain(seed, 5, 2)
    found, every = average(MDP.from_arrays(transitions, rewards)), np.arange(5)
    for actions in product(range(2), repeat=5):
        chain, paid = transitions[every, actions], rewards[every, actions]
        limit = np.linalg.matrix_power((chain + np.eye(5)) / 2, 2**20)
        gain = limit @ paid
        if np.allclose(gain, found.gain, atol=1e-7):
            assert (np.linalg.solve(np.eye(5) - chain + limit, paid - gain) <= found.v + 1e-6).all()


@pytest.mark.parametrize("density", [0.1, 1])
def test_agrees_with_pymdptoolbox_and_quantecon(density, rng):
    transitions, rewards, available = random_arrays(rng, 40, 3, density)
    mdp = MDP.from_arrays(transitions, rewards)
    found = average(mdp)
    toolbox = RelativeValueIteration(transitions.swapaxes(0, 1), rewards, epsilon=1e-11)
    toolbox.run()
    assert_allclose(found.gain, toolbox.average_reward, atol=1e-9)
    assert_allclose(found.v - found.v[0], np.subtract(toolbox.V, toolbox.V[0]), atol=1e-8)
    discounted = DiscreteDP(rewards, transitions, 1 - 1e-5).solve("policy_iteration").v
    assert_allclose(found.gain / 1e-5 + found.v, discounted, rtol=0, atol=1e-3)
    policy = random_policy(rng, available)
    (law,) = MarkovChain(np.einsum("sa,sat->st", policy, transitions)).stationary_distributions
    assert_allclose(average(mdp, policy=policy).gain, law @ (policy * rewards).sum(axis=-1))


@pytest.mark.parametrize(
    "build",
    [
        lambda rng: river_swim(150),
        lambda rng: replacement_chain(700),
        lambda rng: garnet(5000, 3, 4, rng),
        lambda rng: garnet(600, 2, 1, rng),
        lambda rng: learned_belief(replacement_chain(400), 9, rng, prior=1e-4).mean_mdp,
        lambda rng: MDP.from_arrays(np.roll(np.eye(500), 1, axis=1), rng.random(500)),
    ],
    ids=["river", "replacement", "garnet", "deterministic", "prior", "long cycle"],
)
def test_large_models_are_the_limit_of_discounted_ones(build, rng):
    mdp = build(rng)
    found = average(mdp)
    assert found.error_bound < 1e-9
    near = dmfp.solve(mdp, discount=1 - 1e-7).v * 1e-7
    assert_allclose(found.gain + 1e-7 * found.v, near, atol=1e-7)


@pytest.mark.parametrize(("side", "slip"), [(4, 0.2), (9, 0.2), (12, 0.1)])
def test_where_episodes_end_the_relative_value_is_the_total_reward(side, slip):
    found = average(grid(side, slip))
    assert_allclose(found.gain, 0, atol=1e-12)
    assert_allclose(found.v, dmfp.solve(grid(side, slip), discount=1).v, atol=1e-7)


@pytest.mark.parametrize("option", [{"horizon": 0}, {"temperature": 1}, {"terminal_value": 0}])
def test_what_has_no_average_form_is_refused(option):
    with pytest.raises(dmfp.InputError, match=f"does not take {next(iter(option))}"):
        average(river_swim(), **option)


def test_a_gain_that_rounding_hides_is_refused():
    # Swimming right from everywhere but the bank, the bank is reached after about 7^60 steps.
    with pytest.raises(dmfp.ConvergenceError, match="use a discount below 1"):
        average(river_swim(60), policy=[0] + [1] * 59)

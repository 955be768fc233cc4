"""The statistical mechanics of MDPs, after Li's slides."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from random_models import plain_iterate, random_arrays, seeds
from scipy.special import entr, logsumexp, softmax
from statistics_checks import assert_within_errors

import dmfp
from dmfp import MDP, occupancy, solve
from dmfp.logs.trajectories import simulated_logs
from dmfp.models.environments import grid, replacement_chain, river_swim
from dmfp.models.learned import learned_belief
from dmfp.solvers.bellman import Bellman
from dmfp.solvers.reducers import Soft

DISCOUNT, TEMPERATURE = 0.9, 0.7


def soft_problem(seed):
    rng = np.random.default_rng(seed)
    transitions, rewards, _ = random_arrays(rng, 5, 3, 0.5)
    mdp, start = MDP.from_arrays(transitions, rewards), rng.dirichlet(np.ones(5))
    result = solve(mdp, discount=DISCOUNT, temperature=TEMPERATURE)
    time_spent = occupancy(mdp, result.policy, discount=DISCOUNT, start=start).occupancy.values
    return mdp, transitions, start, result, time_spent


def jacobian(function, x, step=1e-6):
    return np.array(
        [(function(x + h) - function(x - h)) / (2 * step) for h in step * np.eye(len(x))]
    ).T


def test_large_rewards_do_not_overflow():
    result = solve(MDP.from_arrays(np.ones((1, 2, 1)), [[1000, 999]]), discount=0.9, temperature=1)
    assert_allclose(result.v, [10003.132617], rtol=0, atol=1e-6)
    assert_allclose(result.policy, [[0.731059, 0.268941]], atol=1e-6)


@given(seeds, st.sampled_from([1e-300, 1e-9, 1e-3]), st.sampled_from([1.0, 1e12]))
def test_a_cold_solution_is_the_hard_one(seed, temperature, unit):
    transitions, rewards, available = random_arrays(np.random.default_rng(seed), 6, 3, 0.3)
    mdp = MDP.from_arrays(transitions, unit * rewards, available=available)
    gap = solve(mdp, discount=0.9, temperature=temperature).v - solve(mdp, discount=0.9).v
    assert (gap >= -1e-9 * unit).all()
    assert (gap <= temperature * np.log(3) / 0.1 + 1e-9 * unit).all()


@given(seeds)
def test_the_soft_solution_is_the_limit_of_plain_iteration(seed):
    mdp, transitions, _, result, _ = soft_problem(seed)
    q = plain_iterate(
        transitions,
        mdp.rewards,
        DISCOUNT,
        300,
        lambda q: TEMPERATURE * logsumexp(q / TEMPERATURE, -1),
    )
    assert_allclose(result.q, q, atol=1e-9)
    assert_allclose(result.policy, softmax(q / TEMPERATURE, -1), atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_the_solution_is_a_stationary_point_of_the_lagrangian(seed):
    mdp, transitions, start, result, time_spent = soft_problem(seed)

    def lagrangian(x):
        policy, (eta, phi, multiplier) = x[:15].reshape(5, 3), x[15:].reshape(3, 5)
        inflow = DISCOUNT * np.einsum("s,sa,sat->t", eta, policy, transitions)
        gain = (policy * mdp.rewards + TEMPERATURE * entr(policy)).sum(-1)
        return eta @ gain - phi @ (eta - start - inflow) - multiplier @ (policy.sum(-1) - 1)

    values = result.v.values
    point = np.concatenate(
        [result.policy.values.ravel(), time_spent, values, time_spent * (values - TEMPERATURE)]
    )
    assert np.abs(jacobian(lagrangian, point)).max() < 1e-5
    assert np.abs(jacobian(lagrangian, point + 0.01)).max() > 1e-2


@given(seeds)
def test_the_free_energy_is_reward_plus_entropy(seed):
    mdp, _, start, result, time_spent = soft_problem(seed)
    policy = result.policy.values
    reward, entropy = time_spent @ (policy * mdp.rewards).sum(-1), time_spent @ entr(policy).sum(-1)
    assert_allclose(start @ result.v.values, reward + TEMPERATURE * entropy, atol=1e-9)


def test_q_is_the_expected_return_only_with_the_entropy_bonus():
    mdp, _, _, result, _ = soft_problem(0)
    asked = {"discount": DISCOUNT, "policy": result.policy}
    assert_allclose(solve(mdp, **asked, temperature=TEMPERATURE).q, result.q, atol=1e-9)
    assert (solve(mdp, **asked).q < result.q - 1).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_bellman_map_contracts_at_the_discount(seed):
    mdp, _, _, result, _ = soft_problem(seed)
    bellman = Bellman.of(mdp, DISCOUNT, Soft(mdp.space, TEMPERATURE))
    slope = jacobian(
        lambda q: bellman.backup(bellman.reducer.values(q.reshape(1, 5, 3))).ravel(),
        result.q.values.ravel(),
    )
    assert_allclose(np.abs(np.linalg.eigvals(slope)).max(), DISCOUNT, atol=1e-7)


def test_terminal_states_earn_no_entropy_and_an_endless_bonus_is_an_error():
    both_end = MDP.from_arrays([[[0, 1]] * 2] * 2, [[1, 1], [0, 0]])
    for discount in (0.9, 1):
        assert_allclose(solve(both_end, discount=discount, temperature=2).v, [1 + 2 * np.log(2), 0])
    with pytest.raises(dmfp.NeverEndsError):
        solve(grid(4), discount=1, temperature=1)


def test_states_evolve_as_simulated_walkers_do(rng):
    mdp, policy = river_swim(), np.tile([0.2, 0.8], (6, 1))
    evolution = occupancy(mdp, policy, discount=0.5, steps=60)
    walkers = np.array([log.state for log in simulated_logs(mdp, policy, rng, rows=12, logs=4000)])
    expected = evolution.distribution[:12].values
    shares = (walkers[..., None] == np.arange(6)).mean(0)
    assert_within_errors(shares, expected, np.sqrt(expected * (1 - expected) / 4000))
    assert_allclose(evolution.occupancy, (0.5**evolution.step * evolution.distribution).sum("step"))


@pytest.mark.parametrize(
    ("discount", "horizon", "prior"), [(1, None, 0), (0.9999, None, 1e-5), (1, 9, 0)]
)
def test_occupancy_weighs_rewards_into_the_value(discount, horizon, prior, rng):
    truth = grid(16) if horizon or not prior else replacement_chain(400)
    mdp = learned_belief(truth, 50, rng, prior=prior).mean_mdp
    policy = np.full(mdp.space.shape, 1 / mdp.space.shape[1])
    asked = {"discount": discount, "horizon": horizon}
    time_spent = occupancy(mdp, policy, start=truth.start, **asked).occupancy.values
    assert_allclose(
        time_spent @ mdp.rewards.mean(-1), solve(mdp, policy=policy, **asked).v[0], rtol=1e-8
    )


def test_ruspys_fixed_point(outside_data):
    keep = np.zeros((90, 90))
    for step, chance in enumerate([0.2, 0.3, 0.15, 0.35]):
        keep[np.arange(90), np.minimum(np.arange(90) + step, 89)] += chance
    transitions = np.stack([keep, np.tile(keep[0], (90, 1))], axis=1)
    rewards = np.column_stack([-0.002 * np.arange(90), np.full(90, -10)])
    result = solve(MDP.from_arrays(transitions, rewards), discount=0.9999, temperature=1)
    folder = outside_data / "rust_bus"
    assert_allclose(keep @ result.v.values, np.loadtxt(folder / "fixp.txt"), rtol=0, atol=1e-6)
    assert_allclose(result.policy, np.loadtxt(folder / "choice_prob.txt"), rtol=0, atol=1e-6)

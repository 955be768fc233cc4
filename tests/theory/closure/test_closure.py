from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statistics_checks import assert_within_errors, critical_z

import dmfp
from dmfp.models.environments import garnet, grid
from dmfp.models.learned import isotropic_belief, learned_belief
from dmfp.sampling.values import value_experiment
from dmfp.solvers.objective import Objective
from dmfp.studies.shared.accuracy import Reference
from dmfp.studies.shared.common import rng_for
from dmfp.theory.closure import fixed_point as theory


def assert_meets(reference, sd_target, mean_target):
    """Sampling noise adds at most its own size to an RMS error."""
    errors, noise = reference.errors(reference.estimate("closure")), reference.noise()
    assert errors.sd_error <= sd_target + critical_z(1) * noise.sd_error_floor
    assert errors.mean_error <= mean_target + critical_z(1) * noise.mean_error_floor


def assert_as_sampled(moments, sampled):
    for name in ("q", "v"):
        mean, variance = getattr(moments, f"{name}_mean"), getattr(moments, f"{name}_var")
        assert_within_errors(mean, sampled[name].mean, sampled[name].mean_se)
        assert_within_errors(variance, sampled[name].variance, sampled[name].variance_se)


@pytest.mark.parametrize("discount", [0.5, 0.99])
@pytest.mark.parametrize("actions", [2, 10])
def test_isotropic_target_at_its_corners(actions, discount, rng):
    belief = isotropic_belief(20, actions, rng)
    assert_meets(Reference(belief, discount, 30_000, 0), 0.02, 0.05)


@pytest.mark.parametrize(("visits", "reward_noise"), [(20, 1.0), (20, 0.0), (100, 1.0)])
def test_garnet_target(visits, reward_noise, rng):
    belief = learned_belief(garnet(50, 4, 5, rng), visits, rng, reward_noise=reward_noise)
    assert_meets(Reference(belief, 0.95, 10_000, 0), 0.05, 0.05)


def test_a_fixed_policy_on_the_grid_meets_the_garnet_target(rng):
    belief = learned_belief(grid(5), 20, rng, reward_noise=0, prior=0.01)
    assert_meets(Reference(belief, 1.0, 6000, 0, np.full((25, 4), 0.25)), 0.05, 0.05)


@pytest.mark.parametrize("law", [stats.uniform(), stats.expon()], ids=["uniform", "exponential"])
def test_isotropic_target_with_other_reward_laws(law, rng):
    belief = isotropic_belief(30, 5, rng, reward_law=law)
    assert_meets(Reference(belief, 0.9, 15_000, 0), 0.02, 0.05)


def test_skew_keeps_the_mean_of_a_choice_among_rare_losses():
    # Twenty actions each lose once in 30 tries: the least of 20 Beta(1, 29) is Beta(1, 580).
    alpha = np.zeros((3, 20, 3))
    alpha[0, :, 1:], alpha[1, :, 1], alpha[2, :, 2] = (29, 1), 1, 1
    rewards = np.zeros(alpha.shape)
    rewards[0, :, 1] = 1
    result = dmfp.posterior(
        dmfp.Belief.from_arrays(alpha, rewards, 0), discount=1, method="closure"
    )
    normal = dmfp.expected_max(np.full(20, 29 / 30), np.full(20, stats.beta(1, 29).std()))
    assert normal > 1
    assert abs(result.v_mean[0] - 580 / 581) < 0.1 * (normal - 580 / 581)


def test_an_action_that_stays_is_exact():
    # V = max(ρ_stay / (1 - β), ρ_leave), however far apart their scales.
    alpha = np.array([[[1, 0], [0, 1]], [[0, 1], [0, 1]]])
    belief = dmfp.Belief.from_arrays(alpha, [[0.01, 2], [0, 0]], [[0.1, 1], [0, 0]])
    result = dmfp.posterior(belief, discount=0.99, method="closure")
    sampled = dmfp.posterior(belief, discount=0.99, draws=100_000)
    for name in ("q_mean", "q_var", "v_mean", "v_var"):
        assert_within_errors(result[name], sampled[name], sampled[f"{name}_se"])


@pytest.mark.parametrize("estimated", [False, True], ids=["known policy", "estimated policy"])
def test_a_fixed_policy_without_cycles_is_exact(estimated, rng):
    """With outcome rewards, endings and unavailable actions, undiscounted."""
    available = rng.random((6, 3)) < 0.7
    available[:, 0] = True
    alpha = np.triu(rng.uniform(0.2, 2, (3, 6, 6))).swapaxes(0, 1)
    belief = dmfp.Belief.from_arrays(alpha, rng.normal(size=alpha.shape), 0.3, available=available)
    counts = belief.counts
    ending = np.where(counts.next_state == counts.pair // 3, 6, counts.next_state)
    belief = replace(belief, counts=replace(counts, next_state=ending))
    seen = rng.integers(1, 4, (6, 3)) * available * 1.0
    policy = seen / seen.sum(axis=-1, keepdims=True)
    objective = Objective(1.0, policy=policy, policy_counts=seen if estimated else None)
    sampled = value_experiment(belief, objective, 60_000, 0).run()
    assert_as_sampled(theory.closure(belief, objective), sampled)


def test_an_estimated_policy_with_cycles(rng):
    belief = learned_belief(garnet(8, 3, 3, rng), 1000, rng)
    seen = rng.integers(20, 60, (8, 3)) * 1.0
    objective = Objective(0.95, policy=seen / seen.sum(axis=-1, keepdims=True), policy_counts=seen)
    sampled = value_experiment(belief, objective, 20_000, 0).run()
    assert_as_sampled(theory.closure(belief, objective), sampled)


def test_a_prior_is_the_same_as_listing_it(rng):
    belief = learned_belief(garnet(9, 3, 2, rng), 4, rng, prior=0.2)
    alpha = belief.mean_mdp.transitions.probabilities()[0] * belief.concentration[..., None]
    rewards = np.broadcast_to(belief.reward_mean[..., None], alpha.shape)
    listed = dmfp.Belief.from_arrays(alpha, rewards, belief.reward_sd)
    assert not listed.prior.any()
    np.testing.assert_allclose(
        *(np.column_stack(theory.closure(each, Objective(0.9))) for each in (belief, listed)), 1e-6
    )


@pytest.mark.parametrize("scale", [0.0, 1.0])
def test_without_uncertainty_it_solves_the_mdp(scale, rng):
    moves, rewards = np.eye(7)[rng.integers(7, size=(7, 3))], scale * rng.integers(3, size=(7, 3))
    belief = dmfp.Belief.from_arrays(moves, rewards, 0)
    result = dmfp.posterior(belief, discount=0.99, method="closure")
    known = dmfp.solve(dmfp.MDP.from_arrays(moves, rewards), discount=0.99)
    np.testing.assert_allclose(result.q_mean, known.q, atol=1e-6)
    np.testing.assert_allclose(result.q_sd, 0, atol=1e-6)


@given(st.integers(0, 2**32), st.integers(1, 8), st.integers(1, 4), st.sampled_from([0, 0.5, 0.9]))
def test_units_and_labels_do_not_matter(seed, states, actions, discount):
    rng = np.random.default_rng(seed)
    shape = states, actions
    alpha = rng.poisson(1.0, (*shape, states)) + np.eye(states)[rng.integers(states, size=shape)]
    mean, sd = rng.normal(size=shape), rng.random(shape) * (rng.random(shape) < 0.8)
    available = (rng.random(shape) < 0.7) | (np.arange(actions) == 0)
    scale, order = 10 ** rng.uniform(-8, 8), rng.permutation(states)
    pairs = np.ix_(order, rng.permutation(actions))
    beliefs = (
        dmfp.Belief.from_arrays(alpha, mean, sd, available=available),
        dmfp.Belief.from_arrays(
            alpha[pairs][..., order],
            scale * (mean[pairs] + 5),
            scale * sd[pairs],
            available=available[pairs],
        ),
    )
    first, second = (dmfp.posterior(b, discount=discount, method="closure") for b in beliefs)
    slack = 3e-3 * float(first.q_sd.max()) + 1e-6
    moved = second.q_mean / scale - 5 / (1 - discount)
    np.testing.assert_allclose(moved, first.q_mean.values[pairs], atol=slack)
    np.testing.assert_allclose(second.q_sd / scale, first.q_sd.values[pairs], atol=slack)
    assert (np.isfinite(first.q_sd) == available).all()


def test_a_warm_start_reaches_the_same_solution_in_fewer_steps(rng, monkeypatch):
    belief, objective = learned_belief(garnet(20, 2, 3, rng), 20, rng), Objective(0.9)
    earlier = theory.settle(belief, objective)
    belief = replace(belief, reward_mean=belief.reward_mean + 1e-3 * rng.random((20, 2)))
    cold = theory.closure(belief, objective)
    monkeypatch.setattr(theory, "MAX_STEPS", 4)
    warm = theory.settle(belief, objective, earlier).moments
    np.testing.assert_allclose(np.column_stack(warm), np.column_stack(cold), rtol=1e-3)
    with pytest.raises(dmfp.ConvergenceError, match=r"step 4 moved it by .* where 0\.0001"):
        theory.closure(belief, objective)


def test_a_runaway_is_an_error(rng):
    belief = learned_belief(grid(5), 3, rng, reward_noise=0)
    with pytest.raises(dmfp.ConvergenceError, match='use method="sampling"'):
        dmfp.posterior(belief, discount=1, method="closure")


def test_a_solution_that_its_own_correction_swamps_is_an_error():
    # A known case: without the check, its sd is some 70 times the sampled one.
    rng = rng_for(0, "7×7 grid, 20 visits, noise 0", 1)
    belief = learned_belief(grid(7), 20, rng, reward_noise=0)
    with pytest.raises(dmfp.ConvergenceError, match="switch actions together"):
        dmfp.posterior(belief, discount=0.999, method="closure")


def test_too_many_states_are_refused(rng):
    with pytest.raises(dmfp.InputError, match="at most 5,000 states"):
        dmfp.posterior(isotropic_belief(200_000, 2, rng), discount=0.9, method="closure")


def test_the_mean_stays_within_what_a_log_allows():
    # Both actions of "sure" always win, yet the log's calibration gives each some noise.
    rows = [("sure", action, 1) for action in "ab"] * 3 + [("toss", "a", won) for won in (0, 1)]
    log = pd.DataFrame(rows, columns=["state", "action", "reward"])
    belief = dmfp.Belief.from_log(log.assign(next_state="end", done=True))
    result = dmfp.posterior(belief, discount=1, method="closure").sel(state="sure")
    assert result.v_sd > 0
    assert result.v_mean == 1


def test_a_rarely_left_loop_gives_a_worse_action_little_weight():
    # Each action repeats until it ends, and then pays 2 or 0, so V is 2 in every model.
    alpha = np.array([[[20, 2], [20, 2]], [[0, 1], [0, 1]]])
    rewards = np.zeros(alpha.shape)
    rewards[0, 0, 1] = 2
    belief = dmfp.Belief.from_arrays(alpha, rewards, 0)
    result = dmfp.posterior(belief, discount=1, method="closure")
    assert result.v_mean[0] == pytest.approx(2, abs=0.05)


def survival(exits):
    """One state that pays 1 until it ends, and was seen to end once in ten steps."""
    alpha = np.array([[[9 * exits, exits]], [[0, 1]]])
    return dmfp.Belief.from_arrays(alpha, [[1], [0]], 0)


def test_a_loop_that_few_counts_leave_is_refused(monkeypatch):
    # The value is 1 / Beta(n, 9n), whose variance is known.
    def sd_error(exits):
        exact = stats.betaprime(9 * exits, exits).std()
        return dmfp.posterior(survival(exits), discount=1, method="closure").v_sd[0] / exact - 1

    assert abs(sd_error(50)) < 0.05
    with pytest.raises(dmfp.ConvergenceError, match="few counts leave"):
        sd_error(4)
    monkeypatch.setattr(theory, "require_within", lambda *_: None)
    assert sd_error(4) < -0.2


def test_tied_loops_are_refused_and_a_clear_way_out_is_not(rng, monkeypatch):
    tied, clear = (
        Reference(learned_belief(grid(5), visits, rng, reward_noise=noise), 0.98, 1000, 0)
        for visits, noise in [(5, 1), (100, 0)]
    )
    assert_meets(clear, 0.05, 0.05)
    with pytest.raises(dmfp.ConvergenceError, match="cannot assign to one state"):
        tied.estimate("closure")
    monkeypatch.setattr(theory, "require_within", lambda *_: None)
    assert tied.errors(tied.estimate("closure")).mean_error > 0.15

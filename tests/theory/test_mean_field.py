"""DMFP (sections 4 and 5 of Stamatescu, 2025): its equations, its stability, and the slips."""

import numpy as np
import pytest
from hypothesis import given
from random_models import plain_draws, plain_iterate, random_arrays, random_policy, seeds
from scipy import special, stats
from statistics_checks import assert_within_errors, critical_z

import dmfp
from dmfp.models.environments import grid
from dmfp.models.learned import isotropic_belief, learned_belief
from dmfp.solvers.objective import Objective
from dmfp.theory import mean_field
from dmfp.theory.maxima import MAXIMA, maximum
from dmfp.theory.stability import jacobian, spectral_radius


def random_belief(rng, law=None):
    states, actions = rng.integers(2, 7), rng.integers(1, 5)
    transitions, rewards, available = random_arrays(rng, states, actions, density=0.5)
    sd = 10 ** rng.uniform(-4, 1, rewards.shape) * (rng.random(rewards.shape) < 0.8)
    belief = dmfp.Belief.from_arrays(
        3 * transitions, rewards, sd, available=available, reward_law=law
    )
    return belief, transitions


def episodic_belief(rng, step_cost):
    """A grid with terminal states, whose walls let a policy cycle."""
    mdp = grid(3)
    rewards = mdp.rewards - step_cost * mdp.space.live
    transitions = mdp.transitions.probabilities()[0]
    return dmfp.Belief.from_arrays(10 * transitions, rewards, rng.random((9, 4)) * mdp.space.live)


def assert_solves_equation_50(belief, result, discount, method="exact", temperature=0.0):
    q = np.nan_to_num(result.q_mean.values, nan=-np.inf)
    best = maximum(q, belief.reward_sd, method, law=belief.reward_law, temperature=temperature)
    values, variance = (moment * ~belief.space.terminal for moment in best[:2])
    backup = belief.reward_mean + discount * belief.mean_mdp.transitions.probabilities()[0] @ values
    available = belief.space.available
    assert q[available] == pytest.approx(backup[available], abs=1e-6)
    assert result.v_mean.values == pytest.approx(values, abs=1e-6)
    assert result.v_var.values == pytest.approx(variance, abs=1e-5)
    assert result.q_var.values[available] == pytest.approx(belief.reward_sd[available] ** 2)


@given(seeds)
def test_fixed_point_with_any_maximum(seed):
    rng = np.random.default_rng(seed)
    belief, discount = random_belief(rng)[0], rng.choice([0, 0.5, 0.99, 0.9999])
    for method in MAXIMA:
        result = dmfp.posterior(belief, discount=discount, method="dmfp", maximum=method)
        assert_solves_equation_50(belief, result, discount, method)


@given(seeds)
def test_fixed_point_with_any_law_or_temperature(seed):
    rng = np.random.default_rng(seed)
    law = [None, stats.uniform(), stats.laplace()][seed % 3]
    belief, temperature = random_belief(rng, law)[0], 0.0 if law else 10 ** rng.uniform(-9, 5)
    result = dmfp.posterior(belief, discount=0.95, method="dmfp", temperature=temperature)
    assert_solves_equation_50(belief, result, 0.95, temperature=temperature)


@pytest.mark.parametrize("temperature", [0.0, 0.1])
def test_undiscounted_with_terminal_states(temperature, rng):
    belief = episodic_belief(rng, step_cost=1.5)
    result = dmfp.posterior(belief, discount=1, method="dmfp", temperature=temperature)
    assert_solves_equation_50(belief, result, 1, temperature=temperature)
    assert belief.space.terminal.sum() == 2
    assert not result.v_var.values[belief.space.terminal].any()


def test_undiscounted_cycles_that_gain_from_the_noise_are_refused(rng):
    belief = episodic_belief(rng, step_cost=0.01)
    assert np.isfinite(dmfp.posterior(belief, discount=1, method="plugin").v_mean).all()
    with pytest.raises(dmfp.NeverEndsError, match="DMFP finds no finite optimum"):
        dmfp.posterior(belief, discount=1, method="dmfp")


@pytest.mark.parametrize(
    ("law", "temperature"),
    [
        (None, 0.0),
        (None, 0.7),
        (stats.uniform(), 0.0),
        (stats.expon(), 0.7),
        (stats.laplace(), 0.0),
        (stats.beta(np.linspace(0.5, 5, 450).reshape(150, 3), 2), 0.0),
    ],
)
def test_mean_and_variance_against_sampling(law, temperature, rng):
    """With uniform rows, Q = ρ + β/(1 - β) times the average over states of max ρ."""
    states, discount, draws = 150, 0.5, 4000
    belief = isotropic_belief(states, 3, rng, alpha=1e6, reward_law=law)
    theory = dmfp.posterior(belief, discount=discount, temperature=temperature, method="dmfp")
    rewards = belief.reward_mean + belief.reward_law.draw(rng, (draws, states, 3))
    best = rewards.max(-1)
    if temperature:
        best = temperature * special.logsumexp(rewards / temperature, axis=-1)
    onward = discount / (1 - discount) * best.mean(-1)
    gain = (theory.q_mean - belief.reward_mean).values
    assert_within_errors(onward.mean(), gain, onward.std() / np.sqrt(draws))
    square = ((best - best.mean(0)) ** 2).mean(-1) * draws / (draws - 1)
    assert_within_errors(square.mean(), theory.v_var.mean(), square.std() / np.sqrt(draws))


@pytest.mark.parametrize("temperature", [0.0, 0.5])
@pytest.mark.parametrize("law", [stats.uniform(), stats.gamma(np.arange(1, 13).reshape(4, 3) / 4)])
def test_two_steps_are_exact_for_any_belief(law, temperature, rng):
    transitions, rewards, available = random_arrays(rng, 4, 3, density=0.5)
    sd = rng.uniform(0.5, 2, rewards.shape)
    belief = dmfp.Belief.from_arrays(transitions, rewards, sd, available=available, reward_law=law)
    settings = {"discount": 0.9, "iterations": 2, "temperature": temperature}
    sampled = dmfp.iterates(belief, draws=40_000, **settings)
    theory = dmfp.iterates(belief, method="dmfp", **settings)
    for name, step in (("q_var", 0), ("v_mean", 0), ("v_var", 0), ("q_mean", 1)):
        assert_within_errors(sampled[name][step], theory[name][step], sampled[f"{name}_se"][step])


def test_variance_of_outcomes_that_pay_differently(rng):
    belief = learned_belief(grid(3), 10, rng, reward_noise=0.1)
    theory = dmfp.posterior(belief, discount=0.9, horizon=1, method="dmfp")
    sampled = dmfp.posterior(belief, discount=0.9, horizon=1, draws=20_000)
    assert (theory.q_var > 2 * belief.reward_sd**2).any()
    assert_within_errors(sampled.q_var, theory.q_var, sampled.q_var_se)


@pytest.mark.parametrize("temperature", [0.0, 0.5])
@pytest.mark.parametrize("horizon", [None, 0, 3])
def test_policy_evaluation_is_the_plugin(temperature, horizon, rng):
    belief, _ = random_belief(rng, stats.expon())
    policy = random_policy(rng, belief.space.available)
    settings = {"discount": 0.9, "policy": policy, "temperature": temperature, "horizon": horizon}
    theory, plugin = (dmfp.posterior(belief, method=m, **settings) for m in ("dmfp", "plugin"))
    assert theory.q_mean.equals(plugin.q_mean)
    variance = ((policy * belief.reward_sd) ** 2).sum(-1) * (horizon != 0)
    assert theory.v_var.values == pytest.approx(variance)


@pytest.mark.parametrize("temperature", [0.0, 0.5])
def test_iterates_from_any_start_reach_one_fixed_point(temperature, rng):
    transitions, rewards, _ = random_arrays(rng, 5, 3)
    belief, start = dmfp.Belief.from_arrays(transitions, rewards, 1), 50 * rng.normal(size=(5, 3))
    settings = {"discount": 0.7, "method": "dmfp", "temperature": temperature}
    path = dmfp.iterates(belief, iterations=80, initial=start, **settings)
    known = maximum(start, 0.0, temperature=temperature).mean  # Q⁰ has no variance
    assert path.q_mean[0].values == pytest.approx(rewards + 0.7 * transitions @ known)
    second = maximum(path.q_mean[0].values, 1.0, temperature=temperature)
    assert path.q_mean[1].values == pytest.approx(rewards + 0.7 * transitions @ second.mean)
    assert path.v_var[0].values == pytest.approx(second.variance)
    limit = dmfp.posterior(belief, **settings)
    for name in ("q_mean", "v_mean", "v_var"):
        assert path[name][-1].values == pytest.approx(limit[name].values, abs=1e-8)


def test_a_horizon_is_an_iterate(rng):
    belief = episodic_belief(rng, step_cost=0)
    path = dmfp.iterates(belief, discount=1, iterations=6, method="dmfp")
    result = dmfp.posterior(belief, discount=1, horizon=6, method="dmfp")
    for name in ("q_mean", "q_var", "v_mean", "v_var"):
        assert result[name].values == pytest.approx(path[name][-1].values)


def test_an_isotropic_belief_needs_one_quadrature(rng, monkeypatch):
    calls = []
    monkeypatch.setattr(mean_field, "maximum", lambda *a, **k: calls.append(1) or maximum(*a, **k))
    belief = isotropic_belief(300, 4, rng)
    dmfp.posterior(belief, discount=0.99, method="dmfp")
    dmfp.iterates(belief, discount=0.9, iterations=50, method="dmfp")
    assert len(calls) == 2


@pytest.mark.parametrize("actions", [2, 1000])
def test_equation_52_in_closed_form(actions):
    belief = dmfp.Belief.from_arrays(1, np.full((3, actions), 0.5), 2)
    settings = {"discount": 0.9, "method": "dmfp", "maximum": "gumbel"}
    path = dmfp.iterates(belief, iterations=20, **settings).q_mean[:, 0, 0].values
    closed = [mean_field.gumbel_mean(0.5, 2, actions, 0.9, k) for k in range(1, 21)]
    assert path == pytest.approx(closed)
    limit = mean_field.gumbel_mean(0.5, 2, actions, 0.9, None)
    assert dmfp.posterior(belief, **settings).q_mean.values == pytest.approx(limit)


@pytest.mark.parametrize("ends", [False, True])
def test_stability_against_finite_differences(ends, rng):
    belief = episodic_belief(rng, 0.1) if ends else isotropic_belief(4, 3, rng)
    solver = mean_field.mean_field_solver(belief, Objective(0.9))
    q = solver.solution.q

    def sweep(q):
        return solver.bellman.backup(solver.reducer.values(q)).ravel()

    steps = 1e-3 * np.eye(q.size).reshape(-1, *q.shape)
    numerical = np.transpose([sweep(q + step) - sweep(q - step) for step in steps]) / 2e-3
    assert jacobian(solver) @ np.eye(q.size) == pytest.approx(numerical, abs=1e-4)
    radius = spectral_radius(solver)
    assert radius == pytest.approx(np.abs(np.linalg.eigvals(numerical)).max(), abs=1e-4)
    assert radius < 0.89 if ends else radius == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("law", "options", "message"),
    [
        (None, {"maximum": "best"}, "choose from exact"),
        (None, {"maximum": "aven", "temperature": 1}, "does not define a temperature"),
        (stats.expon(), {"maximum": "gumbel"}, "for Gaussian rewards"),
        (stats.cauchy(), {}, "finite, positive variance"),
        (stats.poisson(3), {}, "frozen continuous"),
        (stats.expon, {}, "frozen continuous"),
        (stats.gamma([1, 2]), {}, "shape"),
    ],
)
def test_refusals(law, options, message, rng):
    def ask():
        belief = isotropic_belief(3, 2, rng, reward_law=law)
        dmfp.posterior(belief, discount=0.9, method="dmfp", **options)

    with pytest.raises(dmfp.InputError, match=message):
        ask()


def test_slip_in_equation_1_the_sum_starts_at_time_0(rng):
    transitions, rewards, _ = random_arrays(rng, 4, 1)
    q = dmfp.solve(dmfp.MDP.from_arrays(transitions, rewards), discount=0.5).q.values
    terms = [np.linalg.matrix_power(0.5 * transitions[:, 0], t) @ rewards for t in range(60)]
    assert q == pytest.approx(sum(terms))
    assert q - sum(terms[1:]) == pytest.approx(rewards)


def test_slip_in_equations_9_and_10_the_sign_of_the_coupling(rng):
    """The iterates zero the bracket of eq. 8. That of eqs. 9 and 10 would make β negative."""
    transitions, rewards, _ = random_arrays(rng, 4, 2)
    belief = dmfp.Belief.from_arrays(transitions, rewards + 5, 0)
    first, second = dmfp.iterates(belief, discount=0.9, iterations=2, method="plugin").q_mean.values
    coupling = 0.9 * transitions @ first.max(-1)
    assert second - belief.reward_mean - coupling == pytest.approx(0, abs=1e-12)
    assert (second - belief.reward_mean + coupling > 1).all()


@pytest.mark.parametrize("policy", [None, np.full((6, 2), 0.5)])
def test_slips_in_equations_46_to_50_average_the_state_and_centre_the_reward(policy, rng):
    """Against Q², whose mean DMFP gives exactly at any N."""
    means, draws = np.linspace(1, 3, 12).reshape(6, 2), 20_000
    reduce = (lambda q: q.max(-1)) if policy is None else (lambda q: q.mean(-1))
    expect = (lambda q: dmfp.expected_max(q, 1)) if policy is None else reduce
    q = plain_iterate(*plain_draws(rng, np.ones((6, 2, 6)), means, 1, draws), 0.9, 2, reduce)
    sampled, se = q.mean(0), q.std(0) / np.sqrt(draws)
    belief = dmfp.Belief.from_arrays(1, means, 1)
    ours = dmfp.posterior(belief, discount=0.9, horizon=2, policy=policy, method="dmfp")
    assert_within_errors(sampled, ours.q_mean, se)
    one_state = [means + 0.9 * value for value in expect(means)]
    uncentred = means + 0.9 * expect(means + means).mean()
    for printed in (*one_state, uncentred):
        assert (np.abs(sampled - printed) > critical_z(12) * se).all()

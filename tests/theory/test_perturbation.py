"""The finite Dirichlet mean and the expansions of section 3 of Stamatescu (2025), by sampling."""

import numpy as np
import pytest
from random_models import plain_draws, random_arrays, random_policy
from statistics_checks import assert_within_errors

import dmfp
from dmfp.models.learned import isotropic_belief
from dmfp.solvers.objective import Objective
from dmfp.studies.policy_evaluation import compute as study
from dmfp.theory.dirichlet_mean import dirichlet_mean
from dmfp.theory.perturbation import weak_coupling, weak_coupling_series, weak_noise


def assert_mean_of(draws, expected):
    assert_within_errors(draws.mean(0), expected, draws.std(0) / np.sqrt(len(draws)))


@pytest.mark.parametrize("outcomes_pay", [False, True])
def test_dirichlet_mean(outcomes_pay, rng):
    alpha = 2 * random_arrays(rng, 4, 2, density=0.5)[0] + 0.2
    values, rewards = rng.exponential(size=4), rng.normal(size=alpha.shape) * outcomes_pay
    belief = dmfp.Belief.from_arrays(alpha, rewards if outcomes_pay else np.ones((4, 2)), 1)
    transitions, paid = plain_draws(rng, alpha, rewards, 0, 100_000)
    draws, theory = paid + 0.8 * transitions @ values, dirichlet_mean(belief, values, 0.8)
    assert_mean_of(draws, theory.mean)
    assert_mean_of((draws - theory.mean) ** 2, theory.variance)
    assert_mean_of((draws - theory.mean) ** 3, theory.third)


@pytest.mark.parametrize(("temperature", "rewards"), [(0, (3, 2)), (0.7, (3, 2)), (0.7, (3, 2, 3))])
def test_each_weak_coupling_coefficient(temperature, rewards, rng):
    """Few states and small α make the returns to a row, which the plug-in misses, large."""
    alpha = random_arrays(rng, 3, 2)[0] + 0.1
    means, sd = 2 * rng.normal(size=rewards), rng.uniform(0.5, 1.5, (3, 2))
    policy = random_policy(rng, np.ones((3, 2)))
    belief = dmfp.Belief.from_arrays(alpha, means, sd)
    series = weak_coupling_series(belief, Objective(0.5, None, policy, temperature))

    transitions, rewards = plain_draws(rng, alpha, means, sd, 200_000)
    q, v = [rewards], [(policy * (rewards - temperature * np.log(policy))).sum(-1)]
    for _ in range(2):
        q.append(np.einsum("dsat,dt->dsa", transitions, v[-1]))
        v.append((policy * q[-1]).sum(-1))
    for terms, mean, variance in ((q, *series[:2]), (v, *series[2:])):
        centred = [term - centre for term, centre in zip(terms, mean, strict=True)]
        for order in range(3):
            assert_mean_of(terms[order], mean[order])
            product = sum(centred[k] * centred[order - k] for k in range(order + 1))
            assert_mean_of(product, variance[order])


def test_weak_coupling_with_terminal_states_and_unavailable_actions(rng):
    alpha, means, available = random_arrays(rng, 4, 3)
    alpha[0], means[0] = np.eye(4)[0], 0
    sd = np.array([[0], [1], [1], [1]]) * np.ones(3)
    belief = dmfp.Belief.from_arrays(alpha, means, sd, available=available)
    policy = random_policy(rng, available) * belief.space.live
    sampled = dmfp.posterior(belief, discount=0.1, policy=policy, draws=50_000)
    for name, theory in weak_coupling(belief, Objective(0.1, None, policy))._asdict().items():
        assert_within_errors(sampled[name], theory, sampled[f"{name}_se"])


@pytest.mark.parametrize(("fixed", "temperature"), [(True, 0.0), (False, 0.0), (False, 0.3)])
def test_weak_noise_is_the_limit_of_much_data(fixed, temperature, rng):
    transitions, _, available = random_arrays(rng, 5, 3, density=0.5)
    rewards = rng.normal(size=transitions.shape)
    belief = dmfp.Belief.from_arrays(1e7 * transitions, rewards, 3e-4, available=available)
    policy = random_policy(rng, available) if fixed else None
    sampled = dmfp.posterior(
        belief, discount=0.9, policy=policy, temperature=temperature, draws=20_000
    )
    theory = weak_noise(belief, Objective(0.9, None, policy, temperature))
    for name, expected in theory._asdict().items():
        unit = np.abs(expected).max() if "var" in name else 1  # variances here are near 1e-7
        assert_within_errors(sampled[name] / unit, expected / unit, sampled[f"{name}_se"] / unit)


def test_the_fitted_order_shows_a_wrong_coefficient(monkeypatch):
    settings = study.Settings(
        seed=0,
        states=3,
        actions=2,
        alpha=0.5,
        discounts=[0.02, 0.05, 0.1, 0.2],
        fit_to=0.2,
        batches=20,
        flat_states=[3, 6, 12],
        flat_draws=50,
        draws=2000,
    )
    results = [task() for task in study.tasks(settings)]
    right = study.combine(settings, results).sel(order=2)
    assert_within_errors(right.error_order, 3, right.error_order_se)

    def without_second_order(belief, objective):
        series = weak_coupling_series(belief, objective)
        return series._make((terms.T * [1, 1, 0]).T for terms in series)

    monkeypatch.setattr(study, "weak_coupling_series", without_second_order)
    assert (study.combine(settings, results).error_order.sel(order=2) < 2.2).all()


def test_refusals(rng):
    flat, policy = isotropic_belief(9, 4, rng), np.full((9, 4), 0.25)
    for belief, objective, message in [
        (flat, Objective(0.5), "given policy"),
        (flat, Objective(0.5, 3, policy), "horizon"),
        (isotropic_belief(10_000, 1, rng), Objective(0.5), "up to"),
    ]:
        with pytest.raises(dmfp.InputError, match=message):
            weak_coupling(belief, objective)

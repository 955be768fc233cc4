import numpy as np
import pytest
from statistics_checks import assert_within_errors

import dmfp
from dmfp.io.netcdf import settings_of
from dmfp.models.environments import garnet, river_swim
from dmfp.models.learned import learned_belief

RIVALS = ["ube", "pombu", "exact_ube"]


@pytest.fixture
def toy():
    """0 → 2 or 1, 2 → 3 or the end; state 3 pays 100, and state 4 is terminal."""
    alpha = np.zeros((5, 1, 5))
    alpha[0, 0, [2, 1]] = 58.5, 31.5
    alpha[2, 0, [3, 4]] = 44.1, 53.9
    alpha[[1, 3, 4], 0, 4] = 1
    return dmfp.Belief.from_arrays(alpha, [[0], [0], [0], [100], [0]], 0)


def over_seeds(belief, name, **arguments):
    """The exact UBE's mean result, and its standard error."""
    runs = [
        dmfp.posterior(belief, method="exact_ube", draws=400, seed=seed, **arguments)[name]
        for seed in range(25)
    ]
    return np.mean(runs, axis=0), np.std(runs, axis=0, ddof=1) / np.sqrt(len(runs))


def test_pombu_on_the_toy_example(toy):
    result = dmfp.posterior(toy, discount=1, method="pombu")
    assert result.v_mean[0] == pytest.approx(29.25)
    assert result.v_var[0] == pytest.approx(21.3125)


def test_exact_ube_gives_the_toy_example_its_true_variance(toy):
    mean, se = over_seeds(toy, "v_var", discount=1)
    assert_within_errors(mean[0], 15.6875, se[0])


def test_a_floor_of_zero_drops_the_negative_local_term(toy):
    result = dmfp.posterior(toy, discount=1, method="exact_ube", u_min=0)
    assert result.v_var[0] == pytest.approx(0.65 * 25)


def test_ube_on_the_toy_example(toy):
    q_max = 100 * (1 + 0.35 + 0.65 * 1.45)
    result = dmfp.posterior(toy, discount=1, method="ube")
    assert result.v_var[0] == pytest.approx(q_max**2 * (1 / 91 + 0.65 / 99))


def test_ube_counts_every_state_under_a_prior():
    belief = dmfp.Belief.from_arrays(0.5, np.full((6, 2), -2.0), 3.0)
    result = dmfp.posterior(belief, discount=0.5, method="ube")
    np.testing.assert_allclose(result.q_var, (9 + 4**2 * 5 / 4) / (1 - 0.25))


def test_exact_ube_matches_sampling_without_cycles(rng):
    alpha = np.triu(rng.uniform(0.2, 2, (2, 6, 6)), 1).swapaxes(0, 1)
    alpha[5, :, 5] = 1
    live = (np.arange(6) < 5)[:, None]
    belief = dmfp.Belief.from_arrays(alpha, rng.normal(size=(6, 2)) * live, 0.3 * live)
    arguments = {"discount": 0.9, "policy": rng.dirichlet([1, 1], 6)}
    sampled = dmfp.posterior(belief, draws=40_000, **arguments)
    for name in ("q_var", "v_var"):
        mean, se = over_seeds(belief, name, **arguments)
        assert_within_errors(mean, sampled[name], np.hypot(se, sampled[f"{name}_se"]))


@pytest.mark.parametrize("method", RIVALS)
def test_optimal_values_mean_the_greedy_policy(method, rng):
    belief = learned_belief(garnet(12, 3, 3, rng), 5, rng)
    q = dmfp.posterior(belief, discount=0.9, method="plugin").q_mean
    arguments = {"discount": 0.9, "method": method, "draws": 20}
    optimal = dmfp.posterior(belief, **arguments)
    greedy = dmfp.posterior(belief, policy=1.0 * (q == q.max("action")), **arguments)
    np.testing.assert_allclose(optimal.q_mean, q)
    np.testing.assert_allclose(optimal.q_var, greedy.q_var, rtol=1e-6)


def test_only_the_exact_ube_records_draws(toy):
    exact = dmfp.posterior(toy, discount=1, method="exact_ube", draws=7, seed=3)
    assert settings_of(exact).items() >= {"draws": 7, "seed": 3}.items()
    assert "draws" not in settings_of(dmfp.posterior(toy, discount=1, method="pombu"))


@pytest.mark.parametrize("method", [*RIVALS, "closure"])
@pytest.mark.parametrize("extra", [{"horizon": 3}, {"temperature": 1.0}])
def test_an_undefined_combination_names_the_methods_that_define_it(toy, method, extra):
    with pytest.raises(dmfp.InputError, match="use sampling, plugin, dmfp"):
        dmfp.posterior(toy, discount=0.9, method=method, **extra)


def test_a_bad_floor_is_refused(toy):
    with pytest.raises(dmfp.InputError, match="u_min"):
        dmfp.posterior(toy, discount=1, method="exact_ube", u_min="low")


def test_cycles_do_not_make_the_exact_ube_certain(rng):
    belief = learned_belief(river_swim(), 20, rng)
    result = dmfp.posterior(belief, discount=0.95, method="exact_ube", draws=200)
    assert (result.q_sd >= belief.reward_sd).all()


def test_the_closure_gives_the_toy_example_its_true_variance(toy):
    assert dmfp.posterior(toy, discount=1, method="closure").v_var[0] == pytest.approx(15.6875)


@pytest.mark.parametrize("method", ["ube", "pombu", "exact_ube"])
def test_a_certain_state_has_no_negative_variance(method):
    belief = dmfp.Belief.from_arrays([[[3, 1]], [[0, 2]]], [[0], [2]], 0)
    result = dmfp.posterior(belief, discount=0.9, method=method, draws=10)
    assert 0 <= result.v_sd[1] < 1e-4
    assert 0 <= result.q_sd[1, 0] < 1e-4

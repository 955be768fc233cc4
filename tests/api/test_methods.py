import numpy as np
import pytest
import xarray as xr
from scipy import stats
from statistics_checks import assert_within_errors

import dmfp
from dmfp.io.netcdf import settings_of
from dmfp.models.environments import grid
from dmfp.models.learned import isotropic_belief, learned_belief


def inflated(belief, *, discount, factor=2.0, **settings):
    result = dmfp.posterior(belief, discount=discount, method="dmfp", **settings)
    return xr.Dataset({"q_mean": result.q_mean, "q_var": factor * result.q_var})


@pytest.fixture
def belief(rng):
    available = np.array([[1, 1, 1], [1, 0, 1], [0, 1, 0], [1, 1, 1]])
    means, sds = rng.random((2, 4, 3))
    return dmfp.Belief.from_arrays(0.5, means, sds, available=available, states=list("dcba"))


@pytest.mark.parametrize("asked", [{}, {"horizon": 3, "temperature": 0.2}])
def test_a_function_is_a_method(belief, asked):
    own = dmfp.posterior(belief, discount=0.8, method=inflated, factor=4, **asked)
    known = dmfp.posterior(belief, discount=0.8, method="dmfp", **asked)
    xr.testing.assert_allclose(own.q_mean, known.q_mean)
    xr.testing.assert_allclose(own.q_sd, 2 * known.q_sd)
    assert own.v_mean.isnull().all()
    assert settings_of(own).items() >= {"method": "inflated", "factor": 4}.items()


def test_an_own_result_is_matched_by_label_and_has_iterates(belief):
    def shuffled(belief, *, discount, horizon):
        return inflated(belief, discount=discount, horizon=horizon).sortby("state").transpose()

    own = dmfp.iterates(belief, discount=0.8, iterations=3, method=shuffled)
    known = dmfp.iterates(belief, discount=0.8, iterations=3, method="dmfp")
    xr.testing.assert_allclose(own.q_mean, known.q_mean)


def test_a_function_that_names_draws_and_seed_gets_them(belief):
    def sampled(belief, *, discount, draws, seed):
        return dmfp.posterior(belief, discount=discount, draws=draws, seed=seed)

    arguments = {"discount": 0.5, "draws": 7, "seed": 3}
    own = dmfp.posterior(belief, method=sampled, **arguments)
    xr.testing.assert_equal(own.v_var, dmfp.posterior(belief, **arguments).v_var)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda result: None, "must return a Dataset"),
        (lambda result: result[["q_mean"]], "q_mean and q_var"),
        (lambda result: result.isel(state=[0, 1]), "has shape"),
        (lambda result: -result, "at least 0"),
        (lambda result: result * np.nan, "finite"),
    ],
)
def test_a_wrong_own_result_is_refused(belief, spoil, message):
    def wrong(belief, *, discount):
        return spoil(inflated(belief, discount=discount))

    with pytest.raises(dmfp.InputError, match=message):
        dmfp.posterior(belief, discount=0.5, method=wrong)
    with pytest.raises(dmfp.InputError, match="horizon"):
        dmfp.posterior(belief, discount=0.5, method=wrong, horizon=2)


@pytest.mark.parametrize("name", ["exact", "gumbel", "jensen"])
def test_a_function_is_a_maximum(belief, name):
    def own(mean, sd):
        assert np.isfinite(mean).all()
        return dmfp.expected_max(mean, sd, name)

    results = [dmfp.posterior(belief, discount=0.95, method="dmfp", maximum=m) for m in (own, name)]
    np.testing.assert_allclose(results[0].q_mean, results[1].q_mean, rtol=1e-7)
    assert settings_of(results[0])["maximum"] == "own"
    with pytest.raises(dmfp.InputError, match="one for each row"):
        dmfp.posterior(belief, discount=0.9, method="dmfp", maximum=lambda mean, sd: mean + sd)


@pytest.mark.parametrize("horizon", [None, 0, 4])
def test_the_closed_form_is_a_method(rng, horizon):
    belief = isotropic_belief(40, 2, rng)
    theory = dmfp.posterior(belief, discount=0.8, horizon=horizon, method="isotropic")
    sampled = dmfp.posterior(belief, discount=0.8, horizon=horizon, draws=1000)
    assert_within_errors(theory.q_mean, sampled.q_mean, sampled.q_mean_se)
    assert_within_errors(theory.q_var, sampled.q_var, sampled.q_var_se)


def test_the_closed_form_refuses_other_beliefs(belief, rng):
    for other in (belief, isotropic_belief(4, 2, rng, reward_law=stats.expon())):
        with pytest.raises(dmfp.InputError, match="same alpha"):
            dmfp.posterior(other, discount=0.9, method="isotropic")


def test_weak_noise_is_a_method_where_episodes_end(rng):
    belief = learned_belief(grid(3), 10**5, rng, reward_noise=0.1)
    asked = {"discount": 1, "policy": np.full((9, 4), 0.25)}
    theory = dmfp.posterior(belief, method="weak_noise", **asked)
    sampled = dmfp.posterior(belief, draws=1000, **asked)
    assert_within_errors(theory.q_var, sampled.q_var, sampled.q_var_se)

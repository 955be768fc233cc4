import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dmfp.theory.maxima import maximum
from dmfp.theory.maxima.skewed import skewed_maximum


@given(st.integers(0, 2**32), st.integers(1, 30))
def test_with_slight_skew_it_is_the_normal_maximum(seed, count):
    rng = np.random.default_rng(seed)
    sd = 10 ** rng.uniform(-6, 0, (20, count)) if seed % 2 else rng.uniform(0.5, 1, (20, count))
    mean = rng.normal(size=sd.shape) * sd.max(axis=-1, keepdims=True)
    mean[:, 1:][rng.random((20, count - 1)) < 0.2] = -np.inf
    result, exact = skewed_maximum(mean, sd, np.full(sd.shape, 2e-4)), maximum(mean, sd)
    largest = sd.max(axis=-1)
    assert (np.abs(result.mean - exact.mean) < 1e-3 * largest).all()
    assert (np.abs(np.sqrt(result.variance) - np.sqrt(exact.variance)) < 2e-3 * largest).all()
    np.testing.assert_allclose(result.chances, exact.chances, atol=5e-3)


@pytest.mark.parametrize("sign", [1, -1])
def test_it_removes_most_of_the_normal_error_on_exponentials(sign):
    # Of n standard exponentials, the largest has mean Σ 1/k, and the least 1/n.
    count = 8
    true = np.sum(1 / np.arange(1, count + 1)) if sign > 0 else -1 / count
    mean, sd = np.full((1, count), float(sign)), np.ones((1, count))
    error = skewed_maximum(mean, sd, np.full((1, count), 2.0 * sign)).mean - true
    assert abs(error) < 0.1 * abs(maximum(mean, sd).mean - true)

import numpy as np
import xarray as xr
from scipy import stats
from statistics_checks import assert_within_errors

from dmfp.studies.shared.limits import limit, nonnegative_limit

SIZES = np.array([10, 20, 50, 100, 400])


def measured(values, se):
    return xr.Dataset({"y": ("states", values), "y_se": ("states", se)}, {"states": SIZES})


def test_the_limit_and_its_error_match_the_scatter_of_repeats(rng):
    se = 0.5 / SIZES
    fits = [limit(measured(rng.normal(0.3 + 7 / SIZES, se), se), "y") for _ in range(300)]
    squares = np.array([((fit.value - 0.3) / fit.se) ** 2 for fit in fits])
    assert_within_errors(squares.mean(), 1, stats.sem(squares))


def test_a_faster_decay_than_the_fit_allows_is_not_taken_for_a_limit():
    fit = nonnegative_limit(measured(100 / SIZES**2, np.full(5, 1e-3)), "y")
    assert fit.se >= -fit.value > 0.05


def test_one_size_gives_no_limit():
    assert np.isnan(limit(measured(1 / SIZES, 0.1 / SIZES).isel(states=[0]), "y").value)

"""Assertions whose bounds come from standard errors."""

import numpy as np
from scipy import stats

FALSE_ALARM = 1e-4


def critical_z(comparisons):
    """The |z| that a correct result exceeds with chance FALSE_ALARM, over all comparisons."""
    return stats.norm.isf(FALSE_ALARM / 2 / comparisons)


def assert_within_errors(measured, expected, se):
    """Entries that are NaN in `measured` are skipped. Where se is 0, only rounding may differ."""
    measured, expected, se = np.broadcast_arrays(*map(np.asarray, (measured, expected, se)))
    known = ~np.isnan(measured)
    assert known.any()
    gap = np.abs(measured - expected)[known]
    allowed = critical_z(known.sum()) * se[known] + 1e-9 * (1 + np.abs(expected[known]))
    assert (gap <= allowed).all(), f"off by {np.max(gap / allowed):.2f} times the bound"

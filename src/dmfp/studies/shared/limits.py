"""What a measured quantity tends to as the number of states N grows.

A negative exponent in N does not show that a quantity tends to 0, since a + b/N has one too.
"""

import numpy as np
import xarray as xr

from dmfp.studies.shared.verdicts import Measured


def limit(data: xr.Dataset, name: str, power: int = 1, dim: str = "states") -> Measured:
    """Fit a + b / N^power to `name` along `dim` by weighted least squares, and return a.

    The result is NaN if fewer than two sizes have a value and a standard error.
    """
    sizes, values, se = data[dim].values, data[name].values, data[f"{name}_se"].values
    usable = np.isfinite(values) & (se > 0)
    if usable.sum() < 2:
        return Measured(np.nan, np.nan)
    design = np.vander(1.0 / sizes[usable] ** power, 2, increasing=True) / se[usable, None]
    weights = np.linalg.pinv(design)[0]
    return Measured(float(weights @ (values[usable] / se[usable])), float(np.linalg.norm(weights)))


def nonnegative_limit(data: xr.Dataset, name: str) -> Measured:
    """`limit` along `states`, of a quantity that cannot be negative.

    A negative fit is then off by at least its own size, which counts as its error.
    """
    fit = limit(data, name)
    return Measured(fit.value, max(fit.se, -fit.value))


def with_odds(data: xr.Dataset) -> xr.Dataset:
    """Add `odds`, c / (1 - c) for the `correlation` c between Q-values, and its `_se`.

    The odds are the variance that all pairs share over a pair's own, so unlike c they are linear
    in 1/N.
    """
    rest = 1 - data.correlation
    return data.assign(odds=data.correlation / rest, odds_se=data.correlation_se / rest**2)

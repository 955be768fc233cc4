"""Standard errors for quantities that are not plain means."""

from collections.abc import Callable, Mapping

import numpy as np
import xarray as xr

from dmfp.arrays import Floats

GROUPS = 50

FunctionOfMeans = Callable[[Mapping[str, Floats]], Mapping[str, Floats | float]]


def jackknife(
    estimate: FunctionOfMeans, per_draw: Mapping[str, Floats], dim: str = ""
) -> xr.Dataset:
    """Functions of the means of quantities [draw] or [draw, dim], each with its `_se`."""
    draws = len(next(iter(per_draw.values())))
    groups = min(GROUPS, draws)
    starts = np.arange(groups) * draws // groups
    sizes = np.diff(starts, append=draws)
    sums = {name: np.add.reduceat(values, starts) for name, values in per_draw.items()}
    totals = {name: values.sum(axis=0) for name, values in sums.items()}
    whole = estimate({name: total / draws for name, total in totals.items()})
    without = [
        estimate({name: (totals[name] - sums[name][group]) / (draws - size) for name in sums})
        for group, size in enumerate(sizes)
    ]
    variables = {}
    for name, value in whole.items():
        dims = (dim,) * np.ndim(value)
        spread = np.array([estimates[name] for estimates in without]).std(axis=0)
        variables[name], variables[f"{name}_se"] = (
            (dims, value),
            (dims, spread * np.sqrt(groups - 1)),
        )
    return xr.Dataset(variables)


def fitted_power(x: Floats, y: Floats, se: Floats) -> tuple[float, float]:
    """The exponent of y ∝ xᵖ and its standard error, by weighted least squares on logarithms."""
    usable = (y > 0) & (se > 0)
    if usable.sum() < 2:
        return np.nan, np.nan
    weights = (y / np.where(usable, se, 1))[usable] ** 2
    centred = np.log(x[usable]) - np.average(np.log(x[usable]), weights=weights)
    information = np.sum(weights * centred**2)
    return float(np.sum(weights * centred * np.log(y[usable])) / information), information**-0.5


def with_errors(long_names: Mapping[str, str]) -> dict[str, str]:
    """Add a name for the `_se` of each variable."""
    errors = {f"{name}_se": f"standard error of: {text}" for name, text in long_names.items()}
    return {**long_names, **errors}


def mean_and_error(name: str, runs: Floats, dim: str) -> xr.Dataset:
    """The mean of [dim, run] over its runs, and its `_se`."""
    se = runs.std(axis=-1, ddof=1) / np.sqrt(runs.shape[-1])
    return xr.Dataset({name: (dim, runs.mean(axis=-1)), f"{name}_se": (dim, se)})


def logarithmic_stops(last: int) -> list[int]:
    """Counts from 1 to `last`, evenly spread on a logarithmic axis."""
    return sorted({round(stop) for stop in np.geomspace(1, last, 40)})

"""The paper's claims on DMFP's errors as the number of states grows."""

from collections.abc import Iterator

import xarray as xr

from dmfp.io.netcdf import settings_of
from dmfp.studies.shared.limits import limit, nonnegative_limit
from dmfp.studies.shared.verdicts import Claim, Measured, above, within


def claims(data: xr.Dataset) -> Iterator[Claim]:
    cell = data.sel(states=50, method="nearest")
    yield Claim(
        "Figure 1",
        "The variance is more than twice the reward's",
        f"Var Q / σ² − 1 over all pairs, N = {int(cell.states)}",
        Measured.of(cell, "excess_variance").over(cell.variance - cell.excess_variance),
        above(1.0),
    )
    large = data.sel(states=slice(settings_of(data)["fit_from"], None))
    variance = data.variance.isel(states=-1)
    yield Claim(
        "§5",
        "The variance tends to the reward's as N grows",
        "limit in N of Var Q − σ², as a share of Var Q",
        nonnegative_limit(large, "excess_variance").over(variance),
        within(0.02),
    )
    yield Claim(
        "§1, §5",
        "DMFP's mean becomes exact as N grows",
        "limit in N of its error, in sd",
        limit(large, "paired_error").over(variance**0.5),
        within(0.01),
    )

"""The paper's claims on the values of a given policy."""

from collections.abc import Iterator

import xarray as xr

from dmfp.studies.shared.limits import limit
from dmfp.studies.shared.verdicts import Claim, Measured, above, within

EXACT = 1e-3  # error of a mean, for each unit by which its state's reward is above the average


def claims(data: xr.Dataset) -> Iterator[Claim]:
    # Section 5 says "exact", and later grants an error at finite N. Each reading has its row.
    smallest = data.isel(flat_states=0)
    yield Claim(
        "§5, read at finite N",
        "For a policy under the flat prior, DMFP's mean is exact",
        f"slope of its error on the state's reward, N = {int(smallest.flat_states)}",
        Measured.of(smallest, "flat_error"),
        within(EXACT),
    )
    yield Claim(
        "§5, read as N grows",
        "For a policy under the flat prior, DMFP's mean becomes exact",
        "limit in N of that slope",
        limit(data.isel(flat_states=slice(1, None)), "flat_error", power=2, dim="flat_states"),
        within(EXACT),
    )
    # A series that is wrong at second order has an error of order 2, and a right one of order 3.
    yield Claim(
        "§3.1",
        "β is the parameter of a weak-coupling series",
        "order in β of the second-order variance's error",
        Measured.of(data.sel(moment="var", order=2), "error_order"),
        above(2.5),
    )

"""The paper's claims that the size study tests."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from dmfp.studies.shared.verdicts import BELOW_ZERO, Claim, Measured


def claims(data: xr.Dataset) -> Iterator[Claim]:
    cell = data.sel(states=50, method="nearest")
    yield Claim(
        "Figure 1",
        "The variance is more than twice the reward's",
        f"Var Q / σ² − 1 over all pairs, N = {int(cell.states)}",
        Measured.of(cell, "excess_variance"),
        (1.0, np.inf),
    )
    yield Claim(
        "§5",
        "The variance tends to the reward's as N grows",
        "exponent of Var Q − σ² in N",
        Measured.of(data, "excess_variance_slope"),
        BELOW_ZERO,
    )
    yield Claim(
        "§1, §5",
        "DMFP's mean becomes exact as N grows",
        "exponent of its error in N",
        Measured.of(data, "paired_error_slope"),
        BELOW_ZERO,
    )

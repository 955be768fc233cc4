"""The paper's claims that the horizon study tests."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from dmfp.studies.shared.verdicts import ABOVE_ZERO, Claim, Measured


def claims(data: xr.Dataset) -> Iterator[Claim]:
    finite = data.isel(states=-1, case=data.finite.values == 1)
    rise = Measured.of(finite.isel(case=-1), "excess_variance") - Measured.of(
        finite.isel(case=0), "excess_variance"
    )
    yield Claim(
        "§5",
        "The variance grows with a finite horizon too",
        "variance at the longest horizon − at the shortest",
        rise,
        ABOVE_ZERO,
    )
    tails = data.isel(tail_states=-1)
    yield Claim(
        "§6.1, a conjecture",
        "A horizon that grows with N may bring heavy tails",
        f"excess kurtosis, H = N = {int(tails.tail_states)}",
        Measured.of(tails, "tail_kurtosis"),
        (0.1, np.inf),
    )

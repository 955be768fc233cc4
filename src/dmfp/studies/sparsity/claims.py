"""The paper's claims that the sparsity study tests."""

from collections.abc import Iterator

import xarray as xr

from dmfp.studies.shared.verdicts import ABOVE_ZERO, Claim, Measured


def claims(data: xr.Dataset) -> Iterator[Claim]:
    dmfp = data.sel(estimator="dmfp")
    rise = Measured.of(dmfp.isel(alpha=0), "mean_error") - Measured.of(
        dmfp.isel(alpha=-1), "mean_error"
    )
    yield Claim(
        "§6.1",
        "Sparse transitions break DMFP",
        "error of its mean in sd, at the smallest α − at the largest",
        rise,
        ABOVE_ZERO,
    )

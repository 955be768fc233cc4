"""The paper's claim that sparse transitions break the mean-field theory."""

from collections.abc import Iterator

import xarray as xr

from dmfp.studies.shared.verdicts import CLOSE_MEANS, Claim, Measured, above


def claims(data: xr.Dataset) -> Iterator[Claim]:
    if data.sizes["alpha"] < 2:
        return
    dmfp = data.sel(estimator="dmfp")
    sparse, dense = (Measured.of(dmfp.isel(alpha=index), "mean_error") for index in (0, -1))
    yield Claim(
        "§6.1",
        "Sparse transitions break DMFP",
        "error of its mean in sd, at the smallest α − at the largest",
        sparse - dense,
        above(CLOSE_MEANS),
    )

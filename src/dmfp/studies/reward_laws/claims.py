"""The paper's claims that the reward_laws study tests."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from dmfp.studies.shared.verdicts import Claim, Measured, within


def claims(data: xr.Dataset) -> Iterator[Claim]:
    cells = [data.sel(law=law).isel(actions=-1, states=-1) for law in data.law.values]
    errors = [(Measured.of(c, "gap") - Measured.of(c, "gap_dmfp")).over(c.gap_dmfp) for c in cells]
    yield Claim(
        "Assumption 2",
        "DMFP holds for any law of the mean rewards",
        f"sampled gap over the plug-in / DMFP's − 1, worst law, A = {int(cells[0].actions)}",
        max(errors, key=lambda error: abs(error.value)),
        within(0.05),
    )
    skewed = max(cells, key=lambda cell: float(cell.law_skewness))
    yield Claim(
        "§4.2",
        "Other laws give a Q that is not Gaussian",
        f"skewness, {skewed.law.item()} rewards, N = {int(skewed.states)}",
        Measured.of(skewed, "skewness"),
        (0.1, np.inf),
    )

"""The paper's claims on mean rewards that are not Gaussian."""

from collections.abc import Iterator

import xarray as xr

from dmfp.studies.shared.verdicts import Claim, Measured, above, within

SHAPES = {"skewness": "skewness", "kurtosis": "excess kurtosis"}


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
    # The law and the finite cumulant that are furthest from a Gaussian's 0.
    shapes = [(float(cell[f"law_{name}"]), name, cell) for cell in cells for name in SHAPES]
    if shapes := [shape for shape in shapes if 0 < abs(shape[0]) < float("inf")]:
        own, name, cell = max(shapes, key=lambda shape: abs(shape[0]))
        yield Claim(
            "§4.2",
            "Other laws give a Q that is not Gaussian",
            f"{SHAPES[name]} of Q / of the {cell.law.item()} law, N = {int(cell.states)}",
            Measured.of(cell, name).over(own),
            above(0.5),
        )

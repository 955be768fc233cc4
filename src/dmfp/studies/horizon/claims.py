"""The paper's claim on finite horizons, and its conjecture of heavy tails."""

from collections.abc import Iterator

import xarray as xr

from dmfp.studies.shared.verdicts import Claim, Measured, above, growth

HEAVY = 1.0  # excess kurtosis; Student's t with 10 degrees of freedom has as much


def claims(data: xr.Dataset) -> Iterator[Claim]:
    finite = data.isel(states=-1, case=data.finite.values == 1)
    if finite.sizes["case"] > 1:
        yield Claim(
            "§5",
            "The variance grows with a finite horizon too",
            "variance at the longest horizon / at the shortest − 1",
            growth(finite, "variance", "case"),
            above(0.25),
        )
    # The conjecture names no prior, so it is judged on the study's own and on the sparsest.
    size = int(data.tail_states[-1])
    for rows in data.rows.values[:2]:
        yield Claim(
            "§6.1, a conjecture",
            f"A horizon that grows with N brings heavy tails: {rows}",
            f"excess kurtosis, H = N = {size}",
            Measured.of(data.sel(rows=rows, tail_states=size, steps=size), "kurtosis_by_rows"),
            above(HEAVY),
        )

"""The paper's claims that the dependence study tests."""

from collections.abc import Iterator

import xarray as xr

from dmfp.studies.shared.verdicts import ABOVE_ZERO, Claim, Measured


def claims(data: xr.Dataset) -> Iterator[Claim]:
    large = data.isel(states=-1)
    independent = Measured.of(large.sel(dependence="independent"), "correlation")
    strongest = [name for name in data.dependence.values if name.startswith("rewards")][-1]
    for case, words in (
        (strongest, "Correlated mean rewards"),
        ("one sparse row", "Shared transitions"),
    ):
        rise = Measured.of(large.sel(dependence=case), "correlation") - independent
        yield Claim(
            "§6.1",
            f"{words} make the Q-values dependent",
            f"correlation added by '{case}', N = {int(large.states)}",
            rise,
            ABOVE_ZERO,
        )

"""The paper's claims that the deep_sea study tests."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from dmfp.studies.shared.verdicts import ABOVE_ZERO, Claim, Measured


def claims(data: xr.Dataset) -> Iterator[Claim]:
    regret = data.regret.isel(size=-1)
    se = regret.std("seed", ddof=1) / np.sqrt(data.sizes["seed"])
    if {"psrl", "dmfp"} <= set(data.agent.values):
        psrl, dmfp = (
            Measured(float(regret.sel(agent=a).mean()), float(se.sel(agent=a)))
            for a in ("psrl", "dmfp")
        )
        yield Claim(
            "§6.2, a proposal",
            "The theory yields a useful exploration bonus",
            f"regret of posterior sampling − of DMFP, DeepSea({int(regret['size'])})",
            psrl - dmfp,
            ABOVE_ZERO,
        )

"""The paper's claims that Figures 1 and 2 test, on the last iterate of the Q-value they show."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from dmfp.studies.paper.shown import shown_pair
from dmfp.studies.shared.verdicts import (
    CLOSE_MEANS,
    TEXTBOOK,
    Claim,
    Measured,
    above,
    below,
    growth,
    within,
)

ROUNDING = 1e-9  # of the largest value; a ratio of larger changes keeps six digits


def _last_iterate(data: xr.Dataset) -> xr.Dataset:
    return shown_pair(data).isel(iteration=-1)


def figure1(data: xr.Dataset) -> Iterator[Claim]:
    pair = _last_iterate(data)
    sampled, dmfp, plugin = (
        Measured.of(pair.sel(estimator=name), "q_mean") for name in ("sampling", "dmfp", "plugin")
    )
    sd = pair.q_var.sel(estimator="sampling") ** 0.5
    yield Claim(
        "Figure 1",
        "DMFP agrees with the sampled mean",
        "sampled mean − DMFP's, in sd",
        (sampled - dmfp).over(sd),
        within(CLOSE_MEANS),
    )
    yield Claim(
        "Figure 1",
        "The plug-in lies below the mean",
        "sampled mean − plug-in, in sd",
        (sampled - plugin).over(sd),
        above(CLOSE_MEANS),
    )
    yield Claim(
        "§5" + TEXTBOOK,
        "DMFP's map is a contraction, so its fixed point is stable",
        "last change in its iterates above rounding / the one before",
        contraction(data.q_mean.sel(estimator="dmfp")),
        below(1 - 1e-5),
    )


def contraction(iterates: xr.DataArray) -> Measured:
    """The ratio of successive changes, taken before they are lost in rounding."""
    steps = abs(iterates.diff("iteration")).max(["state", "action"]).values
    if len(steps) < 2:
        return Measured(np.nan)
    lost = steps[:-1] <= ROUNDING * float(np.abs(iterates).max())
    if lost.all():  # the first iterate is the fixed point
        return Measured(0.0)
    last = np.flatnonzero(~lost)[-1]
    return Measured(steps[last + 1]).over(steps[last])


def figure2(data: xr.Dataset) -> Iterator[Claim]:
    if data.sizes["discount"] < 2:
        return
    pair = _last_iterate(data).sel(estimator="sampling")
    yield Claim(
        "Figure 2",
        "The variance grows with the discount",
        "variance at the largest β / at the smallest − 1",
        growth(pair, "q_var", "discount"),
        above(0.25),
    )

"""The paper's claims that the approximate means become right as data grow."""

from collections.abc import Iterator

import xarray as xr

from dmfp.studies.shared.verdicts import Claim, Measured, below

MIN_GROWTH = 400  # of the visits; an error that falls as 1/√n is then half of what is allowed


def claims(data: xr.Dataset) -> Iterator[Claim]:
    if data.visits[-1] < MIN_GROWTH * data.visits[0]:
        return
    span = f"{int(data.visits[-1]):,} visits / at {int(data.visits[0])}"
    for estimator, where, subject in (("plugin", "§3.1", "The plug-in"), ("dmfp", "§6.1", "DMFP")):
        rows = [data.sel(estimator=estimator, environment=name) for name in data.environment.values]
        left = [Measured.of(row.isel(visits=-1), "mean_gap").over(row.mean_gap[0]) for row in rows]
        yield Claim(
            where,
            f"{subject} becomes right as data grow",
            f"error of its mean at {span}, worst MDP",
            max(left, key=lambda share: share.value),
            below(0.1),
        )

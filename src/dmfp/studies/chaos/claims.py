"""The paper's claims that Q-values become independent and Gaussian, and forget their past."""

from collections.abc import Iterator

import xarray as xr

from dmfp.io.netcdf import settings_of
from dmfp.studies.shared.limits import nonnegative_limit, with_odds
from dmfp.studies.shared.verdicts import Claim, Measured, within

SUBJECTS = {"optimal": "Optimal Q-values", "uniform policy": "A fixed policy's Q-values"}


def claims(data: xr.Dataset) -> Iterator[Claim]:
    large = with_odds(data).sel(states=slice(settings_of(data)["fit_from"], None))
    for problem, subject in SUBJECTS.items():
        yield Claim(
            "§4",
            f"{subject} decorrelate as N grows",
            "limit in N of c / (1 − c), for the correlation c",
            nonnegative_limit(large.sel(problem=problem), "odds"),
            within(0.05),
        )
    largest = data.sel(problem="optimal").isel(states=-1)
    for name, shape, words in (
        ("skewness", "symmetry", "skewness"),
        ("kurtosis", "tails", "excess kurtosis"),
    ):
        yield Claim(
            "§4.2",
            f"Gaussian rewards give Q a Gaussian's {shape} at large N",
            f"{words}, N = {int(largest.states)}",
            Measured.of(largest, name),
            within(0.1),
        )
    yield Claim(
        "§4.2",
        "There is no correlation across time",
        "correlation of Q¹ and Q²",
        Measured.of(data.sel(iteration=2), "memory"),
        within(0.1),
    )

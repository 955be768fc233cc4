"""The paper's claims that the chaos study tests."""

from collections.abc import Iterator

import xarray as xr

from dmfp.studies.shared.verdicts import BELOW_ZERO, Claim, Measured, within


def claims(data: xr.Dataset) -> Iterator[Claim]:
    for problem, values in zip(
        data.problem.values, ("Optimal Q-values", "A fixed policy's Q-values"), strict=True
    ):
        slope = Measured.of(data.sel(problem=problem), "covariance_slope")
        yield Claim(
            "§4",
            f"{values} decorrelate as N grows",
            "exponent of c / (1 − c) in N, for the correlation c",
            slope,
            BELOW_ZERO,
        )
    large = data.isel(problem=0, states=-1)
    for name, words in (("skewness", "skewness"), ("kurtosis", "excess kurtosis")):
        yield Claim(
            "§4.2",
            "Gaussian rewards give Gaussian Q at large N",
            f"{words}, N = {int(large.states)}",
            Measured.of(large, name),
            within(0.1),
        )
    yield Claim(
        "§4.2",
        "There is no correlation across time",
        "correlation of Q¹ and Q²",
        Measured.of(data.sel(iteration=2), "memory"),
        within(0.1),
    )

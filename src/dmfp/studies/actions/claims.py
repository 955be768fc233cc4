"""The paper's claims that the actions study tests."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from dmfp.studies.shared.verdicts import ABOVE_ZERO, BELOW_ZERO, Claim, Measured, within


def claims(data: xr.Dataset) -> Iterator[Claim]:
    def excess(cell: xr.Dataset, estimator: str) -> Measured:
        theory, sampled = (
            Measured.of(cell.sel(estimator=name), "expected_max")
            for name in (estimator, "sampling")
        )
        return theory - sampled

    many = data.sel(rewards="identical").isel(actions=-1)
    exact, at = many.expected_max.sel(estimator="exact"), f"A = {int(many.actions)}"
    yield Claim(
        "eq. 52",
        "Gumbel's law gives the maximum of many actions",
        f"Gumbel / sampled − 1, {at}",
        excess(many, "gumbel").over(exact),
        within(0.05),
    )
    misses = np.abs(many.expected_max - exact)
    ratio = Measured(float(misses.sel(estimator="penultimate"))).over(
        misses.sel(estimator="gumbel")
    )
    yield Claim(
        "§5.1",
        "The type III law improves on Gumbel's",
        f"its error / Gumbel's, against quadrature, {at}",
        ratio,
        (-np.inf, 1.0),
    )
    cells = [
        data.sel(rewards=r, actions=a) for r in data.rewards.values for a in data.actions.values
    ]
    for name, words in (("aven", "Aven's"), ("bertsimas", "Bertsimas, Natarajan and Teo's")):
        least = min((excess(cell, name) for cell in cells), key=lambda gap: gap.value)
        yield Claim(
            "§5.1",
            f"{words} is an upper bound",
            "least of bound − sampled maximum",
            least,
            ABOVE_ZERO,
        )
    most = max((excess(cell, "jensen") for cell in cells), key=lambda gap: gap.value)
    yield Claim(
        "§5.1", "Jensen's is a lower bound", "greatest of bound − sampled maximum", most, BELOW_ZERO
    )

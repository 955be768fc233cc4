"""The paper's claims on the expected maximum, and the known bounds that it quotes."""

from collections.abc import Iterator

import xarray as xr

from dmfp.studies.shared.verdicts import TEXTBOOK, Claim, Measured, above, below, within

UPPER_BOUNDS = {"aven": "Aven's", "bertsimas": "Bertsimas, Natarajan and Teo's"}


def claims(data: xr.Dataset) -> Iterator[Claim]:
    many = data.sel(rewards="identical").isel(actions=-1)
    exact, at = many.expected_max.sel(estimator="exact"), f"A = {int(many.actions)}"
    yield Claim(
        "eq. 52",
        "Gumbel's law gives the maximum of many actions",
        f"Gumbel / sampled − 1, {at}",
        _overshoot(many, "gumbel").over(exact),
        within(0.05),
    )
    misses = abs(many.expected_max - exact)
    yield Claim(
        "§5.1",
        "The type III law improves on Gumbel's",
        f"its error / Gumbel's, against quadrature, {at}",
        Measured(float(misses.sel(estimator="penultimate"))).over(misses.sel(estimator="gumbel")),
        below(1.0),
    )
    cells = [
        data.sel(rewards=r, actions=a) for r in data.rewards.values for a in data.actions.values
    ]
    for name, owner in UPPER_BOUNDS.items():
        yield Claim(
            "§5.1" + TEXTBOOK,
            f"{owner} is an upper bound",
            "least of bound − sampled maximum",
            min((_overshoot(cell, name) for cell in cells), key=lambda gap: gap.value),
            above(0.0),
        )
    yield Claim(
        "§5.1" + TEXTBOOK,
        "Jensen's is a lower bound",
        "greatest of bound − sampled maximum",
        max((_overshoot(cell, "jensen") for cell in cells), key=lambda gap: gap.value),
        below(0.0),
    )


def _overshoot(cell: xr.Dataset, estimator: str) -> Measured:
    """The estimator's expected maximum less the sampled one."""
    theory, sampled = (
        Measured.of(cell.sel(estimator=name), "expected_max") for name in (estimator, "sampling")
    )
    return theory - sampled

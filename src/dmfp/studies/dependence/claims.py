"""The paper's claim that dependent parameters break the mean-field theory."""

from collections.abc import Iterator

import xarray as xr

from dmfp.studies.shared.limits import nonnegative_limit, with_odds
from dmfp.studies.shared.verdicts import Claim, above


def claims(data: xr.Dataset) -> Iterator[Claim]:
    # Even independent parameters correlate the Q-values at finite N, so the limit decides.
    odds = with_odds(data)
    strongest = [name for name in data.dependence.values if name.startswith("rewards")][-1]
    for case, cause in (
        (strongest, "Correlated mean rewards keep"),
        ("one sparse row", "One sparse row for all pairs keeps"),
        ("one flat row", "One flat row for all pairs keeps"),
    ):
        yield Claim(
            "§6.1, a conjecture",
            f"{cause} the Q-values dependent at any N",
            f"limit in N of c / (1 − c), for the correlation c with '{case}'",
            nonnegative_limit(odds.sel(dependence=case), "odds"),
            above(0.2),
        )

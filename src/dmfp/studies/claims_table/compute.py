"""Gather the claims that each study's claims.py makes of its data into one table."""

import numpy as np
import xarray as xr

from dmfp.references import load
from dmfp.studies.claims_table.settings import Settings
from dmfp.studies.shared.common import named
from dmfp.studies.shared.verdicts import TEXTBOOK

LONG_NAMES = {
    "claim": "number of the claim",
    "where": "place in the paper",
    "statement": "the claim, in our words",
    "study": "data file that tests it",
    "quantity": "what is measured",
    "measured": "measured value",
    "measured_se": "standard error of the measured value",
    "low": "least value that the claim allows",
    "high": "greatest value that the claim allows",
    "verdict": "holds, fails or inconclusive",
}


def run(settings: Settings, *studies: xr.Dataset) -> xr.Dataset:
    """One row for each claim, with the textbook results last."""
    found = [
        (study, claim)
        for study, data in zip(settings.judges, studies, strict=True)
        for claim in load(settings.judges[study])(data)
    ]
    found.sort(key=lambda entry: entry[1].where.endswith(TEXTBOOK))
    rows = [
        (
            c.where,
            c.statement,
            study,
            c.quantity,
            c.measured.value,
            c.measured.se,
            *c.allowed,
            c.verdict,
        )
        for study, c in found
    ]
    columns = zip(list(LONG_NAMES)[1:], zip(*rows, strict=True), strict=True)
    table = xr.Dataset({name: ("claim", np.array(column)) for name, column in columns})
    return named(table.assign_coords(claim=np.arange(len(rows)) + 1), LONG_NAMES)

"""The table of claims, to read and to load."""

import numpy as np
import xarray as xr

from dmfp.io.tables.spreadsheet import csv_bytes
from dmfp.studies.shared.verdicts import ERRORS

PREAMBLE = f"""# The paper's claims

A claim holds if the measurement, give or take {ERRORS} standard errors, lies inside the range that
it allows, and fails if that lies outside. Where the paper gives no number, the range is ours.
Each measurement comes from `data/<study>.nc`.

| Where | Claim | Study | Quantity | Allowed | Measured | Standard error | Verdict |
|---|---|---|---|---|---|---|---|
"""


def files(claims: xr.Dataset) -> dict[str, bytes]:
    table = claims.to_dataframe().reset_index()
    lines = [
        f"| {row.where} | {row.statement} | {row.study} | {row.quantity} "
        f"| {_range(row.low, row.high)} | {row.measured:.4g} | {row.measured_se:.2g} "
        f"| **{row.verdict}** |\n"
        for row in table.itertuples()
    ]
    return {"claims.md": (PREAMBLE + "".join(lines)).encode(), "claims.csv": csv_bytes(table, ())}


def _range(low: float, high: float) -> str:
    if np.isinf(low):
        return f"below {high:g}"
    return f"above {low:g}" if np.isinf(high) else f"{low:g} to {high:g}"

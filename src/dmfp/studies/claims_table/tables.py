"""The table of claims, to read (claims.md) and to load (claims.csv)."""

import numpy as np
import pandas as pd
import xarray as xr

from dmfp.io.tables.spreadsheet import csv_bytes
from dmfp.studies.shared.verdicts import ERRORS, TEXTBOOK

PREAMBLE = f"""# The paper's claims

A claim holds if the measurement, give or take {ERRORS} standard errors, lies inside the range that
it allows, and fails if that lies outside. Where the paper gives no number, the range is ours.
"sd" is the sampled posterior standard deviation. Each measurement comes from `data/<study>.nc`,
so a verdict speaks of the belief and the sizes that the config gave that study.
"""
THEOREMS = """
## Textbook results

These are theorems that the paper relies on. They check our code, and say nothing for the paper.
"""
HEADER = """
| Where | Claim | Study | Quantity | Allowed | Measured | Standard error | Verdict |
|---|---|---|---|---|---|---|---|
"""


def files(claims: xr.Dataset) -> dict[str, bytes]:
    """The content of each file, by its name."""
    table = claims.to_dataframe().reset_index()
    textbook = table["where"].str.endswith(TEXTBOOK)
    text = PREAMBLE + _markdown(table[~textbook])
    if textbook.any():
        text += THEOREMS + _markdown(table[textbook])
    return {"claims.md": text.encode(), "claims.csv": csv_bytes(table, ())}


def _markdown(table: pd.DataFrame) -> str:
    lines = []
    for row in table.to_dict("records"):
        cells = [
            *(
                row[name].replace("|", r"\|")
                for name in ("where", "statement", "study", "quantity")
            ),
            _range(row["low"], row["high"]),
            f"{row['measured']:.4g}",
            f"{row['measured_se']:.2g}",
            f"**{row['verdict']}**",
        ]
        lines.append(f"| {' | '.join(cells)} |\n")
    return HEADER + "".join(lines)


def _range(low: float, high: float) -> str:
    if np.isinf(low):
        return f"below {high:g}"
    return f"above {low:g}" if np.isinf(high) else f"{low:g} to {high:g}"

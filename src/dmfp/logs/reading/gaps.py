"""Missing states in a log that names each next state."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmfp.io.tables.cells import MISSING
from dmfp.io.tables.columns import listed
from dmfp.io.tables.spellings import natural_order
from dmfp.io.tables.table import Table
from dmfp.logs.reading.rows import TableRows, occurring

UNNAMED = "(empty)"
UNNAMED_NEXT = (
    "name the next state or mark the row done, or else set dead_ends to terminal if the process "
    "ends in such rows, or to unknown if the recording was cut off"
)


def read_missing_labels(table: Table, rows: TableRows, labels: NDArray[Any]) -> TableRows:
    """A label such as NA stays a state, with a note, but is no next state of a truncated row."""
    if labels.dtype != object:
        return rows
    suspect = np.append([label in MISSING for label in labels], False)
    if not suspect.any():
        return rows
    left = occurring(rows.state, len(labels))
    blank = rows.cut & (suspect & ~left)[rows.next_state]
    rows = replace(rows, next_state=np.where(blank, -1, rows.next_state))
    used = suspect & (left | occurring(rows.next_state[~rows.ends], len(labels)))
    if used.any():
        table.notes.append(
            f"{listed(labels[used[:-1]].tolist())} was read as a state like any other; if it "
            "means a missing value, delete those rows"
        )
    return rows


def with_unnamed_next_states(
    table: Table, rows: TableRows, labels: NDArray[Any], dead_ends: str | None
) -> tuple[TableRows, NDArray[Any]]:
    """Rows that go on to no named state enter one of their own, which is never left.

    That needs `dead_ends`, unless the row is truncated. A truncated row is never an end: where
    dead ends are not cut-offs, it is left out.
    """
    lost = (rows.next_state < 0) & ~rows.ends
    if not lost.any():
        return rows, labels
    if dead_ends is None:
        rows.refuse(table["next_state"], lost & ~rows.cut, UNNAMED_NEXT)
    if dead_ends == "terminal" or (dead_ends is None and rows.done is None):
        kept = ~(lost & rows.cut)
        rows, lost = rows.take(kept), lost[kept]
    if not lost.any():
        return rows, labels
    texts = [*map(str, labels.tolist())]
    place = natural_order([*texts, UNNAMED]).index(UNNAMED)
    following = np.where(lost, np.int32(place), rows.next_state + (rows.next_state >= place))
    rows = replace(rows, state=rows.state + (rows.state >= place), next_state=following)
    return rows, np.array([*texts[:place], UNNAMED, *texts[place:]], object)

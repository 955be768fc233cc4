"""Notice a column of measurements that was given as labels, with no bins."""

from collections.abc import Iterator
from math import prod

import numpy as np
import pyarrow as pa

from dmfp.io.tables.columns import shown
from dmfp.io.tables.labels import spelt
from dmfp.io.tables.spellings import NUMBER, VECTOR
from dmfp.io.tables.table import Column, Table
from dmfp.logs.reading.counts import read_counts
from dmfp.logs.reading.states import Bins, keys_for

# (labels, rows for each): with so many labels and so few rows, nothing can be learnt.
HOPELESS = ((100, 1.25), (1000, 5))
DOUBTFUL = (50, 20)
MANY_ACTIONS = 200
MAX_EXAMINED = 20_000  # labels


def measurement_faults(table: Table, bins: Bins) -> Iterator[str]:
    """Why a state or action column cannot serve as labels. A doubtful one gets a note."""
    transitions = read_counts(table["count"]).sum() if "count" in table else len(table)
    for role in ("state", "action"):
        for column in table.roles.get(role, []):
            # Each state needs its own rows of each action.
            sharing = 1
            if role == "action" and len(column.encoded[0]) >= MANY_ACTIONS and "state" in table:
                sharing = len(table["state"].encoded[0])
            if not keys_for(column, role, bins):
                yield from filter(None, [_fault(column, transitions, sharing, table.notes)])


def _fault(column: Column, transitions: float, sharing: int, notes: list[str]) -> str | None:
    distinct = column.encoded[0]
    labels, repeats = len(distinct), transitions / len(distinct) / sharing
    if labels < DOUBTFUL[0] or repeats >= DOUBTFUL[1]:
        return None
    entries = _entries(distinct[:MAX_EXAMINED])
    if entries is None or (labels <= MAX_EXAMINED and _is_grid(entries)):
        return None
    if (entries % 1).any():
        hopeless = any(labels >= least and repeats < most for least, most in HOPELESS)
    elif labels >= HOPELESS[1][0] and repeats < HOPELESS[0][1]:
        hopeless = entries.shape[1] > 1  # single whole numbers may be the codes of states
    else:
        return None
    remark = (
        f"column {shown(column.name)} has {labels:,} different values in {transitions:,.0f} rows, "
        f"like a measurement; group them with the setting bins ({column.name}=5 for five bins)"
    )
    if not hopeless:
        notes.append(remark)
    return remark if hopeless else None


def _entries(cells: pa.Array) -> np.ndarray | None:
    """The numbers [label, entry], if nearly all labels are numbers, or vectors of one length."""
    texts = [text.strip() for text in spelt(cells)[0]]
    texts = [text if text[:1] in "([a" else text.replace(",", ".") for text in texts]
    rows = [NUMBER.findall(t) for t in texts if NUMBER.fullmatch(t) or VECTOR.fullmatch(t)]
    if len(rows) < 0.9 * len(texts) or len(set(map(len, rows))) > 1:
        return None
    return np.nan_to_num(np.array(rows, float))


def _is_grid(entries: np.ndarray) -> bool:
    """Whether the labels fill an evenly spaced grid, as those of a simulator may."""
    axes = [np.unique(axis) for axis in entries.T]
    even = all(len(axis) < 3 or np.ptp(np.diff(axis)) < 0.01 * np.diff(axis).min() for axis in axes)
    return even and prod(map(len, axes)) <= 2 * len(entries)

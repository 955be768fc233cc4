"""The labels of states and actions: text as typed, in natural order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dmfp.arrays import Booleans, Integers
from dmfp.errors import InputError
from dmfp.io.tables.columns import shown
from dmfp.io.tables.from_frame import is_whole
from dmfp.io.tables.spellings import lookalikes, natural_order, tidied, with_one_spelling
from dmfp.io.tables.table import Column, Table
from dmfp.models.space import label_text

MAX_LABELS = 1_000_000
MAX_PAIRS = 5_000_000  # states × actions
FILL_IN = "fill it in, or delete the row if it is a total or a note"
# With this many pairs of look-alikes that are both left, case or spacing has a meaning.
DELIBERATE_LOOKALIKES = 3


@dataclass(frozen=True, eq=False)
class CodedLabels:
    """The labels that some columns share, and for each column its rows' positions among them."""

    labels: NDArray[Any]
    codes: list[Integers]  # -1 where the cell is missing


def read_labels(
    columns: Sequence[Column], notes: list[str], missing: Collection[str] = ("",)
) -> CodedLabels:
    """Labels are integers if every column of a DataFrame holds integers, and otherwise text."""
    for column in columns:
        if (count := len(column.encoded[0])) > MAX_LABELS:
            raise InputError(
                f"{column.origin.name}: column {shown(column.name)} has {count:,} different "
                f"labels, and the limit is {MAX_LABELS:,}; group its values with the setting bins"
            )
    typed, whole = zip(*(spelt(column.encoded[0]) for column in columns), strict=True)
    spellings, changed = with_one_spelling([tidied(texts) for texts in typed])
    if changed:
        notes.append(
            "the state columns spell numbers in two ways, such as 1.0 and 1; both were joined"
        )
    ordered = natural_order(set().union(*spellings).difference(missing))
    place = {text: position for position, text in enumerate(ordered)}
    codes = [
        np.array([place.get(text, -1) for text in texts], np.int32)[column.encoded[1]]
        for texts, column in zip(spellings, columns, strict=True)
    ]
    integers = all(whole) and not columns[0].origin.is_file
    return CodedLabels(
        np.array([*map(int, ordered)], int) if integers else np.array(ordered, object), codes
    )


def spelt(cells: pa.Array) -> tuple[list[str], bool]:
    """Cells as text, with "" for a null. Also whether they are all integers."""
    if pa.types.is_fixed_size_list(cells.type):
        entries = np.asarray(cells.flatten()).reshape(-1, cells.type.list_size)
        rows = iter(entries if entries.dtype == np.float32 else entries.tolist())
        return [
            "" if null else label_text(tuple(next(rows))) for null in np.asarray(cells.is_null())
        ], False
    values = cells.to_pylist()
    whole = all(value is None or is_whole(value) for value in values)
    spelling: Any = int if whole else np.float32 if cells.type == pa.float32() else lambda x: x
    return ["" if value is None else str(spelling(value)) for value in values], whole


def require_few_pairs(table: Table, states: int, actions: int) -> None:
    if states * actions > MAX_PAIRS:
        raise InputError(
            f"{table.origin.name} has {states:,} states and {actions:,} actions, and the limit is "
            f"{MAX_PAIRS:,} pairs of them; group their values with the setting bins"
        )


def check_lookalikes(
    table: Table,
    kind: str,
    labels: NDArray[Any],
    left: Booleans | None = None,
    entered: Booleans | None = None,
) -> None:
    """Note labels such as Low and low. Refuse them if the slip would make one a dead end.

    For states, `left` marks those that have rows, and `entered` those entered without an end.
    """
    pairs = lookalikes(labels) if labels.dtype == object else []
    names = [f"{shown(labels[a])} and {shown(labels[b])}" for a, b in pairs]
    if (
        left is not None
        and entered is not None
        and sum(left[a] and left[b] for a, b in pairs) < DELIBERATE_LOOKALIKES
    ):
        for (a, b), name in zip(pairs, names, strict=True):
            if left[a] != left[b] and entered[stuck := a if left[b] else b]:
                raise InputError(
                    f"{table.origin.name}: are {name} one state? As written, "
                    f"{shown(labels[stuck])} is entered but never left. Spell them alike, or if "
                    "they do differ, give one a name that says so"
                )
    if pairs:
        more = f", as were {len(pairs) - 3:,} more such pairs" * (len(pairs) > 3)
        table.notes.append(f"{', '.join(names[:3])} were read as different {kind}{more}")

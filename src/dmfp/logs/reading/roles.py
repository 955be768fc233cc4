"""The roles of a log's columns, and those that a name only suggests and the cells must confirm."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dmfp.arrays import Floats, Integers
from dmfp.errors import InputError
from dmfp.io.tables.cells import numbers
from dmfp.io.tables.columns import Chosen, Form, name_key, shown
from dmfp.io.tables.labels import FILL_IN, Labelled
from dmfp.io.tables.table import Column, Table, combined

_SUBJECTS = (
    "patient customer user subject client person participant individual member account session "
    "run unit machine player game visitor student employee household firm cust subj"
)
SUBJECT_NAMES = frozenset(
    [subject + suffix for subject in _SUBJECTS.split() for suffix in ("", "id", "no", "number")]
) | {"caseid", "pid", "uid", "ptid", "patid", "ptnum", "usubjid", "id"}
# The first that orders the rows is taken.
TIME_NAMES = (
    "timestamp", "datetime", "date", "visitdate", "eventdate", "eventtime", "time", "t", "day",
    "days", "week", "weeks", "month", "months", "quarter", "year", "years", "period", "timestep",
    "step", "visit", "wave",
)  # fmt: skip
COUNT_NAMES = frozenset({"n", "freq", "nobs", "cnt", "occurrences", "ntransitions"})
WEIGHT_NAMES = frozenset({"weight", "weights", "frequency", "wt"})  # or else measurements
MAX_COUNT = 1e15
MAX_STRATA = 12  # labels of an unused column by which counts may have been split

LOG = Form(
    "log",
    required=(),
    optional=(
        *("state", "action", "reward", "cost", "next_state"),
        *("done", "truncated", "count", "episode", "time"),
    ),
    telling=("state", "action", "reward", "cost", "next_state", "episode", "time"),
    several=("state", "next_state", "action", "time"),
    hints={"episode": SUBJECT_NAMES, "time": TIME_NAMES, "count": COUNT_NAMES | WEIGHT_NAMES},
    spare_columns=20,
)


def subject_candidates(table: Table, chosen: Chosen) -> list[Column]:
    """Unused columns whose names suggest an episode, but for those that number the rows."""
    if "episode" in table or "episode" in chosen:
        return []
    named = [column for column in table.others if name_key(column.name) in SUBJECT_NAMES]
    return [column for column in named if len(column.encoded[0]) < len(table)]


def read_subjects(column: Column) -> Labelled:
    """The episode column's labels, sorted, so that the order of the rows does not matter."""
    distinct, codes = column.encoded
    if column.is_vector:
        distinct = pa.array([str(cell or "") for cell in distinct.to_pylist()])
    texts = pc.utf8_trim(distinct.cast(pa.string()).fill_null(""), ' \t\u00a0\ufeff\u200b"')
    column.refuse(np.asarray(pc.equal(texts, ""))[codes], FILL_IN)
    # By length first, which sorts whole numbers by value.
    keys = pa.table({"length": pc.utf8_length(texts), "text": texts})
    order = pc.sort_indices(keys, [("length", "ascending"), ("text", "ascending")]).to_numpy()
    ranked = texts.take(order).dictionary_encode()
    position = np.empty(len(order), np.int32)
    position[order] = ranked.indices.to_numpy()
    return Labelled(ranked.dictionary.to_numpy(zero_copy_only=False), [position[codes]])


def time_candidates(table: Table, chosen: Chosen) -> Iterator[list[Column]]:
    """The column, or columns, of each time that the table may hold, the likeliest first."""
    if "time" in table:
        yield table.roles["time"]
    if "time" in chosen:
        return
    named = {name_key(column.name): column for column in reversed(table.others)}
    if {"date", "time"} <= named.keys():
        yield [named["date"], named["time"]]
    for name in TIME_NAMES:
        if name == "day":
            for parts in (("year", "month", "day"), ("year", "month"), ("year", "quarter")):
                if named.keys() >= {*parts}:
                    yield [named[part] for part in parts]
        if name in named:
            yield [named[name]]


def read_counts(column: Column) -> Floats:
    count = numbers(column)
    column.refuse(
        (count < 0) | (count != np.floor(count)) | (count > MAX_COUNT),
        "write how many times the row occurred, or turn it off with the setting columns (count=)",
    )
    return count


def with_counts(
    table: Table, chosen: Chosen, panel: tuple[Integers, Integers] | None = None
) -> Table:
    """Take a column such as `n` as the count, if the table is one in which rows were merged.

    `panel` is the order of a panel's rows, and their episodes once sorted. There such a column is
    never taken, and gets a note only if it could count whole episodes.
    """
    if "count" in table or "count" in chosen:
        return table
    for column in table.others:
        key = name_key(column.name)
        if key not in COUNT_NAMES | WEIGHT_NAMES:
            continue
        try:
            values = read_counts(column) if key in COUNT_NAMES else numbers(column)
        except InputError:
            continue
        if (values == 1).all() or _numbers_the_rows(values):
            continue
        if panel is not None:
            if np.diff(values[panel[0]])[np.diff(panel[1]) == 0].any():
                continue
        elif key in COUNT_NAMES and _no_row_repeats(table, column):
            return table.with_role("count", column)
        table.notes.append(
            f"column {shown(column.name)} was not used; if it says how many times each row "
            f"occurred, name it with the setting columns (count={column.name})"
        )
    return table


def _numbers_the_rows(values: Floats) -> bool:
    """Whether the values count up, from the top of the table or of each episode."""
    rising = np.diff(values) == 1
    restarts = (values[1:] == values[0]) & (values[0] <= 1)
    return len(values) > 3 and bool((rising | restarts).all() and rising.mean() > 0.5)


def _no_row_repeats(table: Table, count: Column) -> bool:
    """Rewards and other columns tell rows apart only if they repeat, as a measurement would not."""
    roles = ("state", "action", "next_state", "done", "truncated", "episode")
    keys = [column for role in roles for column in table.roles.get(role, [])]
    paid = [table[role] for role in ("reward", "cost") if role in table]
    keys += [column for column in paid if len(column.encoded[0]) < len(table)]
    keys += [
        column
        for column in table.others
        if column is not count and len(column.encoded[0]) <= min(MAX_STRATA, len(table) / 2)
    ]
    return len(combined([column.encoded[1] for column in keys])[1]) == len(table)

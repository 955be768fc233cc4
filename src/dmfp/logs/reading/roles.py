"""The roles of a log's columns, and those that a name only suggests and the cells must confirm."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dmfp.arrays import Integers
from dmfp.io.tables.cells import MISSING
from dmfp.io.tables.columns import Chosen, Form, name_key
from dmfp.io.tables.labels import FILL_IN
from dmfp.io.tables.table import Column, Table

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
CALENDARS = (("year", "month", "day"), ("year", "week"), ("year", "month"), ("year", "quarter"))
COUNT_NAMES = frozenset({"n", "freq", "nobs", "cnt", "occurrences", "ntransitions"})
WEIGHT_NAMES = frozenset({"weight", "weights", "frequency", "wt"})  # or else measurements

PAYING = ("reward", "cost")

LOG = Form(
    "log",
    required=(),
    optional=(
        *("state", "action", "reward", "cost", "next_state"),
        *("done", "truncated", "count", "episode", "time"),
    ),
    telling=("state", "action", "reward", "cost", "next_state", "episode", "time"),
    several=("state", "next_state", "action", "episode", "time"),
    hints={"episode": SUBJECT_NAMES, "time": TIME_NAMES, "count": COUNT_NAMES | WEIGHT_NAMES},
    spare_columns=20,
)


def subject_candidates(table: Table, chosen: Chosen) -> list[Column]:
    """Unused columns whose names suggest an episode, but for those that number the rows."""
    if "episode" in table or "episode" in chosen:
        return []
    named = [column for column in table.others if name_key(column.name) in SUBJECT_NAMES]
    return [column for column in named if len(column.encoded[0]) < len(table)]


def read_subjects(columns: Sequence[Column]) -> Integers:
    """Number the episodes' labels as they sort, so that the order of the rows does not matter."""
    subject = _ranks(columns[0])
    for column in columns[1:]:
        rank = _ranks(column)
        subject = pd.factorize(subject.astype(np.int64) * (rank.max() + 1) + rank, sort=True)[0]
    return subject


def _ranks(column: Column) -> Integers:
    distinct, codes = column.encoded
    if column.is_vector:
        distinct = pa.array([str(cell or "") for cell in distinct.to_pylist()])
    texts = pc.utf8_trim(distinct.cast(pa.string()).fill_null(""), ' \t\u00a0\ufeff\u200b"')
    missing = np.asarray(pc.is_in(texts, pa.array(sorted(MISSING))))
    # Among whole numbers, NA is no name, and 7.0 is 7 from a file in which some were missing.
    if (missing | np.asarray(pc.match_substring_regex(texts, r"^\d+(\.0)?$"))).all():
        texts = pc.replace_substring_regex(texts, r"\.0$", "")
    else:
        missing = np.asarray(pc.equal(texts, ""))
    column.refuse(missing[codes], FILL_IN)
    # By length first, which sorts whole numbers by value.
    keys = pa.table({"length": pc.utf8_length(texts), "text": texts})
    order = pc.sort_indices(keys, [("length", "ascending"), ("text", "ascending")]).to_numpy()
    position = np.empty(len(order), np.int32)
    position[order] = texts.take(order).dictionary_encode().indices.to_numpy()
    return position[codes]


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
            for parts in CALENDARS:
                if named.keys() >= {*parts}:
                    yield [named[part] for part in parts]
        if name in named:
            yield [named[name]]

"""The column that says how many times each row occurred."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.errors import InputError
from dmfp.io.tables.cells import is_text, numbers, read_flags, texts_of
from dmfp.io.tables.columns import Chosen, name_key, shown
from dmfp.io.tables.table import Column, Table, combined
from dmfp.logs.reading.roles import COUNT_NAMES, PAYING, WEIGHT_NAMES

MAX_COUNT = 1e15
MAX_STRATA = 12  # labels of an unused column by which counts may have been split
MAX_SPLITS = 3  # rows for each distinct transition, in counts that were not merged fully
MIN_LINKS = 6  # pairs of rows, from which to tell that they follow on
MIN_FOLLOWING = 0.8  # the share of rows that follow on, in a log of single steps


def read_counts(column: Column) -> Floats:
    count = _numbers(column)
    column.refuse(
        (count < 0) | (count != np.floor(count)) | (count > MAX_COUNT),
        "write how many times the row occurred, or turn it off with the setting columns (count=)",
    )
    return count


def _numbers(column: Column) -> Floats:
    """Beside a bare 950, the mark in 1,040 or 1.040 parts thousands, since a count is whole."""
    if is_text(column.cells) and column.origin.decimal is None:
        cells = pc.utf8_trim_whitespace(column.cells.cast(pa.string()).fill_null(""))
        bare = np.asarray(pc.match_substring_regex(cells, r"^\d+$"))
        grouped = np.asarray(pc.match_substring_regex(cells, r"^[1-9]\d{0,2}([.,]\d{3})+$"))
        if bare.any() and (bare | grouped).all():
            return np.asarray(pc.replace_substring_regex(cells, "[.,]", "").cast(pa.float64()))
    return numbers(column)


def with_counts(
    table: Table, chosen: Chosen, panel: tuple[Integers, Integers] | None = None
) -> Table:
    """Take a column such as `n` as the count, if the table is one in which rows were merged.

    `panel` is the order of a panel's rows, and their episodes once sorted. There such a column is
    never taken, and gets a note only if it could count whole episodes.
    """
    if "count" in table or "count" in chosen or "state" not in table:
        return table
    for column in table.others:
        key = name_key(column.name)
        if key not in COUNT_NAMES | WEIGHT_NAMES or column.is_vector:
            continue
        counting = key in COUNT_NAMES and panel is None
        try:
            values = _numbers(column)
        except InputError:
            digits = np.mean([text.isdigit() for text in texts_of(column)])
            if counting and digits > 0.5 and _is_merged(table, column, None):
                raise
            continue
        if (values == 1).all() or (values < 0).any() or _numbers_the_rows(values):
            continue
        if panel is not None and np.diff(values[panel[0]])[np.diff(panel[1]) == 0].any():
            continue
        if counting and not (values % 1).any() and _is_merged(table, column, values):
            if _is_thin(table):
                table.notes.append(
                    f"column {shown(column.name)} was read as how many times each row occurred; if "
                    "it is a measurement, turn that off with the setting columns (count=)"
                )
            return table.with_role("count", column)
        table.notes.append(
            f"column {shown(column.name)} was not used; if it says how many times each row "
            f"occurred, name it with the setting columns (count={column.name})"
        )
    return table


def _is_thin(table: Table) -> bool:
    """Whether most pairs have one row, so that no row would repeat in a log of steps either."""
    pair = [column for role in ("state", "action") for column in table.roles.get(role, [])]
    rows = np.bincount(combined([column.encoded[1] for column in pair])[0])
    return bool(np.mean(rows == 1) > 0.5)


def _numbers_the_rows(values: Floats) -> bool:
    """Whether the values count up, from the top of the table or of each episode."""
    rising = np.diff(values) == 1
    restarts = (values[1:] == values[0]) & (values[0] <= 1)
    return len(values) > 3 and bool((rising | restarts).all() and rising.mean() > 0.5)


def _is_merged(table: Table, count: Column, values: Floats | None) -> bool:
    """Whether no row repeats, as in a table of counts and unlike in a log of single steps.

    Rewards and unused columns tell rows apart only if they have few values, as no measurement has.
    """
    roles = ("state", "action", "next_state", "done", "truncated")
    keys = [column for role in roles for column in table.roles.get(role, [])]
    paid = [table[role] for role in PAYING if role in table]
    keys += [column for column in paid if len(column.encoded[0]) < len(table)]
    strata = [
        column
        for column in table.others
        if column is not count and len(column.encoded[0]) <= min(MAX_STRATA, len(table) / 2)
    ]

    def distinct(*more: Column) -> int:
        return len(combined([column.encoded[1] for column in (*keys, *more)])[1])

    follows, links = _following(table)
    in_order = len(follows) > 0 and (follows | ~links).mean() > MIN_FOLLOWING
    if distinct() == len(table):
        # A thin log repeats no row either. Its rows follow on, and a count would not vary so.
        if values is None or links.sum() < MIN_LINKS or follows[links].mean() <= MIN_FOLLOWING:
            return True
        changes = np.diff(values[: len(links) + 1])[links] != 0
        return bool(changes.mean() <= 0.5)
    if in_order or any(column not in keys for column in paid):
        return False
    if len(table) <= MAX_SPLITS * distinct(*strata) and distinct(*strata, count) == len(table):
        return True
    # Merged within its episodes, a log keeps most of its rows single.
    single = values is not None and np.mean(values == 1) > 0.5
    return "episode" in table and single and distinct(*table.roles["episode"]) == len(table)


def _following(table: Table) -> tuple[Booleans, Booleans]:
    """Of the first rows, which lead to the state of the next row, and which would in a log."""
    if "next_state" not in table or table["state"].is_vector or table["next_state"].is_vector:
        return np.zeros(0, bool), np.zeros(0, bool)
    follows = texts_of(table["next_state"])[:-1] == texts_of(table["state"])[1:]
    links = np.ones(len(follows), bool)
    if "done" in table:
        links &= ~read_flags(table["done"])[0][: len(follows)]
    if "episode" in table:
        links &= np.diff(table["episode"].encoded[1][: len(follows) + 1]) == 0
    return follows, links

"""Turn a panel's rows into transitions: the next state is that of the episode's next row."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmfp.arrays import Booleans, Floats
from dmfp.errors import InputError
from dmfp.io.tables.columns import listed
from dmfp.io.tables.table import Table
from dmfp.logs.reading.endings import ending_last_rows
from dmfp.logs.reading.grid import on_grid
from dmfp.logs.reading.payments import ByState, require_payments
from dmfp.logs.reading.rows import TableRows, firsts_of, lasts_of, occurring


def panel_transitions(
    table: Table,
    rows: TableRows,
    labels: NDArray[Any],
    clock: Floats | None,
    by_state: ByState,
    dead_ends: str | None,
) -> TableRows:
    """`rows` are sorted by episode and time. `clock` is the table's time in steps, for a grid.

    A row marked done is a last step, unless it only shows where the process arrived. The last row
    of any other episode has no next state, and is no step.
    """
    rows = _without_padding(table, rows, by_state)
    assert rows.episode is not None
    last = lasts_of(rows.episode)
    if rows.done is None and by_state is None:
        rows = replace(rows, done=ending_last_rows(table, rows, labels, last, dead_ends))
    arrival = _arrivals(table, rows, labels, by_state)
    steps = (rows.state >= 0) & (~last | (rows.ends & ~arrival))
    require_payments(table, by_state, labels, rows, steps)
    if "action" in table:
        missing = steps & (rows.action < 0)
        rows.refuse(table["action"], missing, "name the action; doing nothing needs a label too")
    _require_steady_counts(table, rows)
    _note_gaps(table, rows, carried=clock is not None)

    # From here on, an arrival is a row that is done and has no action.
    rows = replace(rows, action=np.where(arrival, -1, rows.action))
    if clock is not None:
        final = arrival | _in_end_state(rows, labels, last, dead_ends)
        rows = on_grid(rows, clock[rows.source], final, amounts=by_state is None)
    rows = _paired(table, rows)
    if rows.count is not None and rows.episode is not None and (rows.count != 1).any():
        return replace(
            rows, starts=rows.count * firsts_of(rows.episode), episode=None, subject=None
        )
    return rows


def _note_gaps(table: Table, rows: TableRows, carried: bool) -> None:
    if gaps := int(((rows.state < 0) & ~rows.ends).sum()):
        remedy = (
            "the last state was carried over them"
            if carried
            else "the steps into and out of them were left out. Give step as a length to carry the "
            "last state over them, or rename a label such as NA if it is a real state"
        )
        table.notes.append(f"the state is missing in {gaps:,} row{'s' * (gaps > 1)}; {remedy}")


def _paired(table: Table, rows: TableRows) -> TableRows:
    assert rows.episode is not None
    last, arrival = lasts_of(rows.episode), rows.ends & (rows.action < 0)
    following = np.where(last, -1, np.roll(rows.state, -1))
    ends = (rows.ends & ~arrival) | (np.roll(arrival, -1) & ~last)
    steps = (rows.state >= 0) & ((following >= 0) | ends)
    if not steps.any():
        raise InputError(
            f"{table.origin.name}: no episode has two rows a step apart, so there are no "
            "transitions; check the episode column, and the setting step"
        )
    done = None if rows.done is None else ends
    return replace(rows, next_state=following, done=done, cut=np.zeros(len(rows), bool)).take(steps)


def _in_end_state(
    rows: TableRows, labels: NDArray[Any], last: Booleans, dead_ends: str | None
) -> Booleans:
    """The rows in a state that is seen only at ends, or that nothing leaves and may be an end."""
    following = np.roll(rows.state, -1)
    leaves = rows.ends | (~last & (following != rows.state) & (following >= 0))
    goes_on = occurring(rows.state[~rows.ends], len(labels))[rows.state]
    left = occurring(rows.state[leaves], len(labels))[rows.state]
    return ~goes_on | (~left & (dead_ends != "unknown"))


def _without_padding(table: Table, rows: TableRows, by_state: ByState) -> TableRows:
    """A balanced panel repeats an episode's last row, still marked done, up to its last period."""
    if rows.subject is None or rows.done is None:
        return rows
    returns = np.roll(rows.done, 1) & ~firsts_of(rows.subject)
    if not returns.any():
        return rows
    repeats = returns & rows.done & ((np.roll(rows.state, 1) == rows.state) | (rows.state < 0))
    if by_state is None:
        repeats &= np.nan_to_num(rows.reward) == 0
    position = np.arange(len(rows))
    latest = np.zeros(int(rows.subject.max()) + 1, np.intp)
    latest[rows.subject[~repeats]] = position[~repeats]
    padding = position > latest[rows.subject]
    if (returns & ~padding & ~lasts_of(rows.subject)).any():
        table.notes.append("some episode labels go on after an end, and were split at each end")
    return rows.take(~padding)


def _arrivals(table: Table, rows: TableRows, labels: NDArray[Any], by_state: ByState) -> Booleans:
    """The rows marked done that are no step: they have no state, no action or no reward."""
    ends = rows.ends
    only_at_ends = ends & ~occurring(rows.state[~ends], len(labels))[rows.state]
    unpaid = ends & np.isnan(rows.reward)
    arrival = ends & ((rows.state < 0) | (rows.action < 0))
    arrival |= unpaid & (only_at_ends | np.array_equal(unpaid, ends))
    if isinstance(by_state, float) and (ends & ~arrival).any() and only_at_ends[ends].all():
        names = labels[np.unique(rows.state[ends & ~arrival])].tolist()
        table.notes.append(
            f"{listed(names)} is seen only in rows marked done, so it was taken as the end and "
            "pays nothing; give rewards by state to say otherwise"
        )
        return ends
    return arrival


def _require_steady_counts(table: Table, rows: TableRows) -> None:
    if rows.count is not None and rows.episode is not None:
        changes = (rows.count != np.roll(rows.count, 1)) & ~firsts_of(rows.episode)
        rows.refuse(
            table["count"],
            changes,
            "with no next_state column, a count says how often the whole episode occurred, and "
            "cannot change within it. Turn it off with the setting columns (count=)",
        )

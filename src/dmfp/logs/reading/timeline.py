"""The episodes of a panel, and the order of their rows."""

from dataclasses import dataclass

import numpy as np

from dmfp.arrays import Booleans, Integers
from dmfp.errors import InputError
from dmfp.io.tables.cells import texts_of
from dmfp.io.tables.columns import listed, name_key, shown
from dmfp.io.tables.table import Column, Table
from dmfp.io.tables.times import AmbiguousDateError, Times, read_times
from dmfp.logs.reading.questions import could_be_next_state
from dmfp.logs.reading.roles import (
    SUBJECT_NAMES,
    TIME_NAMES,
    read_subjects,
    subject_candidates,
    time_candidates,
)
from dmfp.logs.reading.rows import firsts_of, lasts_of, occurring, sorting
from dmfp.logs.reading.settings import ReadingSettings

KEEP_ORDER = "; or turn the time off with the setting columns (time=) to keep the file's order"
MIN_STOPS = 8  # from which to tell that each label stops only once
ONE_RUN = "turn the role off (episode=, or None in Python) if the log is one long run"


@dataclass(frozen=True, eq=False)
class Timeline:
    """`order` sorts the table's rows by episode and time. `episode` is for the sorted rows."""

    table: Table  # with the roles that were found
    order: Integers
    episode: Integers
    subject: Integers | None  # by the table's rows, as the times are
    times: Times | None
    done: Booleans | None  # by the table's rows


def is_one_step(table: Table, asked: ReadingSettings, done: Booleans | None) -> bool:
    """Whether each row is a whole episode, so that the table needs no next state."""
    if done is not None:
        return bool(done.all())
    if "next_state" in asked.columns:
        # Turning the next state off says that there is none, unless that overrules a column. A
        # chain has no decisions, so there it can only mean that the column is missing.
        ordered = "episode" in table or "episode" in asked.columns
        ordered |= bool(subject_candidates(table, asked.columns))
        ordered |= any(time_candidates(table, asked.columns))
        overruled = any(could_be_next_state(column, table) for column in table.others)
        if not (ordered and (overruled or "action" not in table)):
            return True
    if "episode" in table:
        return bool(read_subjects(table.roles["episode"]).max() + 1 == len(table))
    if "episode" in asked.columns or subject_candidates(table, asked.columns):
        return False
    # One row for each customer; a bare `id` may only number the rows of a run.
    return any(name_key(column.name) in SUBJECT_NAMES - {"id"} for column in table.others)


def read_timeline(
    table: Table, asked: ReadingSettings, done: Booleans | None, cut: Booleans
) -> Timeline:
    """`done` marks the rows at which the process ends, and `cut` those at which its record does."""
    stops = cut if done is None else done | cut
    table = _with_episode_column(table, asked, stops)
    subject = read_subjects(table.roles["episode"]) if "episode" in table else None
    columns, times, order = _time_order(table, asked, subject, stops)
    table = table if times is None else table.with_role("time", *columns)
    ending = any(role in table for role in ("done", "truncated"))
    if subject is None and times is None and not ending and "episode" not in asked.columns:
        raise InputError(
            "no next_state column, and no episode, time or done column by which to find it; choose "
            f"one with the setting columns (next_state=NAME, or episode=NAME), or {ONE_RUN}. "
            "If each row is a decision with no sequel, turn next_state off instead (next_state=)"
        )
    if subject is not None and done is not None and _is_outcome(done[order], subject[order]):
        table.notes.append(
            f"{shown(table['done'].name)} is the same in all rows of each episode, so it was taken "
            "to mark only the last"
        )
        done = done & occurring(order[lasts_of(subject[order])], len(table))[:-1]
        stops = done | cut
    return Timeline(table, order, _runs(order, subject, stops), subject, times, done)


def _is_outcome(done: Booleans, subject: Integers) -> bool:
    """Whether a flag says how each episode will end, in every row of it. The rows are sorted."""
    within = ~lasts_of(subject)[:-1]
    return bool(done[:-1][within].any() and (done[:-1] == done[1:])[within].all())


def _with_episode_column(table: Table, asked: ReadingSettings, stops: Booleans) -> Table:
    if "episode" in table or "episode" in asked.columns:
        return table
    named = subject_candidates(table, asked.columns)
    if len(named) == 1:
        return table.with_role("episode", named[0])
    irregular = asked.step is not None
    rivals = named or [each for each in table.others if _could_be_episode(each, stops, irregular)]
    if rivals:
        raise InputError(
            f"{listed([column.name for column in rivals])} could be the episode; choose one or "
            f"several with the setting columns (episode={rivals[0].name}), or {ONE_RUN}"
        )
    return table


def _could_be_episode(column: Column, stops: Booleans, irregular: bool) -> bool:
    """Whether the column parts rows that no flagged end does, and its labels look like episodes.

    They do by its name, if they come in blocks, or if each stops only at its last row. Where the
    rows are `irregular` in time, any labels may be episodes that run side by side.
    """
    key = name_key(column.name)
    if key in TIME_NAMES or not 1 < len(column.encoded[0]) <= len(column) / 2:
        return False
    firsts = firsts_of(column.encoded[1])
    if not (firsts[1:] & ~stops[:-1]).any():
        return False
    if key.endswith("id") or firsts.sum() == len(column.encoded[0]):
        return True
    if not stops.any():
        return irregular and not any("." in text.rstrip("0")[:-1] for text in texts_of(column, 100))
    last = np.empty(len(column.encoded[0]), np.intp)
    last[column.encoded[1]] = np.arange(len(column))
    return bool(stops[last].sum() == stops.sum() >= MIN_STOPS)


def _runs(order: Integers, subject: Integers | None, stops: Booleans) -> Integers:
    """In sorted rows, an episode begins with each label and after each stop."""
    begins = np.append(False, stops[order[:-1]])
    if subject is not None:
        begins[1:] |= firsts_of(subject[order])[1:]
    return np.cumsum(begins, dtype=np.int32)


def _time_order(
    table: Table, asked: ReadingSettings, subject: Integers | None, stops: Booleans
) -> tuple[list[Column], Times | None, Integers]:
    """The likeliest time column that leaves no doubt of the order, its times, and that order."""
    as_filed = _order(subject, None, len(table))
    found: list[tuple[list[Column], Times, Integers]] = []
    faults: list[InputError] = []
    for columns in time_candidates(table, asked.columns):
        if any({*columns} <= {*other} for other, _, _ in found):
            continue
        try:
            times = read_times(columns, None if found else asked.date_format)
            order = _unique_order(columns[0], times, subject, stops, as_filed, asked)
        except InputError as error:
            if isinstance(error, AmbiguousDateError) and not found:
                raise
            faults.append(error)
        else:
            found.append((columns, times, order))
    if faults and not found:
        guessed = "time" not in asked.columns and asked.date_format is None
        hint = KEEP_ORDER if guessed and "time=" not in str(faults[0]) else ""
        raise InputError(f"{faults[0]}{hint}")
    for columns, _, order in found[1:]:
        if not np.array_equal(order, found[0][2]):
            first = ",".join(column.name for column in found[0][0])
            raise InputError(
                f"{shown(first)} and {shown(columns[0].name)} put the rows in different orders; "
                f"choose with the setting columns (time={first})"
            )
    return found[0] if found else ([], None, as_filed)


def _order(subject: Integers | None, times: Times | None, rows: int) -> Integers:
    order = sorting(subject, None if times is None else times.values, rows)
    return np.arange(rows, dtype=np.int32) if order is None else order.astype(np.int32)


def _unique_order(
    column: Column,
    times: Times,
    subject: Integers | None,
    stops: Booleans,
    as_filed: Integers,
    asked: ReadingSettings,
) -> Integers:
    order = _order(subject, times, len(column))
    tied = np.diff(times.values[order]) == 0
    if subject is not None:
        tied &= np.diff(subject[order]) == 0
    if not tied.any():
        return order
    # The clock may restart with each episode. Given a step, the file's order also settles ties.
    gaps = np.diff(times.values[as_filed])[np.diff(_runs(as_filed, subject, stops)) == 0]
    if (gaps > 0).all() or (asked.step is not None and subject is not None and (gaps >= 0).all()):
        return as_filed
    remedy = (
        "another row of its episode has the same time; delete a repeated row, or choose a finer "
        "time with the setting columns (time=NAME, or time= to keep the file's order). Given step, "
        "rows that are in order may share a time"
        if subject is not None
        else "another row has the same time; say whose rows they are with the setting columns "
        "(episode=NAME), or turn the time off (time=) to keep the file's order, or next_state "
        "(next_state=) if each row is a decision with no sequel"
    )
    column.refuse(occurring(order[1:][tied], len(column))[:-1], remedy)
    return order

"""The episodes of a log that names each next state, and the order of their rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from dmfp.arrays import Floats, Integers
from dmfp.errors import InputError
from dmfp.io.tables.columns import listed
from dmfp.io.tables.table import Column, Table, combined
from dmfp.io.tables.times import read_times
from dmfp.logs.reading.roles import read_subjects, subject_candidates, time_candidates
from dmfp.logs.reading.rows import TableRows, first_rows, firsts_of, sorting
from dmfp.logs.reading.settings import ReadingSettings

SAMPLE = 50_000  # rows
MIN_BREAKS = 5  # from which to tell that a column marks them
MAX_EXTRA_STARTS = 0.1  # for each episode; with more, the labels do not mark single runs


def with_episodes(table: Table, rows: TableRows, asked: ReadingSettings) -> tuple[Table, TableRows]:
    """The table with the roles that were found, and the rows in order and in episodes."""
    if "episode" in table:
        rows = replace(rows, subject=read_subjects(table.roles["episode"]))
        table, rows = _in_time_order(table, rows, asked)
        return table, _with_starts_first(table, _parted_at_ends(table, rows))
    named = subject_candidates(table, asked.columns)
    if len(named) == 1 and (found := _by_likely_name(table, rows, asked, named[0])):
        return found
    if not named and "episode" not in asked.columns:
        named = _in_blocks_between_breaks(table, rows)
    if named:
        table.notes.append(
            f"{listed([column.name for column in named])} was not used; if it says whose rows they "
            f"are, name it with the setting columns (episode={named[0].name})"
        )
    table, rows = _in_time_order(table, rows, asked)
    return table, replace(rows, episode=_runs_between_stops(rows))


def _in_blocks_between_breaks(table: Table, rows: TableRows) -> list[Column]:
    """Unused columns that change wherever a row does not follow on, and seldom elsewhere."""
    rows = rows.take(slice(SAMPLE))
    broken = (rows.next_state[:-1] != rows.state[1:]) & ~rows.stops[:-1]
    if not MIN_BREAKS <= broken.sum() <= len(rows) / 2:
        return []
    changes = {each: firsts_of(each.first(SAMPLE).encoded[1])[1:] for each in table.others}
    most = 2 * (broken.sum() + rows.stops.sum())
    return [column for column, new in changes.items() if new[broken].all() and new.sum() <= most]


def _by_likely_name(
    table: Table, rows: TableRows, asked: ReadingSettings, column: Column
) -> tuple[Table, TableRows] | None:
    """A name such as `user` marks episodes if their rows make paths, or if the log is a chain."""
    try:
        rows = replace(rows, subject=read_subjects([column]))
    except InputError:  # some rows have no label
        return None
    table, rows = _in_time_order(table.with_role("episode", column), rows, asked)
    if (runs := _nested_runs(rows)) is not None:
        return table, replace(rows, episode=runs)
    if "action" in table and not _are_paths(rows):
        return None
    return table, _with_starts_first(table, _parted_at_ends(table, rows))


def _in_time_order(
    table: Table, rows: TableRows, asked: ReadingSettings
) -> tuple[Table, TableRows]:
    """Sort by the first time column that makes the rows follow on at least as well as they do.

    The order is seldom needed, so a time that cannot be read is an error only if it was chosen
    and the rows are out of order.
    """
    as_filed = None
    for columns in time_candidates(table, asked.columns):
        try:
            times = read_times(columns, asked.date_format)
        except InputError:
            chosen = "time" in table or asked.date_format is not None
            if chosen and _breaks(rows, sorting(rows.subject, None, len(rows))):
                raise
            continue
        time = times.values[rows.source]
        timed, order = replace(rows, time=time), sorting(rows.subject, time, len(rows))
        if order is None:
            return table.with_role("time", *columns), timed
        if as_filed is None:
            as_filed = _breaks(rows, sorting(rows.subject, None, len(rows)))
        breaks = _breaks(rows, order)
        if not (as_filed or times.is_date or "time" in table or _keeps_paths(rows, order)):
            continue  # a duration, which by chance makes other paths of the same rows
        if rows.subject is not None and breaks <= as_filed:
            return table.with_role("time", *columns), timed.take(order)
        # With no episode column, a step number would interleave the episodes.
        if rows.subject is None and not breaks and (np.diff(time[order]) > 0).all():
            return table.with_role("time", *columns), timed.take(order)
    return table, rows


def _keeps_paths(rows: TableRows, order: Integers) -> bool:
    """Whether each episode passes the same states, and stops at the same place, as in the file."""
    as_filed = sorting(rows.subject, None, len(rows))
    at: Any = slice(None) if as_filed is None else as_filed
    return rows.subject is None or all(
        np.array_equal(each[at], each[order]) for each in (rows.state, rows.stops)
    )


def _breaks(rows: TableRows, order: Integers | None) -> int:
    """How many rows, in that order, do not follow on from the one before in their episode."""
    at: Any = slice(None) if order is None else order
    broken = (rows.next_state[at][:-1] != rows.state[at][1:]) & ~rows.stops[at][:-1]
    if rows.subject is not None:
        broken &= ~firsts_of(rows.subject[at])[1:]
    return int(broken.sum())


def _runs_between_stops(rows: TableRows) -> Integers | None:
    """Number the runs between stops, provided that each row follows from the one before."""
    stops = rows.stops
    if rows.count is not None or not stops.any() or _breaks(replace(rows, subject=None), None):
        return None
    return np.cumsum(stops, dtype=np.int32) - stops


def _nested_runs(rows: TableRows) -> Integers | None:
    """The runs between stops, if each belongs to one subject."""
    runs = _runs_between_stops(rows)
    assert rows.subject is not None
    return None if runs is None or (firsts_of(rows.subject) > firsts_of(runs)).any() else runs


def _surplus(rows: TableRows, group: Integers) -> tuple[Integers, Floats]:
    """The first row of each state that a group leaves more often than it enters, and by how much.

    In any order of its rows, that is where an unbroken episode starts.
    """
    goes_on = ~rows.ends & (rows.next_state >= 0)
    visit, firsts = combined(
        [np.append(group, group[goes_on]), np.append(rows.state, rows.next_state[goes_on])]
    )
    surplus = np.bincount(visit, np.append(rows.weight, -rows.weight[goes_on]))
    return firsts[surplus > 0], surplus[surplus > 0]


def _are_paths(rows: TableRows) -> bool:
    assert rows.subject is not None
    if not _breaks(rows, None) and sorting(rows.subject, None, len(rows)) is None:
        return True
    paths = np.maximum(np.bincount(rows.subject, rows.stops), 1).sum()
    return bool(_surplus(rows, rows.subject)[1].sum() <= (1 + MAX_EXTRA_STARTS) * paths)


def _parted_at_ends(table: Table, rows: TableRows) -> TableRows:
    """A label may hold several episodes: a patient returns, or joined files each count from 1."""
    subject = rows.subject
    assert subject is not None
    whole = replace(rows, episode=subject)
    if rows.count is not None or np.bincount(subject[rows.ends]).max(initial=0) < 2:
        return whole
    order = np.argsort(subject, kind="stable")
    state, following, ended = rows.state[order], rows.next_state[order], rows.ends[order]
    follows = following[:-1] == state[1:]
    # Logs of fixed length repeat the last state after the end, and that starts nothing.
    padding = follows & ended[:-1] & ended[1:] & (following[1:] == state[1:])
    new_label = np.diff(subject[order]) > 0
    starts = new_label | (rows.stops[order][:-1] & ~padding)
    if not (follows | starts).all():
        table.notes.append(
            "some episode labels end more than once, in rows that do not follow on, and only one "
            "start of each was counted; give each episode its own label"
        )
        return whole
    if (starts > new_label).any() and not ended.all():
        table.notes.append("some episode labels end more than once, and were split at each end")
    parted = np.zeros_like(subject)
    parted[order[1:]] = np.cumsum(starts)
    return replace(rows, episode=parted)


def _with_starts_first(table: Table, rows: TableRows) -> TableRows:
    """An episode starts at its first row. Make that so in a log that was sorted another way."""
    episode = rows.episode
    assert episode is not None
    begins = firsts_of(episode)
    follows = (rows.next_state[:-1] == rows.state[1:]) | begins[1:]
    if rows.count is None and follows.all() and begins.sum() == episode.max() + 1:
        return rows
    backwards = np.lexsort((-np.arange(len(episode)), episode))
    if rows.count is None and rows.time is None and _newest_first(rows, backwards):
        table.notes.append("the episodes run from their last row to their first, and were turned")
        return rows.take(backwards)
    starts, _ = _surplus(rows, episode)
    starts = starts[np.bincount(episode[starts])[episode[starts]] == 1]
    firsts = first_rows(episode)[episode[starts]]
    moved = rows.state[starts] != rows.state[firsts]
    if not moved.any():
        return rows
    if rows.count is None:
        table.notes.append(
            f"the rows are not in the order of time in {moved.sum():,} of the episodes, whose "
            "starts were traced back"
        )
    order = np.arange(len(episode))
    order[firsts[moved]], order[starts[moved]] = starts[moved], firsts[moved]
    return replace(rows.take(order), time=None)


def _newest_first(rows: TableRows, backwards: Integers) -> bool:
    """Whether the episodes' rows follow on only when they are read `backwards`."""
    rows = replace(rows, subject=rows.episode)
    forwards = sorting(rows.episode, None, len(rows))
    return not _breaks(rows, backwards) and _breaks(rows, forwards) > 0


def with_counted_starts(rows: TableRows) -> TableRows:
    """Put starts in place of episodes, if counts make an episode label stand for many runs."""
    if rows.count is None or rows.episode is None:
        return rows
    starts, runs = _surplus(rows, rows.episode)
    most = np.zeros(int(rows.episode.max()) + 1)
    np.maximum.at(most, rows.episode[starts], runs)
    if most.sum() <= (1 + MAX_EXTRA_STARTS) * np.count_nonzero(most):
        return rows
    return replace(rows, starts=np.bincount(starts, runs, len(rows)), episode=None, subject=None)

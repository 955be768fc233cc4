"""Lay a regular grid over the episodes of a panel, carrying the last state forward."""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Booleans, Floats
from dmfp.errors import InputError
from dmfp.io.tables.table import MAX_ROWS
from dmfp.logs.reading.rows import TableRows, firsts_of, lasts_of

SLACK = 1e-4  # of a step, for the rounding of times


def on_grid(rows: TableRows, clock: Floats, final: Booleans, amounts: bool) -> TableRows:
    """A row for each whole step from the start of each episode, up to its last row.

    `clock` is each row's time in steps. A `final` row is a state in which the process has ended:
    the grid goes on to the point after it, so that it is not lost. With `amounts`, a step pays the
    sum of the rewards of the rows that fall in it, and otherwise that of its state.
    """
    rows, kept = _without_gaps(rows, amounts)
    if not len(rows):
        return rows
    assert rows.episode is not None
    clock, final = clock[kept], final[kept]
    first, last = firsts_of(rows.episode), lasts_of(rows.episode)
    episode = np.cumsum(first) - 1
    age = clock - clock[first][episode]
    seen_from = np.ceil(age - SLACK)  # the first point at which each row holds
    falls_in = np.where(final & last, seen_from, np.floor(age + SLACK))
    points = falls_in[last] + 1
    if points.sum() > MAX_ROWS:
        raise InputError(
            f"that step makes {points.sum():,.0f} rows, and the limit is {MAX_ROWS:,}; "
            "give the setting step as a greater length"
        )
    until = np.where(last, points[episode], np.minimum(np.roll(seen_from, -1), points[episode]))
    held = np.maximum(until - seen_from, 0).astype(np.intp)
    laid = rows.take(np.repeat(np.arange(len(rows), dtype=np.int32), held))

    closing = np.cumsum(points).astype(np.intp) - 1
    opening = closing + 1 - points.astype(np.intp)
    done = None if rows.done is None else np.zeros(len(laid), bool)
    if done is not None:
        done[closing] = rows.ends[last]
    reward = laid.reward
    if amounts:
        reward = np.bincount(opening[episode] + falls_in.astype(np.intp), rows.reward, len(laid))
    time = laid.time
    if rows.time is not None and np.ptp(clock):
        length = np.ptp(rows.time) / np.ptp(clock)
        steps = np.arange(len(laid)) - np.repeat(opening, closing + 1 - opening)
        time = np.repeat(rows.time[first], closing + 1 - opening) + length * steps
    return replace(laid, done=done, reward=reward, time=time)


def _without_gaps(rows: TableRows, amounts: bool) -> tuple[TableRows, Booleans]:
    """Carry a state over the rows that lack one, up to the last that has one or ends."""
    assert rows.episode is not None
    known, position = rows.state >= 0, np.arange(len(rows))
    if known.all():
        return rows, known
    before = np.maximum.accumulate(np.where(known, position, 0))
    after = np.minimum.accumulate(np.where(known | rows.ends, position, len(rows) - 1)[::-1])[::-1]
    kept = known[before] & (rows.episode[before] == rows.episode)
    kept &= (known | rows.ends)[after] & (rows.episode[after] == rows.episode)
    gap = ~known & ~rows.ends
    filled = replace(
        rows,
        state=np.where(gap, rows.state[before], rows.state),
        action=np.where(gap & (rows.action < 0), rows.action[before], rows.action),
        reward=np.where(
            gap & np.isnan(rows.reward), 0.0 if amounts else rows.reward[before], rows.reward
        ),
    )
    return filled.take(kept), kept

"""Signs in a panel's cells that its rows would not be paired as they were meant.

Names cannot all be foreseen, so an unused column is judged by what it holds. Each doubt shows the
setting that settles it, and is not raised once that has been given.
"""

from collections.abc import Iterator

import numpy as np

from dmfp.arrays import Booleans
from dmfp.io.tables.columns import shown
from dmfp.io.tables.table import Column
from dmfp.io.tables.times import Times
from dmfp.logs.reading.covariates import ordered_values
from dmfp.logs.reading.questions import could_be_done
from dmfp.logs.reading.rows import lasts_of, sorting
from dmfp.logs.reading.settings import ReadingSettings
from dmfp.logs.reading.steps import odd_gaps
from dmfp.logs.reading.timeline import Timeline

SAMPLE = 50_000  # rows
MIN_GAPS = 10  # between rows of an episode, to tell a clock from a measurement
MAX_ODD = 0.2  # the share of a counter's gaps that differ from the usual one
MAX_KINDS_OF_END = 5
UNLIKELY = 1e-3
MAX_SINGLE = 0.5  # the share of episodes with one row


def panel_doubts(timeline: Timeline, asked: ReadingSettings) -> Iterator[str]:
    table, chosen, times = timeline.table, asked.columns, timeline.times
    unused = [column for column in table.others if not column.is_vector]
    if "time" not in chosen and times is None:
        for column in (each for each in unused if _is_unused_time(each, timeline, asked.step)):
            yield (
                f"{shown(column.name)} could be the time, and the rows are not in its order or not "
                f"equally spaced; choose it with the setting columns (time={column.name}), or turn "
                "the role off (time=, or None in Python) to take each row of the file as a step"
            )
    if "time" not in chosen and times is not None and _wraps(timeline, times):
        name = table["time"].name
        yield (
            f"{shown(name)} starts again within episodes, as months do in a new year; turn the "
            "time off with the setting columns (time=) to keep the file's order, or give "
            f"time={name} to sort by it"
        )
    if "done" not in table and "done" not in chosen:
        last = lasts_of(timeline.episode)
        for column in (each for each in unused if _marks_last_rows(each, timeline, last)):
            yield (
                f"{shown(column.name)} changes only in the last rows of episodes. If it says yes "
                f"where the process ends, choose it with the setting columns (done={column.name}). "
                "Otherwise turn the role off (done=, or None in Python); if it names how the "
                'process ends, also add it to the state, and set dead_ends to "terminal"'
            )
    could_decide = "action" in table and "done" not in table and "next_state" not in chosen
    if could_decide and timeline.subject is not None and "episode" not in chosen:
        name, single = table["episode"].name, np.mean(np.bincount(timeline.subject) == 1)
        if single > MAX_SINGLE:
            yield (
                f"{single:.0%} of the labels in {shown(name)} have one row, which makes no step. "
                "If each row is a decision with no sequel, turn next_state off with the setting "
                f"columns (next_state=); if the rows are a history, give episode={name}"
            )


def _is_unused_time(column: Column, timeline: Timeline, step: object) -> bool:
    """Whether it holds dates or a counter, with no tie in an episode, and would matter."""
    times = ordered_values(column)
    if times is None or np.isnan(times.values).any():
        return False
    rows = timeline.order[:SAMPLE]
    values = times.values[rows]
    episode = timeline.episode[:SAMPLE] if timeline.subject is None else timeline.subject[rows]
    order = sorting(episode, values, len(values))
    at = slice(None) if order is None else order
    gaps = np.diff(values[at])[np.diff(episode[at]) == 0]
    if len(gaps) < MIN_GAPS or not gaps.all():
        return False
    odd = odd_gaps(gaps, times.is_date)
    if times.is_date:
        return order is not None or (step is None and bool(odd.any()))
    return order is not None and bool(odd.mean() <= MAX_ODD)


def _wraps(timeline: Timeline, times: Times) -> bool:
    """Whether, in the file, the time only ever falls from its greatest value to its least."""
    if times.is_date:
        return False
    as_filed = sorting(timeline.subject, None, len(times.values))
    at = slice(None) if as_filed is None else as_filed
    if np.array_equal(np.arange(len(times.values))[at], timeline.order):
        return False
    values = times.values[at]
    gaps = np.diff(values)
    if timeline.subject is not None:
        gaps = gaps[np.diff(timeline.subject[at]) == 0]
    return bool((gaps[gaps < 0] == -np.ptp(values)).all() and np.mean(gaps > 0) > 0.5)


def _marks_last_rows(column: Column, timeline: Timeline, last: Booleans) -> bool:
    """Whether it has one value but in last rows, and in more of those than chance allows."""
    if len(np.unique(column.first(SAMPLE).encoded[1])) > 1 + MAX_KINDS_OF_END or last.all():
        return False
    if could_be_done(column):
        return False  # its name has raised the question already
    codes = column.encoded[1][timeline.order]
    marked = codes != codes[np.argmin(last)]
    return not (marked & ~last).any() and bool(last.mean() ** marked.sum() < UNLIKELY)

"""Read a log of transitions."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.io.tables.cells import flags, numbers
from dmfp.io.tables.columns import Form, name_key, shown
from dmfp.io.tables.labels import Steps, filled_labels, read_steps
from dmfp.io.tables.table import Source, Table, read_table
from dmfp.logs.log import Log, Reading
from dmfp.logs.reading.settings import ReadingSettings

LOG = Form(
    "log", ("state", "action", "reward", "next_state"), ("done", "truncated", "count", "episode")
)
LARGEST_REWARD = 1e60  # fourth moments of the values must stay finite
ROW_FIELDS = ("state", "action", "reward", "next_state", "done", "count", "episode")
# Too unsure to take as `done`: they may as well mark the end of a recording.
MAY_END = re.compile("(is|episode)?(done|end|ended|finished|final|last|terminal|gameover)(flag)?")
UNNAMED_NEXT = (
    "name the next state or mark the row done, or else set dead_ends to terminal if the process "
    "ends in such rows, or to unknown if the recording was cut off"
)


def read_log(source: Source, *, dead_ends: str | None = None, **settings: Any) -> Log:
    """`settings` are the keys of `ReadingSettings`."""
    asked = ReadingSettings.checked(settings)
    columns: Any = asked.columns
    table = read_table(source, LOG, columns, asked.decimal, asked.encoding)
    reward = numbers(table, "reward")
    table.refuse(
        np.abs(reward) > LARGEST_REWARD,
        "reward",
        f"the limit is ±{LARGEST_REWARD:g}, so use a larger unit, or a smaller penalty",
    )
    count = _counts(table) if "count" in table else None
    done, stops = _endings(table)
    ends = np.zeros(len(table), bool) if done is None else done
    steps = read_steps(table, ends, None if dead_ends else UNNAMED_NEXT)
    episode = _episodes(table) if "episode" in table else None
    if count is None and episode is None:
        episode = _episodes_between(steps, stops)
    elif count is None and episode is not None:
        episode = _parted_at_ends(episode, steps, ends, stops, table)
    log = Log(**vars(steps), reward=reward, done=done, count=count, episode=episode)
    if "episode" in table and count is None:
        log = _with_starts_first(log, table)
    used = table.places.values()
    ignored = [name for i, name in enumerate(table.header) if name and i not in used]
    if done is None and "done" not in (columns or {}):
        table.notes.extend(
            f"column {shown(name)} was not used; if it marks where the process ends, name it with "
            f"the setting columns (done={name})"
            for name in ignored
            if MAY_END.fullmatch(name_key(name))
        )
    names = {role: table.header[place] for role, place in table.places.items()}
    return replace(
        log, reading=Reading(dict(names), ignored, table.notes, settings=asked.model_dump())
    )


def _counts(table: Table) -> Floats:
    count = numbers(table, "count")
    table.refuse(
        (count < 0) | (count != np.floor(count)) | (count > 1e15),
        "count",
        "write how many times the row occurred, or turn it off with the setting columns (count=)",
    )
    return count


def _endings(table: Table) -> tuple[Booleans | None, Booleans]:
    """Which rows end the process, and which end the process or just its recording."""
    cut = flags(table, "truncated") if "truncated" in table else np.zeros(len(table), bool)
    if "done" not in table:
        return None, cut
    done = flags(table, "done")
    # Gym's `done` covers time limits too, where Gymnasium's `terminated` does not.
    if "done" in name_key(table.header[table.places["done"]]) and (done & cut).any():
        table.notes.append("rows that are both done and truncated were read as not ending")
        done = done & ~cut
    return done, done | cut


def _episodes(table: Table) -> Integers:
    column = filled_labels(table, "episode")
    numbered, _ = pd.factorize(np.array(column.texts, object))
    return numbered.astype(np.int32)[column.codes]


def _episodes_between(steps: Steps, stops: Booleans) -> Integers | None:
    """Number the runs between stops, provided that each row follows from the one before."""
    follows = (steps.next_state[:-1] == steps.state[1:]) | stops[:-1]
    if not (stops.any() and follows.all()):
        return None
    return np.cumsum(stops, dtype=np.int32) - stops


def _parted_at_ends(
    episode: Integers, steps: Steps, ends: Booleans, stops: Booleans, table: Table
) -> Integers:
    """A label may hold several episodes: a patient returns, or joined files each count from 1."""
    if np.bincount(episode[ends]).max(initial=0) < 2:
        return episode
    order = np.argsort(episode, kind="stable")
    state, following, ended = steps.state[order], steps.next_state[order], ends[order]
    follows = following[:-1] == state[1:]
    # Logs of fixed length repeat the last state after the end, and that starts nothing.
    padding = follows & ended[:-1] & ended[1:] & (following[1:] == state[1:])
    new_label = np.diff(episode[order]) > 0
    starts = new_label | (stops[order][:-1] & ~padding)
    if not (follows | starts).all():
        table.notes.append(
            "some episode labels end more than once, in rows that do not follow on, and only one "
            "start of each was counted; give each episode its own label"
        )
        return episode
    if (starts > new_label).any():
        table.notes.append("some episode labels end more than once, and were split at each end")
    parted = np.zeros_like(episode)
    parted[order[1:]] = np.cumsum(starts)
    return parted


def _with_starts_first(log: Log, table: Table) -> Log:
    """An episode starts at its first row. Make that so in a log that was sorted another way.

    In any order, an unbroken episode leaves only its start state more often than it enters it.
    """
    episode = log.episode
    assert episode is not None
    follows = (log.next_state[:-1] == log.state[1:]) | (episode[:-1] < episode[1:])
    if follows.all() and (episode[:-1] <= episode[1:]).all():
        return log
    visit = episode.astype(np.int64) * len(log.states)
    left, row, departures = np.unique(visit + log.state, return_index=True, return_counts=True)
    entered = np.sort((visit + log.next_state)[slice(None) if log.done is None else ~log.done])
    arrivals = entered.searchsorted(left, "right") - entered.searchsorted(left)
    starts = row[departures > arrivals]
    starts = starts[np.bincount(episode[starts])[episode[starts]] == 1]
    firsts = np.unique(episode, return_index=True)[1][episode[starts]]
    moved = log.state[starts] != log.state[firsts]
    if not moved.any():
        return log
    table.notes.append(
        f"{moved.sum():,} episodes are not in the order of time; their starts were traced back"
    )
    order = np.arange(len(episode))
    order[firsts[moved]], order[starts[moved]] = starts[moved], firsts[moved]
    held = {name: getattr(log, name) for name in ROW_FIELDS}
    return replace(log, **{name: rows[order] for name, rows in held.items() if rows is not None})

"""Read a log: settle what its columns mean, then make transitions of its rows.

A log that names each next state goes through `episodes`. One that does not is a panel, which
`timeline` puts in order and `panel` pairs, or else a table of one-step decisions. Before any of
that, `questions` (by the header) and `doubts` (by the cells) list what the user must settle.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.errors import InputError
from dmfp.io.tables.cells import MISSING
from dmfp.io.tables.columns import in_one_message, shown
from dmfp.io.tables.kept import KeptTable
from dmfp.io.tables.labels import FILL_IN, CodedLabels, check_lookalikes, require_few_pairs
from dmfp.io.tables.read import read_table
from dmfp.io.tables.table import Source, Table
from dmfp.logs.log import Given, Log, Reading
from dmfp.logs.reading.counts import read_counts, with_counts
from dmfp.logs.reading.covariates import read_covariates
from dmfp.logs.reading.doubts import panel_doubts
from dmfp.logs.reading.endings import read_ends, refuse_unflagged_ends, without_resets
from dmfp.logs.reading.episodes import with_counted_starts, with_episodes
from dmfp.logs.reading.gaps import read_missing_labels, with_unnamed_next_states
from dmfp.logs.reading.measurements import measurement_faults
from dmfp.logs.reading.panel import panel_transitions
from dmfp.logs.reading.payments import read_payments, require_payments, with_ends_unpaid
from dmfp.logs.reading.questions import note_possible_ends, open_questions
from dmfp.logs.reading.roles import LOG, PAYING, read_subjects, subject_candidates
from dmfp.logs.reading.rows import TableRows, occurring
from dmfp.logs.reading.settings import ReadingSettings
from dmfp.logs.reading.shapes import refuse_other_shapes
from dmfp.logs.reading.states import read_role, unused_bins, whole_column
from dmfp.logs.reading.steps import time_in_steps
from dmfp.logs.reading.timeline import Timeline, is_one_step, read_timeline

CHAIN_ACTION = "step"  # the one nominal action of a Markov chain


def read_log(source: Source, *, dead_ends: str | None = None, **settings: Any) -> Log:
    """`settings` are the keys of `ReadingSettings`. `Belief.from_log` describes them all."""
    asked = ReadingSettings.checked(settings)
    if dead_ends not in (None, "terminal", "unknown"):
        raise InputError(f'dead_ends is {dead_ends!r}; choose "terminal" or "unknown"')
    return log_of(log_table(source, asked), asked, dead_ends)


def log_table(source: Source, asked: ReadingSettings) -> Table:
    measured = {*asked.bins, *map(whole_column, asked.bins)}
    return read_table(source, LOG, asked.columns, asked.decimal, asked.encoding, measured)


def log_of(table: Table, asked: ReadingSettings, dead_ends: str | None) -> Log:
    """The transitions of a table, which the log keeps so that it can be read again."""
    given = Given(KeptTable.of(table), asked.model_dump(), dead_ends)
    refuse_other_shapes(table)
    done, cut = read_ends(table)
    table, timeline, clock = _settled(table, asked, done, cut)
    done = done if timeline is None else timeline.done
    rows, states, actions, edges = _read_rows(table, asked, done, cut)

    if timeline is not None:
        time = None if timeline.times is None else timeline.times.values
        rows = replace(rows, subject=timeline.subject, time=time).take(timeline.order)
        rows = replace(rows, episode=timeline.episode)
        rows = panel_transitions(table, rows, states, clock, asked.rewards, dead_ends)
    elif "next_state" in table:
        _require_whole_rows(table, rows, states, asked)
        note_possible_ends(table, asked)
        table, rows = with_episodes(table, read_missing_labels(table, rows, states), asked)
        rows = without_resets(table, with_counted_starts(rows))
    else:
        _require_whole_rows(table, rows, states, asked)
        table, rows = _as_single_steps(table, rows, asked)

    rows = replace(rows, reward=with_ends_unpaid(table, asked.rewards, states, rows, dead_ends))
    entered = occurring(rows.next_state[~rows.ends], len(states))
    check_lookalikes(table, "states", states, occurring(rows.state, len(states)), entered)
    check_lookalikes(table, "actions", actions)
    if dead_ends is None and rows.done is not None:
        refuse_unflagged_ends(table, rows, states)
    rows, states = with_unnamed_next_states(table, rows, states, dead_ends)
    log = _log(table, rows, states, actions, _reading(table, asked, edges))
    return replace(log, given=given)


def _settled(
    table: Table, asked: ReadingSettings, done: Booleans | None, cut: Booleans
) -> tuple[Table, Timeline | None, Floats | None]:
    """The table with its roles; for a panel also its timeline, and its time in steps of a grid.

    All that is left open is raised in one message.
    """
    timeline, clock, faults = None, None, []
    if "next_state" in table or is_one_step(table, asked, done):
        table = with_counts(table, asked.columns)
        if asked.step not in (None, "row"):
            faults.append("each row is already a step, so the setting step does not apply")
    else:
        try:
            timeline = read_timeline(table, asked, done, cut)
            table = with_counts(timeline.table, asked.columns, (timeline.order, timeline.episode))
            faults += panel_doubts(timeline, asked)
            clock = time_in_steps(timeline, asked.step)
        except InputError as error:
            faults.append(str(error))
    faults = [
        *open_questions(table, asked),
        *unused_bins(table, asked.bins),
        *measurement_faults(table, asked.bins),
        *faults,
    ]
    if faults:
        name = table.origin.name
        faults = [fault.removeprefix(name).lstrip(",: ") for fault in faults]
        raise InputError(f"{name}: {in_one_message(faults)}")
    return table, timeline, clock


def _read_rows(
    table: Table, asked: ReadingSettings, done: Booleans | None, cut: Booleans
) -> tuple[TableRows, NDArray[Any], NDArray[Any], dict[str, list[float]]]:
    """The rows as in the table, the labels of the states and the actions, and the bins' edges."""
    count = read_counts(table["count"]) if "count" in table else None
    paired = "next_state" in table
    # Beside a next-state column, NA is a label as typed, unless it is one part of a state.
    missing = {""} if paired and len(table.roles["state"]) == 1 else MISSING
    roles = ["state", "next_state"] if paired else ["state"]
    states, edges = read_role(table, roles, asked.bins, count, missing)
    actions = CodedLabels(np.array([CHAIN_ACTION], object), [np.zeros(len(table), np.int32)])
    if "action" in table:
        actions, action_edges = read_role(table, ["action"], asked.bins, count, missing)
        edges |= action_edges
    require_few_pairs(table, len(states.labels), len(actions.labels))
    if asked.rewards is not None and (unused := table.roles.keys() & PAYING):
        name = table[unused.pop()].name
        table.notes.append(f"column {shown(name)} was not used, since rewards was given")
    rows = TableRows(
        source=np.arange(len(table), dtype=np.int32),
        state=states.codes[0],
        action=actions.codes[0],
        reward=read_payments(table, asked.rewards, states.labels, states.codes[0]),
        next_state=states.codes[1] if paired else np.full(len(table), -1, np.int32),
        cut=cut,
        done=done,
        count=count,
    )
    return rows, states.labels, actions.labels, edges


def _require_whole_rows(
    table: Table, rows: TableRows, states: NDArray[Any], asked: ReadingSettings
) -> None:
    """Outside a panel each row is a step, and so needs its state, action and reward."""
    table["state"].refuse(rows.state < 0, FILL_IN)
    if "action" in table:
        table["action"].refuse(rows.action < 0, FILL_IN)
    require_payments(table, asked.rewards, states, rows, np.ones(len(rows), bool))


def _as_single_steps(
    table: Table, rows: TableRows, asked: ReadingSettings
) -> tuple[Table, TableRows]:
    """Each row is an episode. Those of one customer still belong together."""
    if rows.done is None and "next_state" not in asked.columns:
        table.notes.append("each episode has one row, so each row was read as a one-step decision")
    single = replace(rows, done=np.ones(len(rows), bool), cut=np.zeros(len(rows), bool))
    if rows.count is not None:
        return table, single
    columns = table.roles.get("episode", subject_candidates(table, asked.columns)[:1])
    if not columns:
        return table, replace(single, episode=rows.source)
    subject = read_subjects(columns)
    if rows.done is None and subject.max() + 1 < len(rows):
        table.notes.append(
            "next_state is turned off, so each row was read as a one-step decision; leave that out "
            f"if the rows of each {shown(columns[0].name)} are a history"
        )
    rows = replace(single, episode=rows.source, subject=subject)
    return table.with_role("episode", *columns), rows


def _reading(table: Table, asked: ReadingSettings, edges: dict[str, list[float]]) -> Reading:
    paid = PAYING if asked.rewards is not None else ()
    names: dict[str, str | list[str]] = {
        role: columns[0].name if len(columns) == 1 else [column.name for column in columns]
        for role, columns in table.roles.items()
        if role not in paid
    }
    used = {column.name for role in names for column in table.roles[role]}
    return Reading(
        columns=names,
        ignored_columns=[name for name in table.header if name and name not in used],
        notes=table.notes,
        rows=len(table),
        costs="cost" in names,
        has_actions="action" in table,
        settings=asked.model_dump() | {"bins": edges},
    )


def _log(
    table: Table,
    rows: TableRows,
    states: NDArray[Any],
    actions: NDArray[Any],
    reading: Reading,
) -> Log:
    """Keep the labels that the transitions use, and number the episodes from 0."""
    states, (state, next_state) = _used(states, rows.state, rows.next_state)
    actions, (action,) = _used(actions, rows.action)
    episode = _renumbered(rows.episode)
    subject = None if rows.subject is rows.episode else _renumbered(rows.subject)
    if subject is not None and episode is not None and np.array_equal(subject, episode):
        subject = None
    return Log(
        states,
        actions,
        state=state,
        action=action,
        reward=rows.reward,
        next_state=next_state,
        done=rows.done,
        count=rows.count,
        episode=episode,
        subject=subject,
        starts=rows.starts,
        time=rows.time,
        covariates=read_covariates(table, rows.source),
        reading=reading,
    )


def _renumbered(groups: Integers | None) -> Integers | None:
    """From 0, in the order of first appearance."""
    if groups is None:
        return None
    return np.asarray(pa.array(groups).dictionary_encode().indices, np.int32)


def _used(labels: NDArray[Any], *codes: Integers) -> tuple[NDArray[Any], Sequence[Integers]]:
    """The labels that occur, and the codes as positions among those. -1 stays as it is."""
    used = np.logical_or.reduce([occurring(each, len(labels)) for each in codes])
    if used[:-1].all():
        return labels, codes
    position = np.where(used, np.cumsum(used) - 1, -1).astype(np.int32)
    return labels[used[:-1]], [position[each] for each in codes]

"""What each row of a log pays: a reward, a cost, or an amount for its state."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmfp.arrays import MAX_REWARD, Booleans, Floats, Integers
from dmfp.errors import InputError
from dmfp.io.tables.cells import rewards
from dmfp.io.tables.columns import listed, shown
from dmfp.io.tables.spellings import tidied, value_key
from dmfp.io.tables.table import Column, Table
from dmfp.logs.reading.rows import TableRows, occurring
from dmfp.logs.reading.states import BETWEEN_PARTS

ByState = float | dict[str, float] | None


def paying_column(table: Table, by_state: ByState) -> Column | None:
    if by_state is not None:
        return None
    return table["reward" if "reward" in table else "cost"]


def read_payments(table: Table, by_state: ByState, labels: NDArray[Any], state: Integers) -> Floats:
    """Each row's reward. It is NaN where a panel's cell is missing, or `by_state` has no entry."""
    column = paying_column(table, by_state)
    if column is not None:
        paid = rewards(column, gaps="next_state" not in table)
        return paid if "reward" in table else 0.0 - paid
    if isinstance(by_state, dict):
        amounts = np.array([*by_state.values(), np.nan])[_entries(by_state, labels)]
    else:
        amounts = np.full(len(labels), by_state)
    if (np.abs(amounts) > MAX_REWARD).any():
        raise InputError(f"rewards must lie within ±{MAX_REWARD:g}; use a larger unit")
    return np.append(amounts, np.nan)[state]


def _entries(by_state: dict[str, float], labels: NDArray[Any]) -> Integers:
    """The position of each label's entry, or -1 if it has none.

    A state in several columns is also known by the tuple of its values, or by one part.
    """
    keys = list(by_state)
    typed = {key: place for each in (tidied(keys), keys) for place, key in enumerate(each)}
    loose = {value_key(key.replace("'", "")): place for key, place in typed.items()}

    def entry(label: str) -> int:
        if (place := typed.get(label, loose.get(value_key(label)))) is not None:
            return place
        parts = label.split(BETWEEN_PARTS)
        values = [re.sub(r"^[^<>=]+=", "", part) for part in parts]
        named = [typed[part] for part in parts if part in typed]
        return loose.get(value_key(f"({', '.join(values)})"), named[0] if len(named) == 1 else -1)

    return np.array([entry(str(label)) for label in labels.tolist()], np.intp)


def require_payments(
    table: Table, by_state: ByState, labels: NDArray[Any], rows: TableRows, steps: Booleans
) -> None:
    """Refuse a row among the `steps` that has no reward."""
    unpaid = steps & np.isnan(rows.reward)
    if not unpaid.any():
        return
    if (column := paying_column(table, by_state)) is not None:
        rows.refuse(column, unpaid, "write what the step from this row paid, with 0 for nothing")
    known = set(map(str, labels.tolist()))
    strangers = [label for label in by_state if label not in known]  # type: ignore[union-attr]
    hint = f" (the log has no {listed(strangers, 3)})" if strangers else ""
    lacking = labels[np.unique(rows.state[unpaid])].tolist()
    raise InputError(
        f"{table.origin.name}: the setting rewards has no entry for {listed(lacking, 12)}{hint}; "
        "give each state a number, with 0 for nothing"
    )


def with_ends_unpaid(
    table: Table, by_state: ByState, labels: NDArray[Any], rows: TableRows, dead_ends: str | None
) -> Floats:
    """The rewards, where one number pays every step, but not the steps of staying dead."""
    if isinstance(by_state, dict):
        left = occurring(rows.state, len(labels))[:-1]
        paid = set(_entries(by_state, labels[left]).tolist())
        idle = [key for place, key in enumerate(by_state) if by_state[key] and place not in paid]
        if idle:
            table.notes.append(f"no step starts from {listed(idle)}, so its reward is never paid")
    if not isinstance(by_state, float) or by_state == 0 or dead_ends == "unknown":
        return rows.reward
    moves = occurring(rows.state[(rows.next_state != rows.state) | rows.ends], len(labels))
    entered = occurring(rows.next_state[rows.next_state != rows.state], len(labels))
    closed = (entered & ~moves)[rows.state]
    if closed.any() and dead_ends is None and rows.done is None:
        raise InputError(
            f"{table.origin.name}: {shown(labels[rows.state[closed][0]])} only ever leads to "
            'itself, and would be paid for ever; set dead_ends to "terminal" if the process has '
            'ended there, or to "unknown" if it goes on'
        )
    return np.where(closed, 0.0, rows.reward) if dead_ends == "terminal" else rows.reward

"""The labels of states and actions: text as typed, in natural order."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmfp.arrays import Booleans, Integers
from dmfp.errors import InputError
from dmfp.io.tables.columns import shown
from dmfp.io.tables.table import Coded, Table
from dmfp.logs.belief import MAX_PAIRS
from dmfp.models.space import label_text

MAX_STATES = 1_000_000
UNNAMED = "(empty)"
FILL_IN = "fill it in, or delete the row if it is a total or a note"

NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
WHOLE_AS_FLOAT = re.compile(r"(-?[0-9]+)[.,]0+")


@dataclass(frozen=True, eq=False)
class Steps:
    """The labels of a table of transitions, and each row's positions among them."""

    states: NDArray[Any]
    actions: NDArray[Any]
    state: Integers
    action: Integers
    next_state: Integers  # -1 where a row that ends names none


def read_steps(table: Table, ends: Booleans, unnamed: str | None) -> Steps:
    """An empty next state in a row that goes on is refused with the remedy `unnamed`.

    If that is None, such rows enter a state of their own, which is never left.
    """
    _require_few_labels(table)
    state, action = filled_labels(table, "state"), filled_labels(table, "action")
    following = tidied(table.coded["next_state"])
    lost = following.rows_with([not text for text in following.texts]) & ~ends
    if unnamed is not None:
        table.refuse(lost, "next_state", unnamed)
    elif lost.any():
        codes = np.where(lost, np.int32(len(following.texts)), following.codes)
        following = Coded([*following.texts, UNNAMED], codes)
    state, following = _with_one_spelling(table, state, following)
    states, (state_at, next_at) = _positions(state, following)
    actions, (action_at,) = _positions(action)
    if len(states) * len(actions) > MAX_PAIRS:
        raise InputError(
            f"{table.name} has {len(states):,} states and {len(actions):,} actions, and the limit "
            f"is {MAX_PAIRS:,} pairs of them; group their values into bins"
        )
    for kind, labels in (("states", states), ("actions", actions)):
        _note_lookalikes(table, kind, labels.tolist())
    return Steps(states, actions, state_at, action_at, next_at)


def filled_labels(table: Table, role: str) -> Coded:
    column = tidied(table.coded[role])
    table.refuse(column.rows_with([not text for text in column.texts]), role, FILL_IN)
    return column


def tidied(column: Coded) -> Coded:
    """Without what cannot be seen: spaces around a label, and how its accents are stored."""
    trimmed = [_trimmed(text) for text in column.texts]
    # In a picture of a board, all of one width, "X  " and "  X" are different states.
    drawn = [text for text in column.texts if text]
    if len(set(map(len, drawn))) == 1 and len(set(trimmed)) < len(set(column.texts)):
        trimmed = column.texts
    texts = [label_text(text.replace("\0", "")) for text in trimmed]
    return Coded(texts, column.codes, column.whole)


def _trimmed(text: str) -> str:
    bare = text.strip().strip("\ufeff\u200b\0")
    # After a space, a CSV parser no longer takes quotes as quotes.
    quoted = text[:1] == " " and len(bare) > 1 and bare[0] == bare[-1] == '"'
    return bare[1:-1].replace('""', '"').strip() if quoted else bare


def without_point_zero(text: str) -> str:
    match = WHOLE_AS_FLOAT.fullmatch(text)
    return match[1] if match else text


def _with_one_spelling(table: Table, *columns: Coded) -> tuple[Coded, ...]:
    """Join 1 in one column with 1.0 in the other, as a program writes a column with gaps."""
    plain = [[without_point_zero(text) for text in column.texts] for column in columns]
    typed = [set(column.texts) for column in columns]
    apart = any(len(set(a)) < len(b) for a, b in zip(plain, typed, strict=True))
    if apart or len(set().union(*plain)) == len(set().union(*typed)):
        return columns
    table.notes.append("one state column writes 1.0 where the other writes 1; both were read as 1")
    return tuple(Coded(t, c.codes, c.whole) for t, c in zip(plain, columns, strict=True))


def _positions(*columns: Coded) -> tuple[NDArray[Any], list[Integers]]:
    texts = natural_order({text for column in columns for text in column.texts} - {""})
    place = {text: position for position, text in enumerate(texts)} | {"": -1}
    positions = [
        np.array([place[text] for text in column.texts], np.int32)[column.codes]
        for column in columns
    ]
    whole = all(column.whole for column in columns)
    return np.array(list(map(int, texts))) if whole else np.array(texts, object), positions


def natural_order(texts: Iterable[str]) -> list[str]:
    """Numbers by value, then other labels with "s2" before "s10"."""

    def key(text: str) -> tuple[Any, ...]:
        if NUMBER.fullmatch(number := text.replace(",", ".")):
            return 0, float(number), text
        padded = re.sub("[0-9]+", lambda digits: digits[0].zfill(20), text.casefold())
        return 1, padded, text

    return sorted(texts, key=key)


def _note_lookalikes(table: Table, kind: str, labels: list[Any]) -> None:
    seen: dict[Any, str] = {}
    pairs = []
    for text in map(str, labels):
        plain = without_point_zero(unicodedata.normalize("NFKC", text).casefold())
        plain = re.sub(r"\s+", " ", plain).replace(", ", ",")
        first = seen.setdefault(re.sub(r"^0+(?=\d)|(?<=\w\w)\.$", "", plain), text)
        if first != text:
            pairs.append(f"{shown(first)} and {shown(text)}")
    if pairs:
        more = f", as were {len(pairs) - 3:,} more such pairs" * (len(pairs) > 3)
        table.notes.append(f"{', '.join(pairs[:3])} were read as different {kind}{more}")


def _require_few_labels(table: Table) -> None:
    for role in ("state", "next_state", "action"):
        if (count := len(table.coded[role].texts)) > MAX_STATES:
            raise InputError(
                f"{table.name}: column {shown(table.header[table.places[role]])} has {count:,} "
                f"different labels, and the limit is {MAX_STATES:,}; group its values into bins"
            )

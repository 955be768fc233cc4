"""Read a policy for the states and actions of a log."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import xarray as xr

from dmfp.arrays import Floats, Integers
from dmfp.errors import InputError
from dmfp.io.tables.cells import probabilities
from dmfp.io.tables.columns import Form, listed, shown
from dmfp.io.tables.labels import FILL_IN, spelt
from dmfp.io.tables.read import read_table
from dmfp.io.tables.spellings import lookalike_key, tidied, value_key
from dmfp.io.tables.spreadsheet import as_text
from dmfp.io.tables.table import Column, Source, Table
from dmfp.logs.belief import LogBelief, logged_policy
from dmfp.models.belief import Belief
from dmfp.models.space import BETWEEN_PARTS, Space

POLICY = Form(
    "policy",
    ("state", "action"),
    ("probability", "share"),
    several=("state", "action"),
    choosable=False,
)


def read_policy(
    source: Source, belief: Belief, encoding: str = "utf-8"
) -> tuple[xr.DataArray, list[str]]:
    """Return probabilities [state, action], and the listed states that the log does not hold.

    The row of a state that the table leaves out is all zeros. A `share` column, in place of
    `probability`, moves that share of a state's visits, and the rest stay as logged.
    """
    space, table = belief.space, _policy_table(source, belief, encoding)
    state, strangers = _positions(table["state"], space.states.tolist())
    action, _ = _positions(table["action"], space.actions.tolist())
    chance = _chances(table, state)
    states, actions = space.shape
    acting = np.append(~space.terminal, False)[np.minimum(state, states)] & (chance > 0)
    table["action"].refuse(
        acting & (action >= actions),
        f"the log has no such action; choose from {listed(space.actions.tolist(), 10)}",
    )
    untried = acting.copy()
    untried[acting] = ~space.available[state[acting], action[acting]]
    table["action"].refuse(
        untried,
        "the log does not show where that action leads from this state, so it cannot be valued; "
        "choose one that values.csv lists for the state",
    )
    policy = np.zeros(space.shape)
    np.add.at(policy, (state[acting], action[acting]), chance[acting])
    _refuse_slips(table, space, policy, strangers)
    if "probability" not in table and isinstance(belief, LogBelief):
        moved = policy.sum(axis=-1, keepdims=True)
        policy += (moved > 0) * (1 - moved).clip(0) * logged_policy(belief)[0]
    return xr.DataArray(policy, [("state", space.states), ("action", space.actions)]), strangers


def own_columns(belief: Belief) -> dict[str, Any]:
    """The names under which the belief's log holds its state and its action."""
    columns = belief.evidence.log.reading.columns if isinstance(belief, LogBelief) else {}
    return {role: columns[role] for role in POLICY.required if role in columns}


def _policy_table(source: Source, belief: Belief, encoding: str) -> Table:
    """Under the usual names or the log's own. Several columns of the log's own come first."""
    own = own_columns(belief)
    first, second = (own, {}) if any(isinstance(each, list) for each in own.values()) else ({}, own)
    try:
        table = read_table(source, POLICY, first, encoding=encoding)
    except InputError as error:
        try:
            table = read_table(source, POLICY, second, encoding=encoding)
        except InputError as other:
            raise (other if first else error) from None
    several = [role for role in POLICY.required if len(table.roles[role]) > 1]
    return replace(
        table, roles=table.roles | {role: [_joined(table.roles[role])] for role in several}
    )


def _joined(parts: list[Column]) -> Column:
    """The labels that several columns make. The label of a bin holds its column's name already."""
    texts = []
    for part in parts:
        binned = re.compile(rf"{re.escape(part.name)}(<=|>)")
        cells = tidied(spelt(part.encoded[0])[0])
        labels = [cell if binned.search(cell) else f"{part.name}={cell}" for cell in cells]
        texts.append(np.array(labels, object)[part.encoded[1]])
    return replace(parts[0], cells=pa.array(map(BETWEEN_PARTS.join, zip(*texts, strict=True))))


def _chances(table: Table, state: Integers) -> Floats:
    for role in ("probability", "share"):
        if role in table:
            return probabilities(
                table[role], state, {"state": table["state"]}, whole=role != "share"
            )
    repeated = np.ones(len(table), bool)
    repeated[np.unique(state, return_index=True)[1]] = False
    table["state"].refuse(repeated, "list each state once, or add a probability column")
    return np.ones(len(table))


def _refuse_slips(table: Table, space: Space, policy: Floats, strangers: list[str]) -> None:
    """A state left out acts as logged, so a misspelt one would change nothing, unnoticed."""
    if not strangers:
        return
    uncovered = space.states[~space.terminal & ~policy.any(axis=-1)].tolist()
    alike = {lookalike_key(str(label)): label for label in uncovered}
    for stranger in strangers:
        if (label := alike.get(lookalike_key(stranger))) is not None:
            raise InputError(
                f"{table.origin.name} lists {shown(stranger)}, where the log has {shown(label)}; "
                "spell them alike"
            )
    if not policy.any():
        raise InputError(
            f"{table.origin.name} lists {listed(strangers, 3)}, and none of the log's states, "
            f"which are {listed(uncovered)}"
        )


def _positions(column: Column, labels: list[object]) -> tuple[Integers, list[str]]:
    """Each row's position in `labels`. Other labels are numbered on from there, and returned."""
    known = {
        spelling(str(label)): position
        for spelling in (value_key, str.strip, str, as_text)  # the last one wins
        for position, label in enumerate(labels)
    }
    distinct, codes = column.encoded
    typed = spelt(distinct)[0]
    tidy = tidied(typed)
    column.refuse(np.array([not text for text in tidy])[codes], FILL_IN)
    strangers: dict[str, int] = {}
    positions = []
    for raw, text in zip(typed, tidy, strict=True):
        found = [known[s] for s in (raw, text, value_key(text)) if s in known]
        positions.append(
            found[0] if found else len(labels) + strangers.setdefault(text, len(strangers))
        )
    return np.array(positions)[codes], list(strangers)

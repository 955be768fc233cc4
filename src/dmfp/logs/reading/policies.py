"""Read a policy for the states and actions of a log."""

import numpy as np
import xarray as xr

from dmfp.arrays import Integers
from dmfp.errors import InputError
from dmfp.io.tables.cells import probabilities
from dmfp.io.tables.columns import Form, listed
from dmfp.io.tables.labels import filled_labels, without_point_zero
from dmfp.io.tables.spreadsheet import as_text
from dmfp.io.tables.table import Source, Table, read_table
from dmfp.models.space import Space

POLICY = Form("policy", ("state", "action"), ("probability",))


def read_policy(
    source: Source, space: Space, encoding: str = "utf-8"
) -> tuple[xr.DataArray, list[str]]:
    """Return probabilities [state, action], and the listed states that the log does not hold.

    A policy may well cover more states than a log has met. Without a probability column, each
    state has one row.
    """
    table = read_table(source, POLICY, encoding=encoding)
    state, strangers = _positions(table, "state", space.states.tolist())
    action, _ = _positions(table, "action", space.actions.tolist())
    if "probability" in table:
        chance = probabilities(table, state, ("state",))
    else:
        chance, repeated = np.ones(len(table)), np.ones(len(table), bool)
        repeated[np.unique(state, return_index=True)[1]] = False
        table.refuse(repeated, "state", "list each state once, or add a probability column")
    states, actions = space.shape
    acting = np.append(~space.terminal, False)[np.minimum(state, states)] & (chance > 0)
    table.refuse(
        acting & (action >= actions),
        "action",
        f"the log has no such action; choose from {listed(space.actions.tolist(), 10)}",
    )
    untried = acting.copy()
    untried[acting] = ~space.available[state[acting], action[acting]]
    table.refuse(
        untried,
        "action",
        "the log does not show where that action leads from this state, so it cannot be valued; "
        "choose one that values.csv lists for the state",
    )
    policy = np.zeros(space.shape)
    np.add.at(policy, (state[acting], action[acting]), chance[acting])
    missing = ~space.terminal & ~policy.any(axis=-1)
    if missing.any():
        hint = f" (the log has no {listed(strangers, 3)})" if strangers else ""
        raise InputError(f"{table.name} has no row for {space.name_states(missing)}{hint}; add it")
    return xr.DataArray(policy, [("state", space.states), ("action", space.actions)]), strangers


def _positions(table: Table, role: str, labels: list[object]) -> tuple[Integers, list[str]]:
    """Each row's position in `labels`. Other labels are numbered on from there, and returned."""
    known = {
        spelling(str(label)): position
        for spelling in (without_point_zero, str.strip, str, as_text)  # the last one wins
        for position, label in enumerate(labels)
    }
    strangers: dict[str, int] = {}
    column, positions = filled_labels(table, role), []
    for typed, text in zip(table.coded[role].texts, column.texts, strict=True):
        found = [known[s] for s in (typed, text, without_point_zero(text)) if s in known]
        positions.append(
            found[0] if found else len(labels) + strangers.setdefault(text, len(strangers))
        )
    return np.array(positions)[column.codes], list(strangers)

"""Read a known MDP from a table of its outcomes."""

import warnings

import numpy as np

from dmfp.errors import DataWarning, InputError
from dmfp.io.tables.cells import flags, probabilities, rewards
from dmfp.io.tables.columns import Chosen, Form
from dmfp.io.tables.labels import FILL_IN, check_lookalikes, read_labels, require_few_pairs
from dmfp.io.tables.read import read_table
from dmfp.io.tables.table import Source
from dmfp.models.outcomes import Outcomes, absorbing_states
from dmfp.models.space import Space

MODEL = Form("model table", ("state", "action", "next_state", "probability", "reward"), ("done",))


def read_model(
    source: Source,
    columns: Chosen | None,
    decimal: str | None,
    encoding: str,
    dead_ends: str | None,
) -> tuple[Space, Outcomes]:
    """A pair with no rows is unavailable. A label that is only entered with `done` is no state."""
    if dead_ends not in (None, "terminal"):
        raise InputError(f'dead_ends is {dead_ends!r}; in a model table it can only be "terminal"')
    table = read_table(source, MODEL, columns, decimal, encoding)
    reward = rewards(table["reward"])
    done = flags(table["done"]) if "done" in table else np.zeros(len(table), bool)
    states = read_labels([table["state"], table["next_state"]], table.notes)
    actions = read_labels([table["action"]], table.notes)
    (state, next_state), (action,) = states.codes, actions.codes
    table["state"].refuse(state < 0, FILL_IN)
    table["action"].refuse(action < 0, FILL_IN)
    table["next_state"].refuse(
        (next_state < 0) & ~done, "name the next state, or mark the row done"
    )
    require_few_pairs(table, len(states.labels), len(actions.labels))
    groups = {role: table[role] for role in ("state", "action")}
    chance = probabilities(table["probability"], state * len(actions.labels) + action, groups)

    enters = ~done & (chance > 0)
    left = np.bincount(state, minlength=len(states.labels)) > 0
    entered = np.bincount(next_state[enters], minlength=len(left)) > 0
    check_lookalikes(table, "states", states.labels, left, entered)
    check_lookalikes(table, "actions", actions.labels)
    if dead_ends is None:
        table["next_state"].refuse(
            enters & ~left[next_state],
            'that state has no rows; add them, or pass dead_ends="terminal" if it ends the process',
        )
    for note in table.notes:
        warnings.warn(note, DataWarning, stacklevel=3)
    kept = left | entered
    position = np.cumsum(kept) - 1
    shape = (int(kept.sum()), len(actions.labels))
    pair = position[state] * shape[1] + action
    available = np.bincount(pair, minlength=shape[0] * shape[1]).reshape(shape) > 0
    following = np.where(done, shape[0], position[next_state])
    # A row marked done keeps its next state here: one that ends elsewhere is a real last step.
    possible = chance > 0
    terminal = absorbing_states(
        len(left), state[possible], next_state[possible], reward[possible] != 0
    )
    space = Space(states.labels[kept], actions.labels, available, terminal[kept])
    return space, Outcomes.create(shape, pair, following, chance, reward)

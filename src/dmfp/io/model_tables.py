"""Read a known MDP from a table of its outcomes."""

import numpy as np

from dmfp.errors import InputError
from dmfp.io.tables.cells import flags, numbers, probabilities
from dmfp.io.tables.columns import Chosen, Form
from dmfp.io.tables.labels import read_steps
from dmfp.io.tables.table import Source, read_table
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
    reward = numbers(table, "reward")
    done = flags(table, "done") if "done" in table else np.zeros(len(table), bool)
    steps = read_steps(table, done, "name the next state, or mark the row done")
    pair = steps.state * len(steps.actions) + steps.action
    chance = probabilities(table, pair, ("state", "action"))

    left = np.bincount(steps.state, minlength=len(steps.states)) > 0
    enters = ~done & (chance > 0)
    if dead_ends is None:
        table.refuse(
            enters & ~left[steps.next_state],
            "next_state",
            'that state has no rows; add them, or pass dead_ends="terminal" if it ends the process',
        )
    kept = left | (np.bincount(steps.next_state[enters], minlength=len(left)) > 0)
    position = np.cumsum(kept) - 1
    shape = (int(kept.sum()), len(steps.actions))
    pair = position[steps.state] * shape[1] + steps.action
    available = np.bincount(pair, minlength=shape[0] * shape[1]).reshape(shape) > 0
    following = np.where(done, shape[0], position[steps.next_state])
    # A row marked done keeps its next state here: one that ends elsewhere is a real last step.
    possible = chance > 0
    terminal = absorbing_states(
        len(left), steps.state[possible], steps.next_state[possible], reward[possible] != 0
    )
    space = Space(steps.states[kept], steps.actions, available, terminal[kept])
    return space, Outcomes.create(shape, pair, following, chance, reward)

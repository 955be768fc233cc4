"""Read a known MDP from a table of its outcomes, or from a Gymnasium environment."""

from dataclasses import replace
from typing import Any

import numpy as np

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.errors import InputError
from dmfp.io.tables.cells import flags, numbers, probabilities
from dmfp.io.tables.columns import Chosen, Form
from dmfp.io.tables.labels import read_steps
from dmfp.io.tables.table import Source, read_table
from dmfp.models.outcomes import Outcomes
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
    terminal = _resting(len(left), steps.state, steps.next_state, chance, reward)
    space = Space(steps.states[kept], steps.actions, available, terminal[kept])
    return space, Outcomes.create(shape, pair, following, chance, reward)


def gymnasium_model(environment: Any) -> tuple[Space, Outcomes, Floats | None]:
    """The table `P` of a toy-text environment, and its start distribution."""
    bare = getattr(environment, "unwrapped", environment)
    if not hasattr(bare, "P"):
        raise InputError(
            f"{type(bare).__name__} has no table P of its transitions; pass a toy-text "
            'environment, such as gymnasium.make("FrozenLake-v1")'
        )
    shape = (int(bare.observation_space.n), int(bare.action_space.n))
    rows = [
        (state, action, following, chance, reward, terminated)
        for state, action in np.ndindex(shape)
        for chance, following, reward, terminated in bare.P[state][action]
    ]
    start = getattr(bare, "initial_state_distrib", None)
    state, action, following, chance, reward, done = map(np.array, zip(*rows, strict=True))
    pair, target = state * shape[1] + action, np.where(done, shape[0], following)
    terminal = _resting(shape[0], state, following, chance, reward)
    return (
        replace(Space.create(shape), terminal=terminal),
        Outcomes.create(shape, pair, target, chance, reward),
        None if start is None else np.array(start, float),
    )


def _resting(
    states: int, state: Integers, next_state: Integers, chance: Floats, reward: Floats
) -> Booleans:
    """The terminal states: all their rows stay and pay nothing, whether or not they are done.

    A row that ends elsewhere is a last step, and earns its entropy like any other.
    """
    acts = (chance > 0) & ((next_state != state) | (reward != 0))
    return np.bincount(state[acts], minlength=states) == 0

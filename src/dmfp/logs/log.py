"""Logged transitions, with their labels replaced by positions."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from dmfp.arrays import Booleans, Floats, Integers


@dataclass(frozen=True, eq=False)
class Log:
    """One entry per row, in the order of the file."""

    states: NDArray[Any]  # every label seen as a state or a next state, with `done` or without
    actions: NDArray[Any]
    state: Integers
    action: Integers
    reward: Floats
    next_state: Integers  # -1 where a row with `done` names none
    done: Booleans | None = None  # None where the log has no such column
    count: Floats | None = None  # how many transitions each row stands for
    episode: Integers | None = None  # 0, 1, … in the order of first appearance

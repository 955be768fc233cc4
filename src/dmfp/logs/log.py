"""Logged transitions, with their labels replaced by positions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from dmfp.arrays import Booleans, Floats, Integers

if TYPE_CHECKING:
    from dmfp.io.tables.kept import KeptTable


@dataclass(frozen=True)
class Reading:
    """How a user's table was understood."""

    columns: dict[str, str | list[str]] = field(default_factory=dict)  # by role
    ignored_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rows: int | None = None  # of the table, which in a panel are not its steps
    costs: bool = False  # each reward is minus a cost, and reports speak of costs
    has_actions: bool = True  # False for a Markov chain, which has one nominal action
    # The reading settings as plain JSON values, with each number of bins resolved to its edges.
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Given:
    """What a log was read from. Further rows can change how the earlier ones pair up."""

    table: "KeptTable"
    settings: dict[str, Any]  # of the reading, as they were asked for
    dead_ends: str | None


@dataclass(frozen=True, eq=False)
class Log:
    """One entry per transition. Those of an episode are in the order of time, if it is known."""

    states: NDArray[Any]  # every label seen as a state or a next state, with `done` or without
    actions: NDArray[Any]
    state: Integers
    action: Integers
    reward: Floats
    next_state: Integers  # -1 where a row with `done` names none
    done: Booleans | None = None  # None where the log has no such column
    count: Floats | None = None  # how many transitions each row stands for
    episode: Integers | None = None  # 0, 1, … in the order of first appearance
    subject: Integers | None = None  # whose row it is, where one label holds several episodes
    # How many runs begin with each row, where counts leave no single episodes to say so.
    starts: Floats | None = None
    time: Floats | None = None  # when each step began: the column's own number, or days from 1970
    # Columns that play no role, for the checks: each row's group, from 0 to about 30.
    covariates: Mapping[str, Integers] = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)
    given: Given | None = None  # None for a simulated log

"""What a belief remembers of its log, beyond the counts of outcomes."""

from dataclasses import asdict, dataclass
from typing import Any

from dmfp.arrays import Floats
from dmfp.logs.log import Log
from dmfp.logs.rows import Rows
from dmfp.logs.transitions import LoggedTransitions


@dataclass(frozen=True)
class Coverage:
    """How much a log holds, and what was assumed to value it."""

    rows: int
    transitions: float  # more than the rows, where those have counts
    episodes: int | None
    states: int
    actions: int
    terminal_states: int
    pairs_seen: int
    pairs_never_seen: int
    median_visits: float
    dead_ends: int
    dead_ends_as: str | None  # "terminal" or "unknown"
    dead_end_examples: list[str | int]
    cut_off_transitions: float
    states_dropped: int
    pairs_dropped: int
    prior: str | float
    start_rule: str


@dataclass(frozen=True, eq=False)
class Evidence:
    transitions: LoggedTransitions
    start_counts: Floats  # [state]: how often each state was seen to start
    reward_range: Floats  # [2, 2]: least and greatest, of the rows that go on and that end; or NaN
    coverage: Coverage
    rows: Rows

    @property
    def visits(self) -> Floats:
        return self.transitions.visits

    @property
    def reward_scatter(self) -> Floats:
        return self.transitions.reward_scatter

    @property
    def log(self) -> Log:
        return self.rows.log

    @property
    def assumptions(self) -> dict[str, Any]:
        """What was read and assumed, as plain values."""
        return asdict(self.log.reading) | asdict(self.coverage)

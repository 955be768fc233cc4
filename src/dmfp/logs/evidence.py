"""What a belief remembers of its log, beyond the counts of outcomes."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dmfp.arrays import Floats, Integers
from dmfp.logs.episodes import Episodes
from dmfp.logs.log import Log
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
    log: Log
    transition_of_row: Integers  # -1 for a row that has no part in the model

    @property
    def visits(self) -> Floats:
        return self.transitions.visits

    @property
    def reward_scatter(self) -> Floats:
        return self.transitions.reward_scatter

    @cached_property
    def episodes(self) -> Episodes:
        return Episodes.of(self.log)

    def by_row(self, per_transition: Floats) -> Floats:
        """Repeat a value for each row of its transition; 0 for a row with no part in the model."""
        return np.append(per_transition, 0)[self.transition_of_row]

    @cached_property
    def state_of_row(self) -> Integers:
        return self.by_row(self.transitions.state)

    @cached_property
    def reward_deviation(self) -> Floats:
        """Each row's reward, less the mean of its transition."""
        modelled = self.transition_of_row >= 0
        return np.asarray((self.log.reward - self.by_row(self.transitions.reward)) * modelled)

    @cached_property
    def first_rows(self) -> Integers:
        """The rows that began an episode in a start state, where the order shows them."""
        order, episode = self.episodes.order, self.log.episode
        if order is None or episode is None or self.coverage.start_rule != "episodes":
            return np.zeros(0, int)
        first = order[np.diff(episode[order], prepend=-1) != 0]
        modelled = self.transition_of_row[first] >= 0
        return first[modelled & (self.start_counts[self.state_of_row[first]] > 0)]

    @property
    def assumptions(self) -> dict[str, Any]:
        """What was read and assumed, as plain values."""
        return asdict(self.log.reading) | asdict(self.coverage)

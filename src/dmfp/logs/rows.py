"""The rows of a log, each tied to its transition in the model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats, Integers
from dmfp.logs.episodes import Episodes
from dmfp.logs.log import Log
from dmfp.logs.transitions import LoggedTransitions


@dataclass(frozen=True, eq=False)
class Rows:
    log: Log
    logged: LoggedTransitions  # as the rows have them
    transition: Integers  # [row]; -1 for a row that has no part in the model

    def spread(self, per_transition: Floats) -> Floats:
        """Repeat a value for each row of its transition; 0 for a row with no part in the model."""
        return np.append(per_transition, 0)[self.transition]

    @cached_property
    def episodes(self) -> Episodes:
        return Episodes.of(self.log)

    @cached_property
    def weight(self) -> Floats:
        """How many steps of the model each row stands for."""
        return (self.transition >= 0) * (1.0 if self.log.count is None else self.log.count)

    @cached_property
    def state(self) -> Integers:
        return self.spread(self.logged.state)

    @cached_property
    def reward_deviation(self) -> Floats:
        """Each row's reward, less the mean of its transition."""
        return (self.log.reward - self.spread(self.logged.reward)) * (self.transition >= 0)

    @cached_property
    def first(self) -> Integers:
        """The rows that began an episode, where the order shows them."""
        order, episode = self.episodes.order, self.log.episode
        if order is None or episode is None:
            return np.zeros(0, int)
        first = order[np.diff(episode[order], prepend=-1) != 0]
        return np.asarray(first[self.transition[first] >= 0])

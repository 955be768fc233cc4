"""The distinct transitions of a log, numbered by the states of its model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.models.transitions import reciprocal

CUT_OFF = -1  # the target of a row whose recording stops before its future is seen


@dataclass(frozen=True, eq=False)
class LoggedTransitions:
    """One entry for each pair and target. These are all that the model takes from the rows."""

    shape: tuple[int, int]  # states, actions
    pair: Integers  # state * actions + action
    target: Integers  # a state; the number of states for the end; or CUT_OFF
    count: Floats
    reward: Floats  # the mean
    scatter: Floats  # Σ (r - that mean)²

    @cached_property
    def state(self) -> Integers:
        return self.pair // self.shape[1]

    @cached_property
    def followed(self) -> Booleans:
        return self.target != CUT_OFF

    def total(self, per_transition: Floats) -> Floats:
        """The sum for each pair, as [state, action]."""
        pairs = self.shape[0] * self.shape[1]
        return np.bincount(self.pair, per_transition, pairs).reshape(self.shape)

    def of_pair(self, per_pair: Floats) -> Floats:
        """[state, action] repeated for each transition."""
        return np.ravel(per_pair)[self.pair]

    def mean(self, per_transition: Floats, weight: Floats) -> Floats:
        return self.total(weight * per_transition) * reciprocal(self.total(weight))

    @cached_property
    def visits(self) -> Floats:
        """Rows [state, action], cut-off recordings included."""
        return self.total(self.count)

    @cached_property
    def mean_reward(self) -> Floats:
        return self.mean(self.reward, self.count)

    @cached_property
    def lead(self) -> Floats:
        """Each transition's mean reward, less that of its pair's rows that were followed."""
        return self.reward - self.of_pair(self.mean(self.reward, self.count * self.followed))

    @cached_property
    def reward_scatter(self) -> Floats:
        """Σ (r - the mean reward of that row's outcome)², as [state, action]."""
        return self.total(self.scatter + ~self.followed * self.count * self.lead**2)

    def with_endings(self, count: Floats) -> "LoggedTransitions":
        """With `count` [state, action] more rows that end, and pay the pair's mean reward."""
        pair = np.flatnonzero(count)
        own = (self.pair, self.target, self.count, self.reward, self.scatter)
        added = (
            pair,
            0 * pair + self.shape[0],
            count.flat[pair],
            self.mean_reward.flat[pair],
            0 * pair,
        )
        return LoggedTransitions(self.shape, *map(np.append, own, added))

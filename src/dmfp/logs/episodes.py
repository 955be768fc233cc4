"""How the rows of a log hang together: whose they are, and which follows which."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Booleans, Integers
from dmfp.logs.log import Log

MIN_FOLLOWING = 0.95  # of the rows that move on, for the log to count as in the order of time
STRETCHES = 30  # into which a log of fewer episodes than that is cut
MIN_STRETCH_ROWS = 30


@dataclass(frozen=True, eq=False)
class Episodes:
    """Every array has one entry for each row of the log."""

    log: Log
    order: Integers | None  # the rows, episode by episode in the order of time; None if unknown

    @classmethod
    def of(cls, log: Log) -> "Episodes":
        if log.count is not None and (log.count != 1).any():
            return cls(log, None)
        rows = np.arange(len(log.state))
        for direction in (rows, rows[::-1]):  # exports often put the newest row first
            order = direction
            if log.episode is not None:
                order = direction[np.argsort(log.episode[direction], kind="stable")]
            if _follow_on(log, order):
                return cls(log, order)
        return cls(log, None)

    @cached_property
    def subject(self) -> Integers | None:
        """The customer, patient or episode of each row, if there are several."""
        labels = self.log.episode if self.log.subject is None else self.log.subject
        return labels if labels is not None and labels.max() > 0 else None

    @cached_property
    def position(self) -> Integers | None:
        """Each row's place in the order."""
        if self.order is None:
            return None
        position = np.empty_like(self.order)
        position[self.order] = np.arange(len(position))
        return position

    @cached_property
    def stretch(self) -> Integers | None:
        """Blocks of consecutive rows, which stand in for episodes where those are few and long."""
        rows = len(self.log.state)
        blocks = min(STRETCHES, rows // MIN_STRETCH_ROWS)
        if self.position is None or blocks <= (
            1 if self.subject is None else self.subject.max() + 1
        ):
            return None
        return self.position * blocks // rows

    @property
    def clusters(self) -> list[Integers]:
        """The ways to part the rows into groups that may be taken as independent."""
        return [each for each in (self.subject, self.stretch) if each is not None]

    @cached_property
    def previous(self) -> Integers | None:
        """The row before each row in its episode, or -1."""
        if self.order is None:
            return None
        previous = np.full(len(self.order), -1)
        previous[self.order[1:]] = np.where(_linked(self.log, self.order), self.order[:-1], -1)
        return previous

    @cached_property
    def step(self) -> Integers | None:
        """How many rows of its episode came before each row."""
        if self.order is None or self.previous is None or self.position is None:
            return None
        begins = np.where(self.previous[self.order] < 0, np.arange(len(self.order)), 0)
        return self.position - np.maximum.accumulate(begins)[self.position]


def _linked(log: Log, order: Integers) -> Booleans:
    """Whether each row but the last shares an episode with the next in `order`."""
    linked = np.ones(len(order) - 1, bool) if log.done is None else ~log.done[order[:-1]]
    return linked if log.episode is None else linked & (np.diff(log.episode[order]) == 0)


def _follow_on(log: Log, order: Integers) -> bool:
    """Rows that stay put follow on even when sorted, so only those that move are judged."""
    earlier, later = order[:-1], order[1:]
    moving = _linked(log, order) & (log.next_state[earlier] != log.state[earlier])
    if moving.any():
        follows = log.next_state[earlier[moving]] == log.state[later[moving]]
        return bool(follows.mean() >= MIN_FOLLOWING)
    if log.time is not None:
        return bool((np.diff(log.time[order])[_linked(log, order)] >= 0).all())
    # Nothing moves, so the one sign of a sorted table is that its rewards run one way.
    changes = np.diff(log.reward[order])[np.diff(log.action[order]) == 0]
    turns = min(np.count_nonzero(changes > 0), np.count_nonzero(changes < 0))
    return bool(turns > len(log.states) * len(log.actions))

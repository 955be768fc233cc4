"""Policies that change with the step, as the optimum does over a finite horizon."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import isqrt

import numpy as np

from dmfp.arrays import Floats
from dmfp.solvers.bellman import Bellman, sweeps
from dmfp.solvers.reducers import Fixed

# A segment holds this many steps and entries of Q at most, unless it is cheaper for
# a very long horizon to balance the segment's memory against that of the segments' starts.
SEGMENT_STEPS, SEGMENT_ENTRIES = 1 << 12, 1 << 16


class Schedule(ABC):
    """A decision rule for each of the steps 0, 1, … `horizon` - 1.

    Only the last `varying_steps` may differ: all earlier steps use the first of those rules.
    """

    horizon: int
    varying_steps: int

    def rule(self, step: int) -> Floats:
        """The action probabilities [state, action] of that step; 0 in terminal states."""
        return self._rule(min(self.horizon - step, self.varying_steps))

    @abstractmethod
    def _rule(self, steps_to_go: int) -> Floats: ...


class GivenSchedule(Schedule):
    """The `rules` [step, state, action] of the last steps. The first also serves all before."""

    def __init__(self, rules: Floats, horizon: int) -> None:
        changes = np.flatnonzero((rules[1:] != rules[:-1]).any(axis=(1, 2)))
        self._rules = rules[changes[0] if len(changes) else -1 :]
        self.horizon, self.varying_steps = horizon, len(self._rules)

    def _rule(self, steps_to_go: int) -> Floats:
        return np.asarray(self._rules[-steps_to_go])


class OptimalSchedule(Schedule):
    """The optimal rules of one model, with its `solution`, by backward induction from `initial`.

    Memory grows at most as √horizon: V is kept only at the start of each segment of steps, and a
    segment's rules are worked out again from there when they are asked for.
    """

    def __init__(
        self, bellman: Bellman, horizon: int, initial: Floats | float, tolerance: float
    ) -> None:
        self._bellman, self.horizon = bellman, horizon
        fitting = min(SEGMENT_STEPS, SEGMENT_ENTRIES // bellman.rewards.size)
        self._length = max(fitting, isqrt(horizon // bellman.rewards.shape[-1]), 1)
        self._starts = [np.zeros(bellman.rewards.shape[:-1]) + initial]
        segment: list[Floats] = []
        for sweep in sweeps(bellman, horizon, initial, tolerance):
            if len(segment) == self._length:
                segment = []
            segment.append(sweep.solution.q)
            if len(segment) == self._length:
                self._starts.append(sweep.solution.v)
        self.varying_steps = sweep.steps_to_go
        self.solution = sweep.extrapolated(horizon, bellman.discount)
        self._last_q = segment
        self._cached = -1, np.empty(0)  # one pair, replaced whole, so that threads may share it

    def _rule(self, steps_to_go: int) -> Floats:
        wanted, place = divmod(steps_to_go - 1, self._length)
        index, rules = self._cached
        if index != wanted:
            rules = self._bellman.reducer.policy(np.concatenate(self._segment(wanted)))
            self._cached = wanted, rules
        return np.asarray(rules[place])

    def _segment(self, index: int) -> list[Floats]:
        """Q at each step of that segment, from the fewest steps to go."""
        before = index * self._length
        if before + self._length >= self.varying_steps:
            return self._last_q
        segment, values = [], self._starts[index]
        for step in range(before + 1, before + self._length + 1):
            q, values = self._bellman.step(values, step)
            segment.append(q)
        return segment


@dataclass(frozen=True, eq=False, kw_only=True)
class Scheduled(Fixed):
    """The reducer that follows a schedule. Its own `probabilities` are those of step 0."""

    schedule: Schedule

    def at(self, steps_to_go: int) -> Fixed:
        if steps_to_go >= self.varying_steps:
            return self
        rule = self.schedule.rule(self.schedule.horizon - steps_to_go)
        return Fixed(self.space, rule, self.temperature)

    @property
    def varying_steps(self) -> int:
        return self.schedule.varying_steps

"""A log reduced to its distinct transitions, in time linear in its rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.logs.log import Log
from dmfp.models.outcomes import absorbing_states


@dataclass(frozen=True, eq=False)
class Grouped:
    """One entry per (state, action, target), sorted. States are positions in the log's labels.

    The target is the next state, or for a row with `done` the end: a node after the last label.
    """

    labels: int
    state: Integers
    action: Integers
    target: Integers
    count: Floats
    reward: Floats  # the mean
    scatter: Floats  # Σ (r - the mean)²
    least: Floats  # reward
    greatest: Floats
    of_row: Integers  # the entry of each row of the log; -1 where its count is 0

    @classmethod
    def of(cls, log: Log) -> "Grouped":
        labels, actions = len(log.states), len(log.actions)
        key = log.state.astype(np.int64)
        key *= actions
        key += log.action
        key *= labels + 1
        key += log.next_state if log.done is None else np.where(log.done, labels, log.next_state)
        counted = slice(None) if log.count is None else log.count > 0
        reward, count = log.reward[counted], None if log.count is None else log.count[counted]
        group, keys = pd.factorize(key[counted], sort=True)
        del key
        of_row = np.full(len(log.state), -1, np.int32)
        of_row[counted] = group

        least, greatest = np.full(len(keys), np.inf), np.full(len(keys), -np.inf)
        np.minimum.at(least, group, reward)
        np.maximum.at(greatest, group, reward)
        total = np.bincount(group, count).astype(float)
        paid = np.bincount(group, reward if count is None else reward * count)
        # The clip keeps the mean of equal rewards exact, and so their scatter 0.
        mean = np.clip(paid / total, least, greatest)
        squares = mean[group]
        squares -= reward
        squares *= squares
        if count is not None:
            squares *= count
        pair, target = np.divmod(keys, labels + 1)
        state, action = np.divmod(pair, actions)
        scatter = np.bincount(group, squares)
        return cls(labels, state, action, target, total, mean, scatter, least, greatest, of_row)

    @cached_property
    def left(self) -> Floats:
        """How often each label was left."""
        return np.bincount(self.state, self.count, self.labels)

    @cached_property
    def entered(self) -> Floats:
        """How often each label was entered without `done`."""
        return np.bincount(self.target, self.count, self.labels + 1)[:-1]

    @property
    def dead_ends(self) -> Booleans:
        return (self.entered > 0) & (self.left == 0)

    @property
    def absorbing(self) -> Booleans:
        """The labels whose every row stays there and pays nothing."""
        pays = (self.least != 0) | (self.greatest != 0)
        return (self.left > 0) & absorbing_states(self.labels, self.state, self.target, pays)

    def continuing(self, terminal: Booleans) -> Booleans:
        """The labels from which some path leads to an end or to a cycle.

        From any other, every path stops where a recording was cut off.
        """
        if not (self.dead_ends & ~terminal).any():
            return (self.left > 0) | terminal
        state, target, end = self.state, self.target, self.labels
        component = csgraph.connected_components(
            _graph(state, target, end + 1), connection="strong"
        )[1]
        safe = terminal.copy()
        safe[state[component[state] == component[target]]] = True
        sources = np.append(target, np.full(safe.sum(), end))
        backwards = _graph(sources, np.append(state, np.flatnonzero(safe)), end + 1)
        reached = csgraph.breadth_first_order(backwards, end, return_predecessors=False)
        return np.bincount(reached, minlength=end + 1)[:-1] > 0


def _graph(sources: Integers, targets: Integers, nodes: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape=(nodes, nodes))

"""A sparse table of what can follow each state-action pair."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dmfp.arrays import Booleans, Floats, Integers

MAX_PADDING = 1.6  # times as many entries; beyond, the extra work outweighs the gain


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What can follow each pair: one entry per outcome, sorted by pair. A next state may repeat."""

    shape: tuple[int, int]  # states, actions
    pair: Integers  # state * actions + action
    next_state: Integers  # the number of states, where the outcome ends the episode
    weight: Floats  # a probability, or a Dirichlet parameter; 0 only in `padded`
    reward: Floats

    @classmethod
    def create(
        cls,
        shape: tuple[int, int],
        pair: Integers,
        next_state: Integers,
        weight: Floats,
        reward: Floats | float = 0.0,
    ) -> "Outcomes":
        """Outcomes from entries in any order, without those of zero weight."""
        kept = np.flatnonzero(weight > 0)
        kept = kept[np.argsort(pair[kept], kind="stable")]
        return cls(
            shape,
            pair[kept].astype(np.intp),
            next_state[kept].astype(np.intp),
            weight[kept].astype(float),
            np.broadcast_to(reward, weight.shape)[kept].astype(float),
        )

    @classmethod
    def empty(cls, shape: tuple[int, int]) -> "Outcomes":
        """No outcomes, for a model of that `shape` (states, actions)."""
        return cls.create(shape, np.zeros(0, int), np.zeros(0, int), np.zeros(0))

    @classmethod
    def from_dense(cls, weights: Floats) -> "Outcomes":
        """The outcomes of positive `weights` [state, action, next_state], with no rewards."""
        states, actions, _ = weights.shape
        entries = np.flatnonzero(weights > 0)
        pair, next_state = np.divmod(entries, states)
        reward = np.zeros(len(entries))
        return cls((states, actions), pair, next_state, weights.ravel()[entries], reward)

    @classmethod
    def from_sparse(cls, matrix: sparse.csr_array) -> "Outcomes":
        """The outcomes of a sparse [state * actions + action, next_state], with no rewards."""
        entries, (pairs, states) = matrix.tocoo(), matrix.shape
        return cls.create((states, pairs // states), entries.row, entries.col, entries.data)

    def __len__(self) -> int:
        return len(self.pair)

    @cached_property
    def offsets(self) -> Integers:
        """Pair p owns the entries from offsets[p] up to offsets[p + 1]."""
        sizes = np.bincount(self.pair, minlength=self.shape[0] * self.shape[1])
        return np.concatenate([[0], np.cumsum(sizes)])

    @cached_property
    def ends(self) -> Booleans:
        """Whether each outcome ends the episode."""
        return np.asarray(self.next_state == self.shape[0])

    @cached_property
    def _summing(self) -> Any:
        entries = len(self)
        shape = (len(self.offsets) - 1, entries)
        return sparse.csr_array((np.ones(entries), np.arange(entries), self.offsets), shape=shape)

    @cached_property
    def padded(self) -> "Outcomes":
        """Equally many outcomes for each pair, by adding a few self-loops of weight 0.

        Sparse products are twice as fast when the processor can foresee the end of each row.
        """
        pairs, width = len(self.offsets) - 1, np.diff(self.offsets).max()
        if not len(self) < pairs * width <= MAX_PADDING * len(self):
            return self
        pair = np.arange(pairs).repeat(width)
        columns = (pair // self.shape[1], np.zeros(len(pair)), np.zeros(len(pair)))
        places = self.pair * width + np.arange(len(self)) - self.offsets[self.pair]
        for column, own in zip(columns, (self.next_state, self.weight, self.reward), strict=True):
            column[places] = own
        return Outcomes(self.shape, pair, *columns)

    def total(self, per_outcome: NDArray[Any]) -> Floats:
        """Sum over each pair's outcomes: [outcome] or [draw, outcome] to [..., state, action]."""
        sums = (self._summing @ per_outcome.T).T
        return np.reshape(sums, (*per_outcome.shape[:-1], *self.shape))

    def of_pair(self, per_pair: NDArray[Any]) -> NDArray[Any]:
        """Repeat [..., state, action] for each outcome."""
        return per_pair.reshape(*per_pair.shape[:-2], -1)[..., self.pair]

    def returns(self, values: Floats, discount: float) -> Floats:
        """y = r + discount * V(s') for each outcome, where an ending is worth 0."""
        return self.reward + discount * np.append(values, 0.0)[self.next_state]

    def select(self, kept: Booleans) -> "Outcomes":
        """Only the outcomes that are `kept` [outcome]."""
        if kept.all():
            return self
        columns = (self.pair, self.next_state, self.weight, self.reward)
        return Outcomes(self.shape, *(column[kept] for column in columns))

    def paying(self, rewards: Floats | sparse.csr_array) -> "Outcomes":
        """The same outcomes, with rewards [state, action] or [state, action, next_state].

        The latter may be a sparse matrix with a row for each pair.
        """
        if isinstance(rewards, sparse.csr_array):
            return replace(self, reward=rewards[self.pair, self.next_state])
        if rewards.ndim == 2:
            return replace(self, reward=self.of_pair(rewards))
        return replace(self, reward=rewards.reshape(-1, self.shape[0])[self.pair, self.next_state])

    def absorbing(self) -> Booleans:
        """The states [state] whose every outcome is a self-loop that pays nothing."""
        states, actions = self.shape
        return absorbing_states(states, self.pair // actions, self.next_state, self.reward != 0)


def absorbing_states(
    states: int, state: Integers, next_state: Integers, pays: Booleans
) -> Booleans:
    """The states [state] that no possible transition leaves or pays in. They count as terminal.

    The last three arguments have an entry for each possible transition. A state with no
    transitions at all is absorbing too.
    """
    active = (next_state != state) | pays
    return np.bincount(state[active], minlength=states) == 0

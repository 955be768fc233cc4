"""Batches of transition kernels, dense or sparse, as operators on values.

Both kinds keep their rows unnormalised and divide after a product, which saves a pass over the
weights. A single model is a batch of one.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from dmfp.arrays import (
    MANY_ACTIONS,
    Booleans,
    Floats,
    Integers,
    as_action_major,
    at_actions,
    true_action,
)
from dmfp.models.outcomes import Outcomes
from dmfp.models.rows import OutcomePattern, diagonal_blocks, picked_rows, product, row_width


def reciprocal(totals: Floats) -> Floats:
    """1 / totals, and 0 for an empty row."""
    return np.asarray(np.divide(1.0, totals, out=np.zeros(totals.shape), where=totals != 0))


@dataclass(frozen=True, eq=False)
class DenseTransitions:
    """The transition probabilities P = weights * scale of a batch of MDPs, as a dense array."""

    weights: Floats  # [draw, state, action, next_state]
    scale: Floats  # [draw, state, action]

    ending = None  # every row stays among the states

    @classmethod
    def normalising(cls, weights: Floats) -> "DenseTransitions":
        """The probabilities in proportion to `weights` [draw, state, action, next_state]."""
        states = weights.shape[-1]
        totals = weights.reshape(-1, states) @ np.ones(states, weights.dtype)
        return cls(weights, as_action_major(reciprocal(totals).reshape(weights.shape[:-1])))

    @property
    def single_precision(self) -> bool:
        return bool(self.weights.dtype == np.float32)

    def in_double_precision(self) -> "DenseTransitions":
        """The same probabilities, with single-precision weights widened and normalised again."""
        return self.normalising(self.weights.astype(float)) if self.single_precision else self

    def expect(self, values: Floats) -> Floats:
        """Σ P[s, a, s'] V[s']: from [draw, state] to [draw, state, action]."""
        draws, states = values.shape
        # Single precision then rounds the spread of the values, not their level.
        level = values[:, :1] if self.single_precision else 0.0
        vector = (values - level).astype(self.weights.dtype, copy=False)
        sums = self.weights.reshape(draws, -1, states) @ vector[..., None]
        expected = _scaled(sums.reshape(self.scale.shape), self.scale)
        if self.single_precision:
            expected += values[:, :1, None]
        return expected

    def chain(self, policy: Floats | Booleans) -> "DenseChain":
        """The Markov chains of a policy [draw, state, action]; zero rows stay zero."""
        draws, states, actions = self.scale.shape
        rows, row_weights, owners = _taken(policy, self.scale)
        if owners is not None:
            mix = np.zeros((draws, states, 1, actions))
            mix.flat[rows] = row_weights
            return DenseChain((mix @ self.weights)[:, :, 0], np.ones((draws, states)))
        chosen = self.weights.reshape(-1, states).take(rows, axis=0)
        return DenseChain(chosen.reshape(draws, states, states), row_weights.reshape(draws, states))

    def probabilities(self) -> Floats:
        """P as an array [draw, state, action, next_state]."""
        exact = self.in_double_precision()
        return np.multiply(exact.weights, exact.scale[..., None], order="C")


@dataclass(frozen=True, eq=False)
class SparseTransitions:
    """The transition probabilities of a batch of MDPs, as sparse matrices.

    P = (Σ parts + uniform) * scale, where rows that can end sum to less than 1.
    """

    parts: tuple[Any, ...]  # block-diagonal CSR [(draw, state, action), (draw, next_state)]
    scale: Floats  # [draw, state, action]
    uniform: Floats | None = None  # [state, action]: a weight on every next state
    ending: Booleans | None = None  # [state, action]: has an outcome that ends the episode
    by_action: Any = None  # of a single model: P as CSR [(action, state), next_state]
    pattern: OutcomePattern | None = None  # of drawn models: the places of the first part's entries

    single_precision = False

    @classmethod
    def from_outcomes(cls, outcomes: Outcomes, prior: Floats | None = None) -> "SparseTransitions":
        """Normalise the outcomes' weights, plus `prior` [state, action] on every next state."""
        totals, padded = outcomes.total(outcomes.weight), outcomes.padded
        if prior is not None:
            totals = totals + prior * outcomes.shape[0]
        return cls(
            (OutcomePattern(padded, 1).matrix(padded.weight[None].copy()),),
            as_action_major(reciprocal(totals)[None]),
            prior if prior is not None and prior.any() else None,
            ending_pairs(outcomes),
        )

    @cached_property
    def _widths(self) -> list[int]:
        return [row_width(part) for part in self.parts]

    @cached_property
    def arranged(self) -> "SparseTransitions":
        """For many products: one model's rows are copied into the order that `expect` returns."""
        draws, states, actions = self.scale.shape
        plain = draws == len(self.parts) == 1 and self.uniform is None and self.pattern is None
        if not plain or actions >= MANY_ACTIONS or self.by_action is not None:
            return self
        rows = np.arange(states * actions).reshape(states, actions).T.ravel()
        return replace(self, by_action=self.picked(rows, self.scale[0].T.ravel()))

    def in_double_precision(self) -> "SparseTransitions":
        return self

    def without_self_loops(self, most: float) -> tuple["SparseTransitions", Floats]:
        """P less the self-loops of its `pattern`, and their chances [draw, state, action].

        A pair keeps a self-loop whose chance is above `most`, which then counts as 0.
        """
        assert self.pattern is not None
        (listed, *others), (entries, state, action) = self.parts, self.pattern.self_loops
        data, staying = listed.data.reshape(len(self.scale), -1).copy(), np.zeros_like(self.scale)
        weights = data[:, entries]
        places: Any = (slice(None), state, action)
        np.add.at(staying, places, weights)
        staying *= self.scale
        kept = staying > most
        staying[kept], data[:, entries] = 0, weights * kept[places]
        return replace(self, parts=(self.pattern.filled(data), *others)), staying

    def expect(self, values: Floats) -> Floats:
        """Σ P[s, a, s'] V[s']: from [draw, state] to [draw, state, action].

        A batch of one serves any number of draws.
        """
        if self.by_action is not None and len(values) == 1:
            return (self.by_action @ values[0]).reshape(-1, *values.shape).transpose(1, 2, 0)
        sums = product(self.parts, values).reshape(len(values), *self.scale.shape[1:])
        if self.uniform is not None:
            sums += self.uniform * values.sum(axis=-1)[:, None, None]
        return _scaled(sums, self.scale)

    def picked(self, rows: Integers, weights: Floats) -> Any:
        """These `rows` of the first part as CSR, each times its weight."""
        arrays = picked_rows(self.parts[0], self._widths[0], rows, weights)
        return sparse.csr_array(arrays, (len(rows), self.parts[0].shape[1]))

    def chain(self, policy: Floats | Booleans) -> "SparseChain":
        """The Markov chains of a policy [draw, state, action]; zero rows stay zero."""
        draws, states, _ = self.scale.shape
        rows, row_weights, owners = _taken(policy, self.scale)
        # A state's rows are adjacent, so coarser offsets join them.
        bounds: Any = slice(None)
        if owners is not None:
            bounds = np.cumsum(np.bincount(owners + 1, minlength=draws * states + 1))
        parts = []
        for part, width in zip(self.parts, self._widths, strict=True):
            data, columns, offsets = picked_rows(part, width, rows, row_weights)
            parts.append(sparse.csr_array((data, columns, offsets[bounds]), (draws * states,) * 2))
        uniform = None
        if self.uniform is not None:
            shares = row_weights * self.uniform.take(rows, mode="wrap")
            summed = shares if owners is None else np.bincount(owners, shares, draws * states)
            uniform = summed.reshape(draws, states)
        return SparseChain(tuple(parts), uniform, draws)

    def probabilities(self) -> Floats:
        """P as a dense array [draw, state, action, next_state]; for small models only."""
        dense = diagonal_blocks(self.parts, len(self.scale)).reshape(*self.scale.shape, -1)
        if self.uniform is not None:
            dense += self.uniform[..., None]
        return dense * self.scale[..., None]


@dataclass(frozen=True, eq=False)
class DenseChain:
    """A batch of Markov chains P = weights * scale, as a dense array."""

    weights: Floats  # [draw, state, next_state]
    scale: Floats  # [draw, state]

    def expect(self, values: Floats) -> Floats:
        """Σ P[s, s'] V[s'], on [draw, state]."""
        return (self.weights @ values[..., None])[..., 0] * self.scale

    def probabilities(self) -> Floats:
        """P as an array [draw, state, next_state]."""
        return self.weights * self.scale[..., None]

    def transposed(self) -> "DenseChain":
        """The transpose of P, whose `expect` moves a distribution one step on."""
        return DenseChain(self.probabilities().swapaxes(-1, -2), np.ones_like(self.scale))


@dataclass(frozen=True, eq=False)
class SparseChain:
    """A batch of Markov chains P[s, s'] = Σ parts + uniform[s] * landing[s'], kept sparse."""

    parts: tuple[Any, ...]  # block-diagonal [(draw, state), (draw, next_state)]
    uniform: Floats | None  # [draw, state]
    draws: int
    landing: Floats | float = 1.0

    def expect(self, values: Floats) -> Floats:
        """Σ P[s, s'] V[s'], on [draw, state]."""
        sums = product(self.parts, values).reshape(values.shape)
        if self.uniform is not None:
            sums += self.uniform * (self.landing * values).sum(axis=-1, keepdims=True)
        return sums

    def probabilities(self) -> Floats:
        """P as a dense array [draw, state, next_state]."""
        dense = diagonal_blocks(self.parts, self.draws)
        if self.uniform is not None:
            landing = np.broadcast_to(self.landing, self.uniform.shape)
            dense += self.uniform[:, :, None] * landing[:, None, :]
        return dense

    def transposed(self) -> "SparseChain":
        """The transpose of P, whose `expect` moves a distribution one step on."""
        flipped = replace(self, parts=tuple(part.T.tocsr() for part in self.parts))
        if self.uniform is None:
            return flipped
        landing = np.broadcast_to(self.landing, self.uniform.shape)
        return replace(flipped, uniform=landing, landing=self.uniform)


Transitions = DenseTransitions | SparseTransitions
Chain = DenseChain | SparseChain


def _scaled(sums: Floats, scale: Floats) -> Floats:
    # Copying first is faster than multiplying arrays of two layouts.
    expected = (
        sums if sums.shape[-1] >= MANY_ACTIONS and sums.dtype == float else as_action_major(sums)
    )
    expected *= scale
    return expected


def _taken(policy: Floats | Booleans, scale: Floats) -> tuple[Integers, Floats, Integers | None]:
    """The rows that a policy uses, the weight of each with its scale, and their (draw, state).

    The last is None if no state mixes actions; then each has one row, of weight 0 if it takes none.
    Where the policy is true or false, the true actions of a state share evenly.
    """
    actions, used = policy.shape[-1], policy if policy.dtype == bool else policy != 0
    owners, action = np.arange(used.size // actions), true_action(used).ravel()
    acting = at_actions(used, owners, action)
    mixed = np.count_nonzero(used) > np.count_nonzero(acting)
    if mixed:
        rows = np.flatnonzero(used)
        owners, action = np.divmod(rows, actions)
    else:
        rows = owners * actions + action
    weights = at_actions(scale, owners, action)
    if policy.dtype != bool:
        weights *= at_actions(policy, owners, action)
    elif mixed:
        weights /= np.bincount(owners)[owners]
    else:
        weights *= acting
    return rows, weights, owners if mixed else None


def ending_pairs(outcomes: Outcomes) -> Booleans | None:
    """The pairs [state, action] with an outcome that ends the episode, or None if none has."""
    return np.asarray(outcomes.total(outcomes.ends) > 0) if outcomes.ends.any() else None

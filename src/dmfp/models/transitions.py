"""Batches of transition kernels, dense or sparse, as operators on values.

Both kinds keep their rows unnormalised and divide after a product, which saves a pass over the
weights. A single model is a batch of one.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from dmfp.arrays import MANY_ACTIONS, Booleans, Floats, Integers, as_action_major
from dmfp.models.outcomes import Outcomes


def reciprocal(totals: Floats) -> Floats:
    """1 / totals, and 0 for an empty row."""
    return np.asarray(np.divide(1.0, totals, out=np.zeros(totals.shape), where=totals != 0))


@dataclass(frozen=True, eq=False)
class DenseTransitions:
    """P = weights * scale. The weights may be single precision."""

    weights: Floats  # [draw, state, action, next_state]
    scale: Floats  # [draw, state, action]

    ending = None  # every row stays among the states

    @classmethod
    def normalising(cls, weights: Floats) -> "DenseTransitions":
        states = weights.shape[-1]
        totals = weights.reshape(-1, states) @ np.ones(states, weights.dtype)
        return cls(weights, as_action_major(reciprocal(totals).reshape(weights.shape[:-1])))

    @property
    def single_precision(self) -> bool:
        return bool(self.weights.dtype == np.float32)

    @property
    def cost(self) -> float:
        """Rough nanoseconds per draw for `expect`, which steers the solver's choices."""
        return self.weights[0].nbytes / 40

    def in_double_precision(self) -> "DenseTransitions":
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
        rows, owners, row_weights = _taken(policy, self.scale)
        if (owners[1:] == owners[:-1]).any():
            mix = np.zeros((draws, states, 1, actions))
            mix.flat[rows] = row_weights
            return DenseChain((mix @ self.weights)[:, :, 0], np.ones((draws, states)))
        every_row, scale = np.zeros(draws * states, int), np.zeros((draws, states))
        every_row[owners], scale.flat[owners] = rows, row_weights
        chosen = self.weights.reshape(-1, states).take(every_row, axis=0)
        return DenseChain(chosen.reshape(draws, states, states), scale)

    def probabilities(self) -> Floats:
        """[draw, state, action, next_state]."""
        exact = self.in_double_precision()
        return np.multiply(exact.weights, exact.scale[..., None], order="C")


@dataclass(frozen=True, eq=False)
class SparseTransitions:
    """P = (Σ parts + uniform) * scale, where rows that can end sum to less than 1."""

    parts: tuple[Any, ...]  # block-diagonal CSR [(draw, state, action), (draw, next_state)]
    scale: Floats  # [draw, state, action]
    uniform: Floats | None = None  # [state, action]: a weight on every next state
    ending: Booleans | None = None  # [state, action]: has an outcome that ends the episode
    by_action: Any = None  # of a single model: P as CSR [(action, state), next_state]

    single_precision = False

    @classmethod
    def from_outcomes(cls, outcomes: Outcomes, prior: Floats | None = None) -> "SparseTransitions":
        """Normalise the outcomes' weights, plus `prior` [state, action] on every next state."""
        totals = outcomes.total(outcomes.weight)
        if prior is not None:
            totals = totals + prior * outcomes.shape[0]
        return cls(
            (OutcomePattern(outcomes, 1).matrix(outcomes.weight[None]),),
            as_action_major(reciprocal(totals)[None]),
            prior if prior is not None and prior.any() else None,
            ending_pairs(outcomes),
        )

    @property
    def cost(self) -> float:
        """Rough nanoseconds per draw for `expect`, which steers the solver's choices."""
        per_row = 3 if self.by_action is None else 0
        return float(sum(p.nnz + per_row * p.shape[0] for p in self.parts)) / len(self.scale)

    def arranged(self) -> "SparseTransitions":
        """One model without a prior, with a second copy of its rows that makes `expect` faster."""
        _, states, actions = self.scale.shape
        if actions >= MANY_ACTIONS:
            return self
        matrix = self.parts[0][np.arange(states * actions).reshape(states, actions).T.ravel()]
        matrix.data *= np.repeat(self.scale[0].T.ravel(), np.diff(matrix.indptr))
        return replace(self, by_action=matrix)

    def in_double_precision(self) -> "SparseTransitions":
        return self

    def expect(self, values: Floats) -> Floats:
        """Σ P[s, a, s'] V[s']: from [draw, state] to [draw, state, action].

        A batch of one serves any number of draws.
        """
        if self.by_action is not None and len(values) == 1:
            return (self.by_action @ values[0]).reshape(-1, *values.shape).transpose(1, 2, 0)
        sums = _product(self.parts, values).reshape(len(values), *self.scale.shape[1:])
        if self.uniform is not None:
            sums += self.uniform * values.sum(axis=-1)[:, None, None]
        return _scaled(sums, self.scale)

    def chain(self, policy: Floats | Booleans) -> "SparseChain":
        """The Markov chains of a policy [draw, state, action]; zero rows stay zero."""
        draws, states, _ = self.scale.shape
        rows, owners, row_weights = _taken(policy, self.scale)
        single = len(rows) == draws * states and not (owners[1:] == owners[:-1]).any()
        parts = []
        for part in self.parts:
            chosen = part[rows]
            chosen.data *= np.repeat(row_weights, np.diff(chosen.indptr))
            if not single:  # a state's rows are adjacent, so coarser offsets join them
                bounds = np.cumsum(np.bincount(owners + 1, minlength=draws * states + 1))
                joined = (chosen.data, chosen.indices, chosen.indptr[bounds])
                chosen = sparse.csr_array(joined, (draws * states,) * 2)
            parts.append(chosen)
        uniform = None
        if self.uniform is not None:
            shares = row_weights * self.uniform.take(rows, mode="wrap")
            uniform = np.bincount(owners, shares, draws * states).reshape(draws, states)
        return SparseChain(tuple(parts), uniform, draws)

    def probabilities(self) -> Floats:
        """[draw, state, action, next_state]; for small models only."""
        dense = _diagonal_blocks(self.parts, len(self.scale)).reshape(*self.scale.shape, -1)
        if self.uniform is not None:
            dense += self.uniform[..., None]
        return dense * self.scale[..., None]


@dataclass(frozen=True, eq=False)
class DenseChain:
    """P = weights * scale, from state to state."""

    weights: Floats  # [draw, state, next_state]
    scale: Floats  # [draw, state]

    @property
    def cost(self) -> float:
        return self.weights[0].nbytes / 40

    def expect(self, values: Floats) -> Floats:
        """Σ P[s, s'] V[s'], on [draw, state]."""
        return (self.weights @ values[..., None])[..., 0] * self.scale

    def probabilities(self) -> Floats:
        return self.weights * self.scale[..., None]

    def transposed(self) -> "DenseChain":
        return DenseChain(self.probabilities().swapaxes(-1, -2), np.ones_like(self.scale))


@dataclass(frozen=True, eq=False)
class SparseChain:
    """P[s, s'] = Σ parts + uniform[s] * landing[s'], from state to state."""

    parts: tuple[Any, ...]  # block-diagonal [(draw, state), (draw, next_state)]
    uniform: Floats | None  # [draw, state]
    draws: int
    landing: Floats | float = 1.0

    @property
    def cost(self) -> float:
        return float(sum(part.nnz + 3 * part.shape[0] for part in self.parts)) / self.draws

    def expect(self, values: Floats) -> Floats:
        """Σ P[s, s'] V[s'], on [draw, state]."""
        sums = _product(self.parts, values).reshape(values.shape)
        if self.uniform is not None:
            sums += self.uniform * (self.landing * values).sum(axis=-1, keepdims=True)
        return sums

    def probabilities(self) -> Floats:
        dense = _diagonal_blocks(self.parts, self.draws)
        if self.uniform is not None:
            landing = np.broadcast_to(self.landing, self.uniform.shape)
            dense += self.uniform[:, :, None] * landing[:, None, :]
        return dense

    def transposed(self) -> "SparseChain":
        flipped = replace(self, parts=tuple(part.T.tocsr() for part in self.parts))
        if self.uniform is None:
            return flipped
        landing = np.broadcast_to(self.landing, self.uniform.shape)
        return replace(flipped, uniform=landing, landing=self.uniform)


Transitions = DenseTransitions | SparseTransitions
Chain = DenseChain | SparseChain


@dataclass(frozen=True, eq=False)
class OutcomePattern:
    """The block-diagonal sparsity of `draws` models with the same outcomes."""

    outcomes: Outcomes
    draws: int

    @cached_property
    def _structure(self) -> tuple[Any, Any]:
        table, draw = self.outcomes, np.arange(self.draws)[:, None]
        states = table.shape[0]
        columns = np.minimum(table.next_state, states - 1) + states * draw
        offsets = np.append(table.offsets[:-1] + len(table) * draw, len(table) * self.draws)
        return columns.ravel().astype(np.int32), offsets.astype(np.int32)

    def matrix(self, weights: Floats) -> Any:
        """CSR from weights [draw, outcome]. An ending keeps its place, with weight 0."""
        if self.outcomes.ends.any():
            weights = weights * ~self.outcomes.ends
        states, actions = self.outcomes.shape
        shape = (self.draws * states * actions, self.draws * states)
        return sparse.csr_array((weights.ravel(), *self._structure), shape=shape)


def _scaled(sums: Floats, scale: Floats) -> Floats:
    # Copying first is faster than multiplying arrays of two layouts.
    expected = (
        sums if sums.shape[-1] >= MANY_ACTIONS and sums.dtype == float else as_action_major(sums)
    )
    expected *= scale
    return expected


def _taken(policy: Floats | Booleans, scale: Floats) -> tuple[Integers, Integers, Floats]:
    """The rows that a policy uses, their (draw, state), and the weight of each with its scale.

    Where the policy is true or false, the true actions of a state share evenly.
    """
    actions = policy.shape[-1]
    rows = np.flatnonzero(policy if policy.dtype == bool else policy != 0)
    owners = rows // actions
    place = owners, rows - owners * actions
    weights = scale.reshape(-1, actions)[place]
    if policy.dtype != bool:
        weights *= np.broadcast_to(policy, scale.shape).reshape(-1, actions)[place]
    elif (owners[1:] == owners[:-1]).any():
        weights /= np.bincount(owners)[owners]
    return rows, owners, weights


def ending_pairs(outcomes: Outcomes) -> Booleans | None:
    return np.asarray(outcomes.total(outcomes.ends) > 0) if outcomes.ends.any() else None


def _product(parts: tuple[Any, ...], values: Floats) -> Floats:
    vector = values.ravel() if values.size == parts[0].shape[1] else values.T
    sums: Floats = parts[0] @ vector
    for part in parts[1:]:
        sums += part @ vector
    return sums.T


def _diagonal_blocks(parts: tuple[Any, ...], draws: int) -> Floats:
    rows, columns = parts[0].shape
    states = columns // draws
    first, *others = (
        sparse.csr_array((part.data, part.indices % states, part.indptr), (rows, states)).toarray()
        for part in parts
    )
    return np.reshape(sum(others, first), (draws, -1, states))

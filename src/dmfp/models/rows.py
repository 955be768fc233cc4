"""Sparse matrices of a batch of models, block-diagonal in CSR: build, pick rows, and multiply."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from dmfp.arrays import Floats, Integers
from dmfp.models.outcomes import Outcomes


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

    @cached_property
    def self_loops(self) -> tuple[Integers, Integers, Integers]:
        """The outcomes that keep the state as it is, with the state and the action of each."""
        table = self.outcomes
        state, action = np.divmod(table.pair, table.shape[1])
        loops = np.flatnonzero((table.next_state == state) & (table.weight > 0))
        return loops, state[loops], action[loops]

    def matrix(self, weights: Floats) -> Any:
        """CSR that takes over the weights [draw, outcome]. An ending's weight becomes 0."""
        weights[:, self._endings] = 0
        return self.filled(weights)

    @cached_property
    def _endings(self) -> Integers:
        return np.flatnonzero(self.outcomes.ends)

    def total(self, per_outcome: Floats) -> Floats:
        """Sum [draw, outcome] over each pair's outcomes, to [draw, state, action]."""
        matrix = self.filled(per_outcome)
        return np.reshape(matrix @ np.ones(matrix.shape[1]), (self.draws, *self.outcomes.shape))

    def filled(self, entries: Floats) -> Any:
        """CSR that holds the `entries` [draw, outcome] themselves."""
        states, actions = self.outcomes.shape
        shape = (self.draws * states * actions, self.draws * states)
        return sparse.csr_array((entries.ravel(), *self._structure), shape=shape)


def row_width(matrix: Any) -> int:
    """The number of entries in every row of a CSR matrix, or 0 if they differ."""
    width, rest = divmod(matrix.nnz, matrix.shape[0])
    return int(width) if not rest and np.diff(matrix.indptr).max() == width else 0


def picked_rows(
    matrix: Any, width: int, rows: Integers, weights: Floats
) -> tuple[Floats, Integers, Integers]:
    """The CSR arrays of these rows, each times its weight. `width` is the matrix's `row_width`."""
    if width:
        data = matrix.data.reshape(-1, width).take(rows, axis=0).ravel()
        columns = matrix.indices.reshape(-1, width).take(rows, axis=0).ravel()
        offsets = np.arange(0, data.size + 1, width, dtype=columns.dtype)
    else:
        chosen = matrix[rows]
        data, columns, offsets = chosen.data, chosen.indices, chosen.indptr
    data *= weights.repeat(width or np.diff(offsets))
    return data, columns, offsets


def product(parts: tuple[Any, ...], values: Floats) -> Floats:
    """The sum of CSR `parts`, times `values` [draw, state]. A batch of one serves every draw."""
    vector = values.ravel() if values.size == parts[0].shape[1] else values.T
    sums: Floats = parts[0] @ vector
    for part in parts[1:]:
        sums += part @ vector
    return sums.T


def diagonal_blocks(parts: tuple[Any, ...], draws: int) -> Floats:
    """The sum of block-diagonal CSR `parts`, as a dense array [draw, row, next_state]."""
    rows, columns = parts[0].shape
    states = columns // draws
    first, *others = (
        sparse.csr_array((part.data, part.indices % states, part.indptr), (rows, states)).toarray()
        for part in parts
    )
    return np.reshape(sum(others, first), (draws, -1, states))

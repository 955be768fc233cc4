"""The linear response of the values to independent noise in each state: δV = G ζ."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from dmfp.arrays import Floats, Integers
from dmfp.models.belief import Belief
from dmfp.models.mdp import SPARSE_DENSITY
from dmfp.models.transitions import reciprocal

BLOCK_ENTRIES = 1 << 17  # of W = P̄G, which is never held whole


class Response:
    """G = (I - βP̄π)⁻¹ [state, state], and products with P̄. Endings and terminal states give 0."""

    def __init__(self, belief: Belief, discount: float) -> None:
        self.belief, self.discount = belief, discount
        counts, (states, actions) = belief.counts, belief.space.shape
        share = reciprocal(belief.concentration) * belief.space.live
        self.uniform = belief.prior * share
        self.going = going = counts.select(~counts.ends)
        self.chance = going.weight * going.of_pair(share)
        entries = self.chance, going.next_state, going.offsets
        self._listed = sparse.csr_array(entries, shape=(states * actions, states))
        live, size = np.flatnonzero(belief.space.live), max(1, BLOCK_ENTRIES // states)
        self._blocks = [
            (pairs, self._rows(pairs)) for pairs in np.split(live, range(size, len(live), size))
        ]

    def green(self, policy: Floats) -> Floats:
        """G. Only the states with counts are inverted, and the prior adds a matrix of rank one."""
        states, actions = policy.shape
        offsets = np.arange(0, policy.size + 1, actions)
        mixing = sparse.csr_array((policy.ravel(), np.arange(policy.size), offsets))
        chain = mixing @ self._listed
        active = np.flatnonzero(np.diff(chain.indptr))
        rows = self.discount * chain[active]
        matrix = np.eye(len(active)) - rows[:, active].toarray()
        green = np.eye(states)
        green[active] += np.linalg.inv(matrix) @ _fastest(rows)
        if self.uniform.any():
            reach = green @ (self.discount * (policy * self.uniform).sum(axis=-1))
            green += np.outer(reach / (1 - reach.sum()), green.sum(axis=0))
        return green

    def expect(self, values: Floats) -> Floats:
        """P̄ V [state, action]."""
        listed = np.reshape(self._listed @ values, self.uniform.shape)
        return np.asarray(listed + self.uniform * values.sum())

    def onward(self, matrix: Floats) -> Iterator[tuple[Integers, Floats]]:
        """The live pairs, block by block, each with its row of P̄ @ matrix."""
        total = matrix.sum(axis=0)
        for pairs, rows in self._blocks:
            yield pairs, self._product(pairs, rows, matrix, total)

    def onward_of(self, pairs: Integers, matrix: Floats) -> Floats:
        """The rows of P̄ @ matrix for a few pairs."""
        return self._product(pairs, self._rows(pairs), matrix, matrix.sum(axis=0))

    def _rows(self, pairs: Integers) -> Floats:
        return _fastest(self._listed[pairs])

    def _product(self, pairs: Integers, rows: Floats, matrix: Floats, total: Floats) -> Floats:
        product, uniform = rows @ matrix, self.uniform.ravel()[pairs]
        if uniform.any():
            product += uniform[:, None] * total
        return np.asarray(product)


def _fastest(matrix: sparse.csr_array) -> Floats:
    """The form, sparse or dense, in which a matrix multiplies faster."""
    dense = matrix.nnz > SPARSE_DENSITY * matrix.shape[0] * matrix.shape[1]
    return matrix.toarray() if dense else matrix

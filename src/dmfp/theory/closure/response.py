"""The linear response of the values to independent noise in each state: δV = G ζ."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from dmfp.arrays import Floats, Integers
from dmfp.models.belief import Belief
from dmfp.models.mdp import SPARSE_DENSITY
from dmfp.models.transitions import reciprocal
from dmfp.solvers.resolvent import resolvent_of_rows

BLOCK_ENTRIES = 1 << 17  # of W = P̄G, which is never held whole


class Response:
    """The resolvent of a belief's mean transitions P̄, and products with them.

    Endings and terminal states give 0.
    """

    def __init__(self, belief: Belief, discount: float) -> None:
        self.belief, self.discount = belief, discount
        counts, (states, actions) = belief.counts, belief.space.shape
        share = reciprocal(belief.concentration) * belief.space.live
        self.uniform = belief.prior * share
        self.going = going = counts.select(~counts.ends & counts.of_pair(belief.space.live))
        self.chance = going.weight * going.of_pair(share)
        entries = self.chance, going.next_state, going.offsets
        self._listed = sparse.csr_array(entries, shape=(states * actions, states))
        self._active, row = np.unique(going.pair // actions, return_inverse=True)
        self._places = row * states + going.next_state
        live, size = np.flatnonzero(belief.space.live), max(1, BLOCK_ENTRIES // states)
        self._blocks = [
            (pairs, self._rows(pairs)) for pairs in np.split(live, range(size, len(live), size))
        ]

    def resolvent(self, policy: Floats) -> Floats:
        """G = (I - βP̄π)⁻¹ [state, state], for the `policy` π [state, action]."""
        states, active = len(policy), self._active
        weights = self.discount * self.chance * self.going.of_pair(policy)
        rows = np.bincount(self._places, weights, len(active) * states).reshape(-1, states)
        uniform = self.discount * (policy * self.uniform).sum(axis=-1)
        return resolvent_of_rows(rows, active, uniform)

    def expect(self, values: Floats) -> Floats:
        """P̄ V [state, action], the mean of the next state's `values`."""
        listed = np.reshape(self._listed @ values, self.uniform.shape)
        return np.asarray(listed + self.uniform * values.sum())

    def backup(self, values: Floats) -> Floats:
        """ȳ = E_P̄[r + βV(s')] [state, action]."""
        return self.belief.mean_mdp.rewards + self.discount * self.expect(values)

    def onward(self, matrix: Floats) -> Iterator[tuple[Integers, Floats]]:
        """The live pairs, block by block, each with its row of P̄ @ matrix."""
        total = matrix.sum(axis=0)
        for pairs, rows in self._blocks:
            yield pairs, self._product(pairs, rows, matrix, total)

    def onward_of(self, pairs: Integers, matrix: Floats) -> Floats:
        """The rows of P̄ @ matrix for a few pairs."""
        return self._product(pairs, self._rows(pairs), matrix, matrix.sum(axis=0))

    def _rows(self, pairs: Integers) -> Floats:
        """These pairs' listed transitions, sparse or dense, whichever multiplies faster."""
        rows = self._listed[pairs]
        return rows.toarray() if rows.nnz > SPARSE_DENSITY * np.prod(rows.shape) else rows

    def _product(self, pairs: Integers, rows: Floats, matrix: Floats, total: Floats) -> Floats:
        product, uniform = rows @ matrix, self.uniform.ravel()[pairs]
        if uniform.any():
            product += uniform[:, None] * total
        return np.asarray(product)

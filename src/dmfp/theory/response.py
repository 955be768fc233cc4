"""The linear response of the values to independent noise in each state: δV = G ζ."""

import numpy as np
from scipy import linalg, sparse

from dmfp.arrays import Floats
from dmfp.errors import NeverEndsError
from dmfp.models.belief import Belief
from dmfp.models.transitions import reciprocal

BLOCK_ENTRIES = 1 << 17  # of W = P̄G, which is never held whole


class Response:
    """G = (I - βP̄π)⁻¹ [state, state] and W = P̄G [state, action, state]."""

    def __init__(self, belief: Belief, discount: float) -> None:
        self.discount = discount
        counts, (states, actions) = belief.counts, belief.space.shape
        share = reciprocal(belief.concentration) * belief.space.live
        going = counts.select(~counts.ends)
        entries = going.weight * going.of_pair(share), (going.pair, going.next_state)
        self.listed = sparse.csr_array(entries, shape=(states * actions, states))
        self.uniform = belief.prior * share
        size = max(1, BLOCK_ENTRIES // (states * actions))
        self.blocks = [
            (slice(first, first + size), self.listed[first * actions : (first + size) * actions])
            for first in range(0, states, size)
        ]

    def green(self, policy: Floats) -> Floats:
        """G. Only the states with counts are inverted; the prior has rank one."""
        states, actions = policy.shape
        offsets = np.arange(0, policy.size + 1, actions)
        mixing = sparse.csr_array((policy.ravel(), np.arange(policy.size), offsets))
        chain = self.discount * (mixing @ self.listed)
        active = np.flatnonzero(np.diff(chain.indptr))
        rows = chain[active]
        matrix = -rows[:, active].toarray()
        matrix[np.diag_indices(len(active))] += 1
        try:
            inverse = np.linalg.inv(matrix)
        except linalg.LinAlgError:
            raise NeverEndsError("the closure's policy never ends; use sampling") from None
        green = np.eye(states)
        green[active] += inverse @ rows
        if self.uniform.any():
            reach = green @ (self.discount * (policy * self.uniform).sum(axis=-1))
            green += np.outer(reach / (1 - reach.sum()), green.sum(axis=0))
        return green

    def covariance(self, green: Floats, noise: Floats) -> Floats:
        """W_sa diag(noise) W_sbᵀ [state, action, action]."""
        states, actions = self.uniform.shape
        scaled = green * np.sqrt(noise)
        total, result = scaled.sum(axis=0), np.empty((states, actions, actions))
        for span, rows in self.blocks:
            onward = (rows @ scaled).reshape(-1, actions, states)
            onward += self.uniform[span, :, None] * total
            result[span] = onward @ onward.swapaxes(1, 2)
        return result

"""Value iteration on the few pairs that may still be best, at about the cost of one policy.

Policy iteration spends most of its steps on a few states whose two best actions are close. Sweeps
that hold those rivals too settle them at once. A backup of the whole model then checks the result,
so a shortlist that leaves out the best action costs time and never accuracy.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from dmfp.arrays import Booleans, Floats, Integers, at_actions, true_action
from dmfp.models.transitions import SparseTransitions
from dmfp.solvers import costs
from dmfp.solvers.bellman import Bellman, constant_part
from dmfp.solvers.reducers import Greedy


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The best pair of each (draw, state), followed by its rivals."""

    moves: Any  # βP as CSR [pair, (draw, next_state)]
    lead: Floats  # [pair]: Q less the V that it was backed up from
    owners: Integers  # [rival]: its (draw, state)
    conserving: bool

    @classmethod
    def of(
        cls, bellman: Bellman, q: Floats, updated: Floats, change: Floats, margin: float
    ) -> "Shortlist | None":
        """The pairs within `margin` of the best, if they are few in a sparse model with no prior.

        `updated` is the best of `q`, and `change` is how far that moved V.
        """
        rows, reducer = bellman.transitions, bellman.reducer
        if not (isinstance(rows, SparseTransitions) and isinstance(reducer, Greedy)):
            return None
        if len(rows.parts) > 1 or rows.uniform is not None:
            return None
        near = reducer.slope(q, updated - margin)
        if np.count_nonzero(near) > costs.MAX_SHORTLIST_PAIRS * updated.size:
            return None
        best, acting = reducer.slope(q, updated), ~reducer.space.terminal
        first, states = true_action(best).ravel(), np.arange(updated.size)
        by_action = np.moveaxis(near, -1, 0).reshape(-1, updated.size)
        by_action[first, states] = False
        others, owners = np.divmod(np.flatnonzero(by_action), updated.size)
        weights = bellman.discount * np.append(
            at_actions(rows.scale, states, first) * np.tile(acting, len(q)),
            at_actions(rows.scale, owners, others),
        )
        pairs = np.append(states * q.shape[-1] + first, owners * q.shape[-1] + others)
        behind = updated.take(owners) - at_actions(q, owners, others)
        lead = np.append(change, change.take(owners) - behind)
        return cls(rows.picked(pairs, weights), lead, owners, bellman.conserving)

    def move(self, change: Floats, residual: float, sweeps: float) -> tuple[Floats, float]:
        """The move in V [draw, state] that leaves that `residual`, within so many `sweeps`.

        The residual that it does leave comes second.
        """
        x, pairs, stride, taken, last = change, self, costs.SERIES_STRIDE, 0, np.inf
        while True:
            for _ in range(stride):
                previous, backed = x, pairs.moves @ x.ravel()
                backed += pairs.lead
                best, rivals = backed[: change.size], backed[change.size :]
                np.maximum.at(best, pairs.owners, rivals)
                x = best.reshape(change.shape)
            left, taken = constant_part(x - previous, self.conserving)[1], taken + stride
            if left <= residual or taken >= sweeps:
                return x, left
            if left < last < np.inf:  # go straight to where this rate would finish
                needed = stride * np.log(max(residual, 1e-300) / left) / np.log(left / last)
                if needed > 2 * sweeps and pairs is not self:
                    return x, left
                stride = int(min(needed, sweeps - taken, 2 * taken)) + 1
                if pairs is self:
                    pairs = self._narrowed(best[self.owners] - rivals <= costs.LATE_MARGIN * left)
            last = left

    def _narrowed(self, kept: Booleans) -> "Shortlist":
        """With only the `kept` rivals. It takes over this one's rows, and moves only theirs."""
        moves, first = self.moves, len(self.lead) - len(kept)
        rivals, start = moves[first + np.flatnonzero(kept)], moves.indptr[first]
        end, rows = start + rivals.nnz, first + rivals.shape[0]
        moves.data[start:end], moves.indices[start:end] = rivals.data, rivals.indices
        moves.indptr[first : rows + 1] = start + rivals.indptr
        arrays = (moves.data[:end], moves.indices[:end], moves.indptr[: rows + 1])
        lead = np.append(self.lead[:first], self.lead[first:][kept])
        moves = sparse.csr_array(arrays, (rows, moves.shape[1]))
        return Shortlist(moves, lead, self.owners[kept], self.conserving)

"""Value iteration on the few pairs that may still be best, at about the cost of one policy.

Policy iteration spends most of its steps on a few states whose two best actions are close. Sweeps
that hold those rivals too settle them at once. A backup of the whole model then checks the result,
so a shortlist that leaves out the best action costs time and never accuracy.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dmfp.arrays import Floats, Integers, at_actions, true_action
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
        x, stride, taken, last = change, costs.SERIES_STRIDE, 0, np.inf
        while True:
            for _ in range(stride):
                previous, backed = x, self.moves @ x.ravel()
                backed += self.lead
                np.maximum.at(backed, self.owners, backed[change.size :].copy())
                x = backed[: change.size].reshape(change.shape)
            left, taken = constant_part(x - previous, self.conserving)[1], taken + stride
            if left <= residual or taken >= sweeps:
                return x, left
            if left < last < np.inf:  # go straight to where this rate would finish
                needed = stride * np.log(max(residual, 1e-300) / left) / np.log(left / last)
                stride = int(np.clip(needed + 1, 1, min(sweeps - taken, taken) + 1))
            last = left

"""The log's estimate of each action's value, and how far chance may have moved it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from dmfp.arrays import Floats
from dmfp.logs.belief import LogBelief
from dmfp.models.transitions import reciprocal

# Each variance is shrunk toward a broader one, which counts as this many rows.
STATE_PRIOR_ROWS = 12.0
ACTION_PRIOR_ROWS = 16.0
PAIR_PRIOR_ROWS = 60.0
# A pair far from its state's mean may be lucky and wide: so many imagined rows land on that mean.
DOUBT_ROWS = 2.0
FITTING_SWEEPS = 3  # between the variances of states and of actions
DOWNSTREAM_STEPS = 8  # over which the errors of later states are passed back
ROUNDING = 1e-8  # differences below this share of the values are not real


@dataclass(frozen=True, eq=False)
class Estimates:
    deviation: Floats  # [state, action]: the plug-in Q, less its state's mean as logged
    variance: Floats  # [state, action]: of its error, which is positive
    scale: Floats  # [state, 1]: the spread of single rows' returns, as the unit of a lead


@dataclass(frozen=True, eq=False)
class Estimator:
    belief: LogBelief
    logged: Floats  # [state, action]
    discount: float

    @cached_property
    def rows(self) -> Floats:
        """[state, action]. Neither a prior nor a cut-off row counts as a whole row."""
        belief = self.belief
        return np.minimum(belief.evidence.visits, belief.concentration) * belief.space.live

    def estimates(self, q: Floats, values: Floats, policy: Floats) -> Estimates:
        """From the plug-in `q`, the `values` of next states in it, and the policy they are of."""
        belief, rows, live = self.belief, self.rows, self.rows > 0
        deviation = (q - (self.logged * q).sum(axis=-1, keepdims=True)) * live
        of_rewards = belief.evidence.reward_scatter * reciprocal(belief.evidence.visits)
        scatter = rows * (belief.return_moment(values, self.discount) + of_rewards)
        floor = (ROUNDING * (np.abs(q * live).max() or 1.0)) ** 2
        deviation[deviation**2 < floor] = 0

        spread = (scatter + rows * deviation**2).sum(axis=-1, keepdims=True)
        by_state, pooled = _shrunk(spread, np.maximum(rows.sum(axis=-1, keepdims=True) - 1, 0))
        local = (_row_variance(scatter, rows, deviation, pooled, floor) + floor) * reciprocal(rows)
        variance = local + self._downstream(local, policy)
        return Estimates(deviation, np.where(live, variance, 1.0), np.sqrt(by_state + floor))

    def _downstream(self, local: Floats, policy: Floats) -> Floats:
        """The variance that errors in the values of next states add to a pair's lead.

        An action that surely leads to its own next state has no scatter, yet is as uncertain as
        that state's value. Next states that a state's actions share move them all alike.
        """
        squared, unshared = self._squared_chances
        weights = policy**2
        passed = np.zeros(local.shape)
        for _ in range(DOWNSTREAM_STEPS):
            of_values = np.einsum("sa,sa->s", weights, local + passed)
            passed = (squared @ of_values).reshape(local.shape)
        return np.asarray((unshared @ of_values).reshape(local.shape))

    @cached_property
    def _squared_chances(self) -> tuple[Any, Any]:
        """(βP)² [pair, next state], and the same of P's excess over the state's other actions."""
        counts, total = self.belief.counts, self.belief.concentration
        states, actions = counts.shape
        going_on = counts.select(~counts.ends)
        shape = (states * actions, states)
        entries = (going_on.weight, going_on.next_state, going_on.offsets)
        moves = sparse.csr_array(entries, shape, copy=True)
        moves.sum_duplicates()
        pair = np.repeat(np.arange(shape[0]), np.diff(moves.indptr))
        move = np.unique(pair // actions * states + moves.indices, return_inverse=True)[1]
        others = (total.sum(axis=-1, keepdims=True) - total).ravel()[pair]
        chance = moves.data / total.ravel()[pair]
        excess = chance - (np.bincount(move, moves.data)[move] - moves.data) * reciprocal(others)
        squared, unshared = (
            sparse.csr_array(((self.discount * part) ** 2, moves.indices, moves.indptr), shape)
            for part in (chance, np.maximum(excess, 0))
        )
        return squared, unshared


def _row_variance(
    scatter: Floats, rows: Floats, deviation: Floats, fallback: float, floor: float
) -> Floats:
    """The variance of one row's return [state, action]: the pair's own, shrunk toward its state's.

    An action that is wide in other states, as a gamble is, is expected to be wide here too.
    """
    repeats = np.maximum(rows - 1, 0)
    if not repeats.any():
        return np.full(rows.shape, fallback)
    of_state, by_action = repeats.sum(axis=-1, keepdims=True), np.ones(rows.shape[1])
    for _ in range(FITTING_SWEEPS):
        # Actions are compared within states alone, so a state with no scatter says nothing of them.
        own = (scatter / by_action).sum(axis=-1, keepdims=True) * reciprocal(of_state)
        own[own < floor] = 0
        relative = (scatter * reciprocal(own)).sum(axis=0)
        counted = (repeats * (own > 0)).sum(axis=0)
        by_action = (relative + ACTION_PRIOR_ROWS) / (counted + ACTION_PRIOR_ROWS)
    by_state, _ = _shrunk((scatter / by_action).sum(axis=-1, keepdims=True), of_state)
    imagined = PAIR_PRIOR_ROWS * by_state * by_action + DOUBT_ROWS * deviation**2
    return np.asarray((scatter + imagined) / (repeats + PAIR_PRIOR_ROWS + DOUBT_ROWS))


def _shrunk(scatter: Floats, repeats: Floats) -> tuple[Floats, float]:
    """Each state's variance, shrunk toward the pooled one; and that."""
    pooled = float(scatter.sum() / (repeats.sum() or 1))
    return (scatter + STATE_PRIOR_ROWS * pooled) / (repeats + STATE_PRIOR_ROWS), pooled

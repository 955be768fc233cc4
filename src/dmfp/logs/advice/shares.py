"""How much of each state's visits to move, so as to maximise the gain's mean less its risk.

To first order a policy π gains Σ occupancy · [(π - logged) · Q + ε (H(π) - H(logged))]. Its mean
less `caution` sds is greatest where its mean less price / 2 variances is, at price = caution / sd.
That is a small quadratic programme in each state, tied to the others only by the shared error.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import entr, wrightomega

from dmfp.arrays import Booleans, Floats
from dmfp.logs.advice.shrinkage import Leads
from dmfp.models.transitions import reciprocal

ROUNDS = 2  # of improvement on the same leads
# Simpler changes may cost this share of the cautious gain, but no more than so many of its sds.
WHOLE_COST, WHOLE_COST_SDS = 0.02, 0.5
MAX_NEWTON_STEPS = 30
TIE = 1e-6  # leads closer than this share of the largest are tied


@dataclass(frozen=True, eq=False)
class Bets:
    leads: Leads
    logged: Floats  # [state, action]
    takers: Booleans  # [state, action]: the pairs that may take more; none, in a state that is kept
    occupancy: Floats  # [state]
    temperature: float
    caution: float

    def advantage(self, policy: Floats) -> Floats:
        """The expected gain of one visit to each state."""
        gain = np.einsum("sa,sa->s", policy - self.logged, self.leads.mean)
        if self.temperature:
            gain += self.temperature * entr(policy).sum(axis=-1) - self._logged_bonus
        return np.asarray(gain)

    @cached_property
    def _logged_bonus(self) -> Floats:
        return np.asarray(self.temperature * entr(self.logged).sum(axis=-1))

    def worth(self, policy: Floats) -> float:
        """The gain's mean less `caution` sds."""
        return float(self.occupancy @ self.advantage(policy) - self.caution * self._risk(policy)[0])

    def improved(self, policy: Floats) -> Floats:
        """Step from `policy` toward the best one."""
        if np.array_equal(policy, self.logged):  # where the price of risk is not defined
            policy = self._best_response(self.leads.mean, 0.0)
        for _ in range(ROUNDS):
            price, pull = self._prices(policy)
            target = self._best_response(self.leads.mean - pull, price)
            policy = policy + self._step(policy, target, price, pull) * (target - policy)
        return policy

    def simplified(self, policy: Floats) -> Floats:
        """Round states to no change or to one action, the cheapest first, within a budget."""
        price, pull = self._prices(policy)
        logged, curvature = self.logged, self._curvature(price)
        shift = policy - logged
        present = self.advantage(policy) - (shift * (pull + curvature * shift / 2)).sum(axis=-1)
        mean = self.leads.mean - pull
        whole = mean - curvature * (0.5 - logged) - self._logged_bonus[:, None]
        whole -= (logged * (mean + curvature * logged / 2)).sum(axis=-1, keepdims=True)
        best = whole.max(axis=-1, keepdims=True, where=self.takers, initial=0)
        winners = self.takers & (whole >= best * (1 - TIE))
        shares = winners * reciprocal(winners.sum(axis=-1, keepdims=True))
        rounded = np.where(best > 0, shares, logged)

        loss = self.occupancy * np.maximum(present - best[:, 0], 0)
        budget = min(
            WHOLE_COST * max(self.worth(policy), 0), WHOLE_COST_SDS * self._risk(policy)[0]
        )
        ordered = np.sort(loss)
        too_dear = ordered[np.cumsum(ordered) > budget].min(initial=np.inf)
        return np.where((loss < too_dear * (1 - TIE))[:, None], rounded, policy)

    def drags(self, policy: Floats) -> Booleans:
        """The changed states whose gain does not pay for what their own error adds to the risk."""
        shift, (sd, _) = policy - self.logged, self._risk(policy)
        rest = sd**2 - self.leads.local_variance(self.occupancy[:, None] * shift)
        added = self.caution * (sd - np.sqrt(np.maximum(rest, 0)))
        return np.asarray(shift.any(axis=-1) & (self.occupancy * self.advantage(policy) <= added))

    def _risk(self, policy: Floats) -> tuple[float, Floats]:
        """The gain's sd, and its loadings on the slope and the effects."""
        leads, shift = self.leads, self.occupancy[:, None] * (policy - self.logged)
        loadings = leads.loadings(shift).sum(axis=0)
        variance = leads.local_variance(shift).sum() + loadings @ leads.covariance @ loadings
        return float(np.sqrt(max(variance, 0))), loadings

    def _prices(self, policy: Floats) -> tuple[float, Floats]:
        """The price of variance, and what the shared error takes off each pair's lead."""
        sd, loadings = self._risk(policy)
        price = self.caution / sd if sd else 0.0
        return price, self.leads.shared_covariance(price * loadings)

    def _curvature(self, price: float) -> Floats:
        return price * self.occupancy[:, None] * self.leads.own_variance

    def _step(self, policy: Floats, target: Floats, price: float, pull: Floats) -> float:
        """How far toward `target` the mean less price / 2 variances is greatest."""
        move, curvature = self.occupancy[:, None] * (target - policy), self._curvature(price)
        loadings = self.leads.loadings(move).sum(axis=0)
        rise = self.occupancy @ (self.advantage(target) - self.advantage(policy))
        rise -= np.vdot(move, pull + curvature * (policy - self.logged))
        bend = np.vdot(move, curvature * (target - policy))
        bend += price * loadings @ self.leads.covariance @ loadings
        return 1.0 if rise >= bend else float(max(rise, 0) / (bend or 1))

    def _best_response(self, mean: Floats, price: float) -> Floats:
        """In each state, maximise Δ · mean - Σ curvature Δ² / 2 + ε H over the policy's shift Δ."""
        least = TIE * (max(np.abs(mean).max(), self.temperature) or 1.0)
        curvature = self._curvature(price) + least
        slope = mean + curvature * self.logged  # at a share of 0
        if self.temperature:
            shares = _soft_shares(slope, curvature, self.takers, self.temperature)
        else:
            shares = _hard_shares(slope, curvature, self.takers)
        totals = shares.sum(axis=-1, keepdims=True)
        return np.where(totals > 0, shares * reciprocal(totals), self.logged)


def _hard_shares(slope: Floats, curvature: Floats, active: Booleans) -> Floats:
    """max(slope - level, 0) / curvature, at the level where they sum to 1: a water-filling."""
    while True:
        ease = active / curvature
        level = (np.einsum("sa,sa->s", slope, ease) - 1) * reciprocal(ease.sum(axis=-1))
        shares = (slope - level[:, None]) * ease
        if not (shares < 0).any():
            return np.asarray(shares)
        active = shares > 0  # an action that falls below 0 never comes back


def _soft_shares(slope: Floats, curvature: Floats, active: Booleans, temperature: float) -> Floats:
    """The π that solve curvature π + ε log π = slope - level, at the level where they sum to 1.

    Their sum is convex in the level, so Newton's method rises to it from where the largest is 1.
    """
    alone = slope - curvature
    level = alone.max(axis=-1, keepdims=True, where=active, initial=alone.min())
    temperature = max(temperature, np.finfo(float).eps * curvature.min())
    stiffness = curvature / temperature
    for _ in range(MAX_NEWTON_STEPS):
        shares = active * wrightomega(np.log(stiffness) + (slope - level) / temperature) / stiffness
        excess = shares.sum(axis=-1, keepdims=True) - 1
        if excess.max() < TIE:
            break
        fall = (shares / (temperature + curvature * shares)).sum(axis=-1, keepdims=True)
        level = level + excess * reciprocal(fall)
    return np.asarray(shares)

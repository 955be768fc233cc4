"""How much of each state's traffic to move, so as to maximise the gain's mean less its risk."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from dmfp.arrays import Booleans, Floats
from dmfp.logs.advice.shrinkage import Leads
from dmfp.models.transitions import reciprocal

ROUNDS = 3
WHOLE_COST = 0.03  # the share of the cautious gain that may be given up for whole changes
TIE = 1e-6  # leads closer than this share of the largest are tied


@dataclass(frozen=True, eq=False)
class Bets:
    """To first order, a policy π gains Σ occupancy · [(π - logged) · Q + ε (H(π) - H(logged))]."""

    leads: Leads
    logged: Floats  # [state, action]
    free: Booleans  # [state, action]: the pairs whose share may change
    occupancy: Floats  # [state]
    temperature: float
    caution: float

    def advantage(self, policy: Floats) -> Floats:
        """The expected gain of one visit to each state."""
        gain = np.einsum("sa,sa->s", policy - self.logged, self.leads.mean)
        if self.temperature:
            gain += self.temperature * (entr(policy) - entr(self.logged)).sum(axis=-1)
        return np.asarray(gain)

    def risk(self, policy: Floats) -> tuple[float, Floats]:
        """The gain's sd, and its loadings on the shared factors."""
        own, shared = self.leads.variances(self.occupancy[:, None] * (policy - self.logged))
        loadings = shared.sum(axis=0)
        return float(np.sqrt(own.sum() + loadings @ loadings)), loadings

    def improved(self, policy: Floats | None) -> Floats:
        """A step from `policy` toward the best one; the first starts from the boldest."""
        if policy is None:
            policy = self._best_response(self.leads.mean, 0.0)
        for _ in range(ROUNDS):
            sd, loadings = self.risk(policy)
            if not sd:
                return self._best_response(self.leads.mean, 0.0)
            price = self.caution / sd
            target = self._best_response(self._wary_mean(price, loadings), price)
            policy = policy + self._step(policy, target, price, loadings) * (target - policy)
        return policy

    def _wary_mean(self, price: float, loadings: Floats) -> Floats:
        return self.leads.mean - self.leads.shared_loading @ (price * loadings)

    def _step(self, policy: Floats, target: Floats, price: float, loadings: Floats) -> float:
        """How far toward `target` the mean less price / 2 times the variance is greatest."""
        weight = self.occupancy[:, None]
        move, shift = weight * (target - policy), weight * (policy - self.logged)
        shared = np.tensordot(move, self.leads.shared_loading)
        own = move * self.leads.own_variance
        rise = self.occupancy @ (self.advantage(target) - self.advantage(policy))
        rise -= price * (np.vdot(own, shift) + shared @ loadings)
        bend = price * (np.vdot(own, move) + shared @ shared)
        return 1.0 if rise >= bend else float(max(rise, 0) / (bend or 1))

    def _best_response(self, mean: Floats, price: float) -> Floats:
        """In each state, maximise Δ · mean - Σ curvature Δ² / 2 over the shifts Δ of the policy."""
        free, logged = self.free, self.logged
        curvature = price * self.occupancy[:, None] * self.leads.own_variance
        if self.temperature:
            mean, bend = _entropy_secant(mean, logged, free, self.temperature)
            curvature = curvature + bend
        ease = free / (curvature + TIE * (np.abs(mean).max() or 1.0))
        active = free
        while True:  # Michelot's projection: actions that fall below 0 never come back
            spare = np.einsum("sa,sa->s", active, mean * ease) - (logged * (free & ~active)).sum(-1)
            level = spare * reciprocal(np.einsum("sa,sa->s", active, ease))
            policy = np.where(free & ~active, 0, logged + (mean - level[:, None]) * ease)
            if policy.min() >= 0:
                return policy * reciprocal(policy.sum(axis=-1, keepdims=True))
            active = active & (policy > 0)

    def simplified(self, policy: Floats) -> Floats:
        """Round each state to no change or to one action, the cheapest first, within a budget."""
        sd, loadings = self.risk(policy)
        price = self.caution / sd if sd else 0.0
        loading = self.leads.shared_loading @ (price * loadings)

        def worth(choice: Floats) -> Floats:
            shift = choice - self.logged
            own = np.einsum("sa,sa,sa->s", shift, shift, self.leads.own_variance)
            mean = self.advantage(choice) - np.einsum("sa,sa->s", shift, loading)
            return np.asarray(self.occupancy * (mean - price / 2 * self.occupancy * own))

        shift = policy - self.logged
        leading = shift >= shift.max(axis=-1, keepdims=True) * (1 - TIE)
        whole = leading & self.free
        whole = np.where(whole.any(axis=-1, keepdims=True), whole, self.logged)
        whole = whole * reciprocal(whole.sum(axis=-1, keepdims=True))
        kept, taken = worth(policy), worth(whole)
        rounded = np.where(taken[:, None] > 0, whole, self.logged)
        loss = np.maximum(kept - np.maximum(taken, 0), 0)
        budget = WHOLE_COST * (self.occupancy @ self.advantage(policy) - self.caution * sd)
        ordered = np.sort(loss)
        too_dear = ordered[np.cumsum(ordered) > max(budget, 0)].min(initial=np.inf)
        return np.where((loss < too_dear * (1 - TIE))[:, None], rounded, policy)


def _entropy_secant(
    mean: Floats, logged: Floats, free: Booleans, temperature: float
) -> tuple[Floats, Floats]:
    """Replace the entropy by the parabola with its slope at the logged and Boltzmann policies."""
    mean = (mean - np.where(free, mean, -np.inf).max(axis=-1, keepdims=True, initial=-1e300)) * free
    total = (np.exp(mean / temperature) * free).sum(axis=-1, keepdims=True)
    logged = np.where(free, logged, 1.0)
    log_ratio = (mean / temperature - np.log(np.maximum(total, 1) * logged)) * free
    gap = logged * np.expm1(log_ratio)
    bend = np.where(gap != 0, log_ratio * reciprocal(gap), 1 / logged)
    return temperature * log_ratio, temperature * bend

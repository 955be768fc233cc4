"""The fixed point for β < 1: value iteration while it pays, then Newton's method.

MacQueen's bounds certify both. For the hard maximum, Newton's method is policy iteration, and its
first steps, which only sum a few terms, are modified policy iteration.
"""

import numpy as np

from dmfp.arrays import Floats, as_action_major, by_policy
from dmfp.solvers import costs
from dmfp.solvers.accuracy import Accuracy
from dmfp.solvers.bellman import EPSILON, Bellman, Solution, constant_part
from dmfp.solvers.linear import ChainSolver
from dmfp.solvers.reducers import Fixed
from dmfp.solvers.shortlist import Shortlist


def discounted_fixed_point(
    bellman: Bellman, guess: Floats | float, accuracy: Accuracy, policy: Floats | None = None
) -> Solution:
    """Solve V = reduce(r + βPV) from V = `guess`, or from the values of a `policy` [state, action].

    Where episodes end, a guess above the optimum makes every endless cycle look best, and costs
    many steps. A policy's values are below the optimum.
    """
    draws, states, _ = bellman.rewards.shape
    discount, reach = bellman.discount, 1 / (1 - bellman.discount)
    values = np.zeros((draws, states)) + guess
    newton: _Newton | None = None
    sweeps, min_sweeps, last_sweeps, last_wobble = 0, 2, 0, np.inf
    if policy is not None:
        newton = _Newton(bellman)
        values = newton.evaluate(policy, values)
    while True:
        if bellman.conserving:  # the bounds restore the level, which would only add rounding
            values = values - values[:, :1]
        q = bellman.backup(values)
        updated = bellman.reducer.values(q)
        change = updated - values
        drift, wobble = constant_part(change, bellman.conserving)
        shift = discount * reach * drift
        scale = float(np.abs(updated + shift).max())
        rounding = reach * bellman.rounding(updated) + 2 * EPSILON * scale
        error, target = discount * reach * wobble + rounding, accuracy.target(scale, reach)
        if error <= target or (newton and accuracy.exhausted(error, scale, reach, states)):
            q += shift[..., None]
            return Solution(q, updated + shift, error)

        sweeps += 1
        if newton is None:
            rate = (wobble / last_wobble) ** (1 / (sweeps - last_sweeps)) if wobble else 1.0
            rate = min(rate, discount)
            needed = np.log(max(target / error, 1e-20)) / np.log(rate) if 0 < rate < 1 else np.inf
            last_sweeps, last_wobble = sweeps, wobble or np.inf
            slow = sweeps >= min_sweeps and costs.newton_is_faster(
                bellman.transitions,
                bellman.reducer.cost,
                needed,
                isinstance(bellman.reducer, Fixed),
            )
            # Single precision goes as far as its rounding allows.
            if bellman.transitions.single_precision and (slow or rounding * 2 > max(target, error)):
                bellman, last_wobble, slow = bellman.in_double_precision(), np.inf, False
                min_sweeps = sweeps + 2
            if not slow:
                bellman = bellman.for_sweeps(needed if sweeps >= min_sweeps else 0)
                unchecked = costs.unchecked_sweeps(needed)
                values, sweeps = bellman.swept(updated, unchecked), sweeps + unchecked
                continue
            newton = _Newton(bellman)
        values = values + newton.step(q, updated, change - drift, wobble, target / reach / 2)
        values = bellman.swept(values, newton.sweeps if wobble > 1e-12 * scale else 0)


class _Newton:
    """Inexact Newton steps. Early ones aim at the wrong policy, so they are solved roughly."""

    def __init__(self, bellman: Bellman) -> None:
        self.bellman = bellman
        self.linear = ChainSolver(bellman.discount, up_to_constant=bellman.conserving)
        fixed, states = isinstance(bellman.reducer, Fixed), bellman.rewards.shape[1]
        self.forcing = 0.0 if fixed else costs.FIRST_FORCING
        self.sweeps, self._least_wobble = 0, np.inf  # of value iteration, to follow the step
        self._last_wobble, self._shortlists = 0.0, costs.MAX_SHORTLISTS
        self.allowance = 0.0 if fixed else costs.rough_step_budget(states)

    def evaluate(self, policy: Floats, guess: Floats) -> Floats:
        """Rough values [draw, state] of one `policy` [state, action], at the cost of its rows."""
        bellman, policy = self.bellman, as_action_major(policy)
        chain = bellman.transitions.chain(np.broadcast_to(policy, bellman.rewards.shape))
        change = by_policy(bellman.rewards, policy) + bellman.discount * chain.expect(guess) - guess
        residual = costs.START_FORCING * np.abs(change).max()
        x, rest = self.linear.series(chain, change, residual, costs.START_TERMS)
        return guess + (x if rest is None else x + rest)

    def step(
        self, q: Floats, updated: Floats, change: Floats, wobble: float, enough: float
    ) -> Floats:
        """The move in V [draw, state] that solves (I - βP) x = `change` for the policy of `q`."""
        margin = costs.SHORTLIST_MARGIN * wobble
        if self._shortlists and self.allowance > 0:
            shortlist = Shortlist.of(self.bellman, q, updated, change, margin)
            if shortlist is not None:
                x, left = shortlist.move(change, enough, costs.SHORTLIST_SWEEPS)
                fast = left <= max(enough, costs.SHORTLIST_FALL * wobble)
                self._shortlists = (self._shortlists - 1) * fast
                return x
        chain = self.bellman.transitions.chain(self.bellman.reducer.slope(q, updated))
        # A residual that falls fast shows that the policy is settling (Eisenstat and Walker).
        forcing = min(self.forcing, (wobble / self._last_wobble) ** 2 if self._last_wobble else 1)
        residual, self._last_wobble = max(forcing * wobble, enough), wobble
        overhead = costs.newton_step_cost(self.bellman.transitions, self.bellman.reducer.cost)
        term = costs.term_cost(costs.product_cost(chain), *change.shape)
        self.allowance -= (1 + costs.ROUGH_SERIES_SHARE) * overhead
        if self.allowance > 0:
            terms = costs.ROUGH_SERIES_SHARE * overhead / term
            x, rest = self.linear.series(chain, change, residual, terms)
            if rest is not None:
                slow = np.ptp(rest, axis=-1).max() > costs.SLOW_MIXING * wobble
                if self.bellman.conserving and slow:
                    self.allowance = 0  # the chain mixes too slowly for rough steps
                return x + rest
        else:
            x = self.linear.solve(chain, change, residual)
            # On a long chain a better policy may spread by one state a step. Sweeps are cheaper.
            creeping = wobble > self._least_wobble / 2
            most = int(costs.MAX_CREEPING_SWEEPS / self.bellman.reducer.cost)
            self.sweeps = min(2 * self.sweeps + 2, most) * creeping
            self._least_wobble = min(wobble, self._least_wobble)
        self.forcing /= costs.FORCING_FALL
        return x

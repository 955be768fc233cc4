"""The fixed point for β < 1: value iteration while it pays, then Newton's method.

MacQueen's bounds certify both. For the hard maximum, Newton's method is policy iteration, and its
first steps, which only sum a few terms, are modified policy iteration.
"""

import numpy as np

from dmfp.arrays import Floats
from dmfp.solvers.accuracy import Accuracy
from dmfp.solvers.bellman import EPSILON, Bellman, Solution, constant_part
from dmfp.solvers.factorise import dense_factor_cost
from dmfp.solvers.linear import CALL_COST, ChainSolver, sweep_cost
from dmfp.solvers.reducers import Fixed

UNCHECKED_SWEEPS = 16
MAX_CREEPING_SWEEPS = 200


def discounted_fixed_point(
    bellman: Bellman, guess: Floats | float, accuracy: Accuracy, least_sweeps: int = 2
) -> Solution:
    draws, states, _ = bellman.rewards.shape
    discount, reach = bellman.discount, 1 / (1 - bellman.discount)
    values = np.zeros((draws, states)) + guess
    newton: _Newton | None = None
    sweeps, last_sweeps, last_wobble = 0, 0, np.inf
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
            slow = sweeps >= least_sweeps and _Newton.beats(bellman, needed)
            # Single precision goes as far as its rounding allows.
            if bellman.transitions.single_precision and (slow or rounding * 2 > max(target, error)):
                bellman, last_wobble, slow = bellman.in_double_precision(), np.inf, False
                least_sweeps = sweeps + 2
            if not slow:
                unchecked = int(min(needed / 2, UNCHECKED_SWEEPS)) if needed < np.inf else 0
                values, sweeps = bellman.swept(updated, unchecked), sweeps + unchecked
                continue
            newton = _Newton(bellman)
        slope = bellman.reducer.slope(q, updated)
        values = values + newton.step(slope, change - drift, wobble, target / reach / 2)
        values = bellman.swept(values, newton.sweeps if wobble > 1e-12 * scale else 0)


class _Newton:
    """Early steps aim at the wrong policy, so they are rough, and later ones ever more exact."""

    def __init__(self, bellman: Bellman) -> None:
        self.bellman = bellman
        self.linear = ChainSolver(bellman.discount, up_to_constant=bellman.conserving)
        fixed, states = isinstance(bellman.reducer, Fixed), bellman.rewards.shape[1]
        self.forcing = 0.0 if fixed else 0.1
        self.sweeps, self._least_wobble = 0, np.inf  # of value iteration, to follow the step
        # Rough steps may spend about what a few cheap factorisations would.
        self.allowance = 0.0 if fixed else 4 * min(dense_factor_cost(states), 1200.0 * states)

    def step(self, slope: Floats, change: Floats, wobble: float, enough: float) -> Floats:
        chain = self.bellman.transitions.chain(slope)
        residual = max(self.forcing * wobble, enough)
        overhead, term = _step_cost(self.bellman), sweep_cost(chain.cost, *change.shape)
        self.allowance -= 2.5 * overhead
        if self.allowance > 0:
            x, rest = self.linear.series(chain, change, residual, terms=1.5 * overhead / term)
            if rest is not None:
                if self.bellman.conserving and np.ptp(rest, axis=-1).max() > 1.6 * wobble:
                    self.allowance = 0  # the chain mixes too slowly for rough steps
                return x + rest
        else:
            x = self.linear.solve(chain, change, residual)
            # On a long chain a better policy may spread by one state a step. Sweeps are cheaper.
            creeping = wobble > self._least_wobble / 2
            most = int(MAX_CREEPING_SWEEPS / self.bellman.reducer.cost)
            self.sweeps = min(2 * self.sweeps + 2, most) * creeping
            self._least_wobble = min(wobble, self._least_wobble)
        self.forcing /= 3
        return x

    @staticmethod
    def beats(bellman: Bellman, sweeps_needed: float) -> bool:
        draws, states, actions = bellman.rewards.shape
        steps = (
            1.0
            if isinstance(bellman.reducer, Fixed)
            else min(1 + sweeps_needed / 6, 3 + sweeps_needed / 20, 12)
        )
        terms = min(sweeps_needed, 30 * np.sqrt(sweeps_needed), 1e4)
        term = sweep_cost(bellman.transitions.cost / actions, draws, states)
        solving = min(steps * dense_factor_cost(states), terms * term)
        return bool(steps * _step_cost(bellman) + solving < sweeps_needed * _backup_cost(bellman))


def _backup_cost(bellman: Bellman) -> float:
    """Rough nanoseconds per draw for one sweep of value iteration."""
    draws, states, actions = bellman.rewards.shape
    reducing = (1 + bellman.reducer.cost) * states * actions
    return bellman.transitions.cost + reducing + 5 * CALL_COST / draws


def _step_cost(bellman: Bellman) -> float:
    """The same for a Newton step, without its linear solve."""
    draws, states, actions = bellman.rewards.shape
    chain = 4 * bellman.transitions.cost / actions + 3 * states * actions + 130 * CALL_COST / draws
    return _backup_cost(bellman) + chain * (3 if bellman.transitions.single_precision else 1)

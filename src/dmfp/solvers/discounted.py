"""The fixed point for β < 1: value iteration while it pays, then Newton's method.

MacQueen's bounds certify both. For the hard maximum, Newton's method is policy iteration, and its
first steps, which only sum a few terms, are modified policy iteration.
"""

import numpy as np

from dmfp.arrays import Floats
from dmfp.solvers.accuracy import Accuracy
from dmfp.solvers.bellman import EPSILON, Bellman, Solution, constant_part
from dmfp.solvers.linear import CALL_COST, ChainSolver, dense_factor_cost, sweep_cost
from dmfp.solvers.reducers import Fixed

UNCHECKED_SWEEPS = 8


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
            needed = np.log(max(target / error, 1e-20)) / np.log(rate) if 0 < rate < 1 else np.inf
            last_sweeps, last_wobble = sweeps, wobble or np.inf
            slow = sweeps >= least_sweeps and _Newton.beats(bellman, needed)
            # Single precision goes as far as its rounding allows.
            if bellman.transitions.single_precision and (slow or rounding * 2 > max(target, error)):
                bellman, last_wobble, slow = bellman.in_double_precision(), np.inf, False
                least_sweeps = sweeps + 2
            if not slow:
                values = updated
                for _ in range(int(min(needed / 2, UNCHECKED_SWEEPS)) if needed < np.inf else 0):
                    values, sweeps = bellman.reducer.values(bellman.backup(values)), sweeps + 1
                continue
            newton = _Newton(bellman)
        values = values + newton.step(
            bellman.reducer.slope(q, updated), change - drift, wobble, target / reach / 2
        )


class _Newton:
    """Early steps aim at the wrong policy, so they are rough, and later ones ever more exact."""

    def __init__(self, bellman: Bellman) -> None:
        self.bellman = bellman
        self.linear = ChainSolver(bellman.discount, up_to_constant=bellman.conserving)
        fixed, states = isinstance(bellman.reducer, Fixed), bellman.rewards.shape[1]
        self.forcing = 0.0 if fixed else 0.1
        # Rough steps may spend about what a few cheap factorisations would.
        self.allowance = 0.0 if fixed else 4 * min(dense_factor_cost(states), 700.0 * states)

    def step(self, slope: Floats, change: Floats, wobble: float, enough: float) -> Floats:
        chain = self.bellman.transitions.chain(slope)
        residual = max(self.forcing * wobble, enough)
        overhead, term = _step_cost(self.bellman), sweep_cost(chain.cost, *change.shape)
        self.allowance -= 2.5 * overhead
        if self.allowance > 0:
            x, rest = self.linear.series(chain, change, residual, terms=1.5 * overhead / term)
            if rest is not None:
                return x + rest
        else:
            x = self.linear.solve(chain, change, residual)
        self.forcing /= 3
        return x

    @staticmethod
    def beats(bellman: Bellman, sweeps_needed: float) -> bool:
        draws, states, actions = bellman.rewards.shape
        steps = 1.0 if isinstance(bellman.reducer, Fixed) else 4.0
        terms = min(sweeps_needed, 30 * np.sqrt(sweeps_needed), 1e4)
        term = sweep_cost(bellman.transitions.cost / actions, draws, states)
        solving = min(steps * dense_factor_cost(states), terms * term)
        return bool(steps * _step_cost(bellman) + solving < sweeps_needed * _backup_cost(bellman))


def _backup_cost(bellman: Bellman) -> float:
    """Rough nanoseconds per draw for one sweep of value iteration."""
    draws, states, actions = bellman.rewards.shape
    reducing = (1 + bellman.reducer.cost) * states * actions
    return bellman.transitions.cost + reducing + 12 * CALL_COST / draws


def _step_cost(bellman: Bellman) -> float:
    """The same for a Newton step, without its linear solve."""
    draws, states, actions = bellman.rewards.shape
    chain = 4 * bellman.transitions.cost / actions + 3 * states * actions + 50 * CALL_COST / draws
    return _backup_cost(bellman) + chain * (3 if bellman.transitions.single_precision else 1)

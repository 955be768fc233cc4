"""The fixed point for β < 1: value iteration while it pays, then Newton's method.

MacQueen's bounds certify both. For the hard maximum, Newton's method is policy iteration.
"""

import numpy as np

from dmfp.arrays import Floats
from dmfp.solvers.accuracy import Accuracy
from dmfp.solvers.bellman import EPSILON, Bellman, Solution, constant_part
from dmfp.solvers.linear import CALL_COST, ChainSolver, dense_factor_cost, iteration_cost
from dmfp.solvers.reducers import Fixed


def discounted_fixed_point(
    bellman: Bellman, guess: Floats | float, accuracy: Accuracy, least_sweeps: int = 2
) -> Solution:
    draws, states, _ = bellman.rewards.shape
    discount, reach = bellman.discount, 1 / (1 - bellman.discount)
    values = np.zeros((draws, states)) + guess
    linear = ChainSolver(discount, up_to_constant=bellman.conserving)
    # Early Newton steps aim at the wrong policy, so they need no exact solve.
    forcing = 0.0 if isinstance(bellman.reducer, Fixed) else 0.03
    sweeps, newton, last_wobble = 0, False, np.inf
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
        single = bellman.transitions.single_precision
        if error <= target or (newton and accuracy.exhausted(error, scale, reach, states)):
            q += shift[..., None]
            return Solution(q, updated + shift, error)

        sweeps += 1
        if not newton and sweeps >= least_sweeps:
            rate = wobble / last_wobble if wobble else 1.0
            needed = np.log(max(target / error, 1e-20)) / np.log(rate) if 0 < rate < 1 else np.inf
            newton = _newton_is_cheaper(bellman, needed, steps=3.5 if forcing else 1.0)
        last_wobble = wobble or np.inf
        if single and (newton or rounding > target / 2):
            bellman, values = bellman.in_double_precision(), updated
            newton = False
        elif newton:
            chain = bellman.transitions.chain(bellman.reducer.policy(q))
            residual = max(forcing * wobble, target / reach / 4)
            values = values + linear.solve(chain, change - drift, residual)
            forcing /= 2
        else:
            values = updated


def _newton_is_cheaper(bellman: Bellman, sweeps_needed: float, steps: float) -> bool:
    draws, states, actions = bellman.rewards.shape
    product = bellman.transitions.cost
    sweep = product + (1 + bellman.reducer.cost) * states * actions + 25 * CALL_COST / draws
    chain = (3 * product / actions + 4 * states * actions + 100 * CALL_COST / draws) * (
        3 if bellman.transitions.single_precision else 1
    )
    iterations = 2 * steps + min(sweeps_needed / 3, 5 * np.sqrt(sweeps_needed), 1e3)
    solving = min(
        steps * dense_factor_cost(states),
        iterations * iteration_cost(product / actions, draws, states),
    )
    return bool(steps * (sweep + chain) + solving < sweeps_needed * sweep)

"""Find the state in which advice has parked the process, against the evidence of the plug-in model.

Shrinkage takes an action that is worse nearly everywhere to be worse in the last state too. So it
may drop the only way out, as "never replace the machine" does, and not see what staying costs.
"""

import numpy as np
from scipy.special import entr

from dmfp.arrays import Booleans, Floats
from dmfp.logs.advice.evaluation import Evaluator
from dmfp.logs.advice.shares import TIE, Bets

ENOUGH = 0.5  # of the expected gain, which the plug-in model should confirm


def parked(policy: Floats, bets: Bets, evaluator: Evaluator) -> Booleans:
    """The changed state whose time grows most, if only putting it back confirms the gain."""
    logged, before = bets.logged, evaluator.logged_occupancy

    def paid(rule: Floats) -> Floats:
        per_action = rule * evaluator.mdp.rewards + bets.temperature * entr(rule)
        return np.asarray(per_action.sum(axis=-1))

    changed = (policy != logged).any(axis=-1)
    if not changed.any():
        return np.asarray(changed)
    expected, after = before @ bets.advantage(policy), evaluator.occupancy(policy)
    wanted, value = before @ paid(logged) + ENOUGH * expected, after @ paid(policy)
    if value >= wanted:
        return np.zeros_like(changed)
    growth = (after - before) * changed
    culprit = changed & (growth >= growth.max() * (1 - TIE))
    rest = np.where(culprit[:, None], logged, policy)
    mended = evaluator.occupancy(rest) @ paid(rest) > max(wanted, value + ENOUGH * expected)
    return np.asarray(culprit & mended)

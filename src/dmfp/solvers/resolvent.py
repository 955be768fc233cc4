"""The resolvent G = (I - βP)⁻¹ of a Markov chain, as a dense matrix or as an operator.

G[s, t] is the expected discounted number of visits to t from s, and so the response of the value
of s to a reward in t.
"""

from threading import Lock

import numpy as np

from dmfp.arrays import Floats, Integers
from dmfp.errors import ConvergenceError
from dmfp.models.mdp import MDP
from dmfp.models.transitions import SparseChain
from dmfp.solvers import costs
from dmfp.solvers.factorise import sparse_factor_cost, sparse_factors, with_uniform_part
from dmfp.solvers.linear import BiCGStab

RESIDUAL = 1e-9  # of an iterated solution, as a share of the right side
MAX_RESTARTS = 20
RESTART_ITERATIONS = 500


class Resolvent:
    """G of one `policy` [state, action] in one MDP, prepared once for many right sides.

    It is a dense inverse or sparse factors where those are affordable, and otherwise iterates.
    Terminal states lead nowhere. At a discount of 1 the policy must end. Threads may share it.
    """

    def __init__(self, mdp: MDP, policy: Floats, discount: float) -> None:
        policy, states = policy * mdp.space.live, len(policy)
        self._chain, self._discount = mdp.transitions.chain(policy[None]), discount
        self._inverse, self._factors, self._lock = None, None, Lock()
        chain, small = self._chain, states <= costs.MAX_INVERSE_STATES
        if isinstance(chain, SparseChain):
            limit = costs.dense_lu_cost(states) / costs.SPARSE_SOLVE_SLOWDOWN
            if sparse_factor_cost(chain) < min(limit, costs.MAX_FACTOR_COST):
                self._factors = sparse_factors(chain, discount)
        if self._factors is None and (small or not isinstance(chain, SparseChain)):
            self._inverse = policy_resolvent(mdp, policy, discount)

    def apply(self, rewards: Floats) -> Floats:
        """G b [draw, state]: the values of each draw's `rewards` b [draw, state]."""
        chain = self._chain
        if self._inverse is not None:
            return rewards @ self._inverse.T
        if self._factors is None or not isinstance(chain, SparseChain):
            return self._iterated(rewards)
        extra = [] if chain.uniform is None else [self._discount * chain.uniform]
        with self._lock:
            solved = self._factors.solve(np.vstack([rewards, *extra]).T, trans="T").T
        return with_uniform_part(chain, solved[:-1], solved[-1:]) if extra else np.asarray(solved)

    def _iterated(self, rewards: Floats) -> Floats:
        values, rest = np.zeros(rewards.shape), rewards
        target = RESIDUAL * np.abs(rewards).max(axis=-1)
        for _ in range(MAX_RESTARTS):
            iteration = BiCGStab(self._chain, self._discount, rest, deflate=False)
            iteration.run(RESTART_ITERATIONS, target / 2)
            values += iteration.best
            rest = rewards + self._discount * self._chain.expect(values) - values
            rounding = 1e-14 * np.abs(values).max(axis=-1)
            if (np.abs(rest).max(axis=-1) <= target + rounding).all():
                return values
        raise ConvergenceError(
            f"a policy's linear equations were solved only to {np.abs(rest).max():.3g}, where "
            f"{target.max():.3g} was wanted; use a smaller discount"
        )


def policy_resolvent(mdp: MDP, policy: Floats, discount: float) -> Floats:
    """G [state, state] of the chain that `policy` [state, action] makes of `mdp`."""
    chain = mdp.transitions.chain(policy[None]).probabilities()[0]
    return resolvent_of_rows(discount * chain, np.arange(len(chain)))


def resolvent_of_rows(rows: Floats, states: Integers, uniform: Floats | None = None) -> Floats:
    """G [state, state], where βP is 0 but for the `rows` [row, next_state] of those `states`.

    `uniform` [state] is added to every entry of a state's row. It has rank one, so only the listed
    states need be inverted (Sherman and Morrison).
    """
    resolvent = np.eye(rows.shape[1])
    resolvent[states] += np.linalg.solve(np.eye(len(states)) - rows[:, states], rows)
    if uniform is not None and uniform.any():
        reach = resolvent @ uniform
        resolvent += np.outer(reach / (1 - reach.sum()), resolvent.sum(axis=0))
    return resolvent

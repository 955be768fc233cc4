"""The resolvent G = (I - βP)⁻¹ of a Markov chain, as a dense matrix.

G[s, t] is the expected discounted number of visits to t from s, and so the response of the value
of s to a reward in t.
"""

import numpy as np

from dmfp.arrays import Floats, Integers
from dmfp.models.mdp import MDP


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

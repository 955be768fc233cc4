"""The stability of a fixed point of Q = r + β P V(Q), such as DMFP's (section 5).

The Jacobian is β P[s, a, s'] π[s', a'], where π is the gradient of V. For DMFP that is the chance
that a' is best. As P and π are probabilities, the spectral radius is at most β, and is β if nothing
ends: the fixed point attracts every Q⁰, whatever the reward variance.
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator

from dmfp.arrays import Floats
from dmfp.errors import InputError
from dmfp.solvers.solver import Solver

MAX_STATES = 2000  # for a dense eigenvalue problem


def jacobian(solver: Solver) -> LinearOperator:
    """The derivative of one sweep at the solution, on Q [state, action] flattened."""
    policy, transitions = solver.policy, solver.mdp.transitions

    def apply(change: Floats) -> Floats:
        values = (policy * change.reshape(policy.shape)).sum(axis=-1)
        return solver.discount * transitions.expect(values[None]).ravel()

    return LinearOperator((policy.size, policy.size), apply, dtype=float)


def spectral_radius(solver: Solver) -> float:
    """The spectral radius of one sweep's Jacobian, which is that of the policy's chain β P π."""
    chain = solver.mdp.transitions.chain(solver.policy[None])
    states = len(solver.policy)
    row_sums = chain.expect(np.ones((1, states)))
    if np.ptp(row_sums) < 1e-9:  # the radius lies between the least and the largest
        return solver.discount * float(row_sums.mean())
    if states > MAX_STATES:
        raise InputError(
            f"where episodes end, the spectral radius is found for at most {MAX_STATES} states, "
            f"but there are {states}; it is at most the discount"
        )
    return solver.discount * float(np.abs(np.linalg.eigvals(chain.probabilities()[0])).max())

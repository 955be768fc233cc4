"""Sum each stay in a state in closed form, so that the solvers count moves and not steps.

A pair that stays with chance p is worth Q' = (r + β Σ P V over the other states) / (1 - βp) if it
is repeated until the state changes. The maximum of Q' has the same fixed point V as that of Q, and
Q = (1 - βp) Q' + βp V. In a log, the slowest parts of a drawn chain are mostly such stays.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dmfp.models.transitions import SparseTransitions
from dmfp.solvers.bellman import Bellman, Solution
from dmfp.solvers.reducers import Greedy

MAX_STAYING = 1 - 1e-6  # a chance nearer 1 is left in the model, since 1 - βp would lose digits


def can_skip_stays(bellman: Bellman) -> bool:
    """It needs the hard maximum. Where nothing ends, MacQueen's bounds gain more than it would."""
    rows = bellman.transitions
    if not isinstance(rows, SparseTransitions) or rows.pattern is None or bellman.conserving:
        return False
    staying = ~bellman.reducer.space.terminal[rows.pattern.self_loops[1]]
    return isinstance(bellman.reducer, Greedy) and bool(staying.any())


def skipping_stays(bellman: Bellman, fixed_point: Callable[[Bellman], Solution]) -> Solution:
    """The solution of `bellman`, from the `fixed_point` of the models that only move."""
    assert isinstance(bellman.transitions, SparseTransitions)
    moves, staying = bellman.transitions.without_self_loops(MAX_STAYING)
    staying *= bellman.discount
    leaving = 1 - staying
    if bellman.discount == 1:
        # Rows must still sum to 1 within rounding, or a cycle would seem to gain for ever.
        summed = moves.expect(np.ones(staying.shape[:-1]))
        goes_on = bellman.reducer.space.live & (True if moves.ending is None else ~moves.ending)
        np.copyto(leaving, summed, where=goes_on)
    moves = replace(moves, scale=moves.scale / leaving)
    solution = fixed_point(replace(bellman, transitions=moves, rewards=bellman.rewards / leaving))
    leaving *= solution.q
    staying *= solution.v[..., None]
    leaving += staying
    return replace(solution, q=leaving)

"""The plug-in estimate: the values of the mean MDP, with no variance (eq. 29)."""

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.solvers.bellman import iterate, stacked
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.theory.moments import ValueMoments


def plugin(belief: Belief, objective: Objective) -> ValueMoments:
    """The values of the belief's mean MDP, as moments with no variance."""
    solution = Solver.of(belief.mean_mdp, objective).solution
    return _certain(solution.q[0], solution.v[0])


def plugin_iterates(belief: Belief, objective: Objective, initial: Floats | float) -> ValueMoments:
    """The mean MDP's values at iterations 1 to the objective's horizon, from V⁰ = `initial`."""
    path = stacked(iterate(Solver.of(belief.mean_mdp, objective).bellman, objective.steps, initial))
    return _certain(path["q"][0], path["v"][0])


def _certain(q: Floats, v: Floats) -> ValueMoments:
    return ValueMoments(q, np.zeros(q.shape), v, np.zeros(v.shape))

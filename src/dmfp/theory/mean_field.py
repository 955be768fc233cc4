"""Dynamic mean field programming (eqs. 50 and 51): Bellman's equation with an expected maximum."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.solvers.bellman import iterate, stacked
from dmfp.solvers.objective import Objective
from dmfp.solvers.reducers import Reducer
from dmfp.solvers.solver import Solver
from dmfp.theory.clark import clark
from dmfp.theory.moments import ValueMoments


@dataclass(frozen=True, eq=False)
class ExpectedMax(Reducer):
    """V = E max (Q + sd * Z)."""

    sd: Floats

    cost: ClassVar[float] = 60.0

    def _reduce(self, q: Floats) -> Floats:
        return clark(self._masked(q), self.sd)[0]

    def _gradient(self, q: Floats) -> Floats:
        return clark(self._masked(q), self.sd)[2]

    def variance(self, q: Floats) -> Floats:
        return clark(self._masked(q), self.sd)[1]


def mean_field(belief: Belief, objective: Objective) -> ValueMoments:
    solver, q_var = _solver(belief, objective)
    return _moments(solver, objective, solver.solution.q[0], solver.solution.v[0], q_var)


def mean_field_iterates(
    belief: Belief, objective: Objective, initial: Floats | float
) -> ValueMoments:
    """Iterations 1 to the objective's horizon, from V⁰ = `initial`."""
    solver, q_var = _solver(belief, objective)
    path = stacked(iterate(solver.bellman, objective.steps, initial))
    return _moments(solver, objective, path["q"][0], path["v"][0], q_var)


def _solver(belief: Belief, objective: Objective) -> tuple[Solver, Floats]:
    q_var = belief.step_variance(np.zeros(len(belief.prior)), 0.0) * (objective.horizon != 0)
    solver = Solver.of(belief.mean_mdp, objective)
    if objective.policy is None:
        solver = replace(solver, reducer=ExpectedMax(belief.space, np.sqrt(q_var)))
    return solver, q_var


def _moments(
    solver: Solver, objective: Objective, q: Floats, v: Floats, q_var: Floats
) -> ValueMoments:
    if isinstance(solver.reducer, ExpectedMax):
        v_var = solver.reducer.variance(q)
    else:
        v_var = (solver.reducer.policy(q) ** 2 * q_var).sum(axis=-1)
    return ValueMoments(q, np.broadcast_to(q_var, q.shape), v, v_var)

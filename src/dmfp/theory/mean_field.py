"""Dynamic mean field programming (eqs. 50 and 51): Bellman's equation with an expected maximum.

    μ_sa = ρ̄_sa + β Σ P̄_sas' E max_a' (μ_s'a' + ρ_s'a' - ρ̄_s'a'),        Var Q_sa = σ²_sa

At a temperature the maximum is the soft one. Under a fixed policy the mean is the plug-in's.
"""

from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import ConvergenceError, InputError, NeverEndsError
from dmfp.models.belief import Belief
from dmfp.models.laws import RewardLaw
from dmfp.solvers.bellman import EPSILON, Solution, geometric_sum, iterate, stacked
from dmfp.solvers.costs import EXPECTED_MAXIMUM_ENTRY
from dmfp.solvers.objective import Objective
from dmfp.solvers.reducers import Reducer
from dmfp.solvers.solver import Solver
from dmfp.theory.maxima import GAUSSIAN, Maximum, maximum, require_defined
from dmfp.theory.maxima.extremes import gumbel_constants
from dmfp.theory.maxima.own import OwnMaximum
from dmfp.theory.moments import ValueMoments


@dataclass(frozen=True, eq=False)
class ExpectedMax(Reducer):
    """The reducer of DMFP: V = E max (Q + sd * Z), by any method of `maximum`."""

    sd: Floats
    method: str | OwnMaximum = "exact"
    law: RewardLaw = GAUSSIAN
    temperature: float = 0.0
    _latest: list[tuple[Floats, Maximum]] = field(default_factory=list, init=False, repr=False)

    cost: ClassVar[float] = EXPECTED_MAXIMUM_ENTRY

    def _maximum(self, q: Floats) -> Maximum:
        """One quadrature serves V, its gradient and its variance, and any Q + constant(state)."""
        if not np.isfinite(q).all():
            raise InputError("the values overflow; state the rewards in a larger unit")
        for known, best in self._latest:
            if known.shape == q.shape:
                change = (q - known) * self.space.live
                shift = (best.chances * change).sum(axis=-1)
                uneven = np.abs((change - shift[..., None]) * self.space.live).max(axis=-1)
                if (uneven <= 8 * EPSILON * np.abs(q * self.space.live).max(axis=-1)).all():
                    return best._replace(mean=best.mean + shift)
        best = maximum(
            self._masked(q), self.sd, self.method, law=self.law, temperature=self.temperature
        )
        self._latest[:] = [(q.copy(order="K"), best)]
        return best

    def _reduce(self, q: Floats) -> Floats:
        return self._maximum(q).mean.copy()

    def _gradient(self, q: Floats) -> Floats:
        return self._maximum(q).chances.copy()

    def variance(self, q: Floats) -> Floats:
        """Var V, which is 0 in terminal states."""
        return np.where(self.space.terminal, 0.0, self._maximum(q).variance)


def mean_field(
    belief: Belief, objective: Objective, maximum: str | OwnMaximum = "exact"
) -> ValueMoments:
    """The posterior means and variances of Q and V, by dynamic mean field programming.

    `maximum` is the method for the expected maximum: a name, or a function of means and sds.
    """
    solver, q_var = mean_field_solver(belief, objective, maximum), _q_variance(belief, objective)
    solution = _solution(solver)
    v_var = _v_variance(solver.reducer, solution.q, q_var)
    return ValueMoments(solution.q[0], q_var, solution.v[0], v_var[0])


def mean_field_iterates(
    belief: Belief,
    objective: Objective,
    initial: Floats | float,
    maximum: str | OwnMaximum = "exact",
) -> ValueMoments:
    """DMFP's moments at iterations 1 to the objective's horizon, from V⁰ = `initial`."""
    solver, q_var = mean_field_solver(belief, objective, maximum), _q_variance(belief, objective)
    solutions, v_var = [], []
    for solution in iterate(solver.bellman, objective.steps, initial):
        solutions.append(solution)
        v_var.append(_v_variance(solver.reducer, solution.q, q_var)[0])
    path = stacked(solutions)
    q, v = path["q"][0], path["v"][0]
    return ValueMoments(q, np.broadcast_to(q_var, q.shape), v, np.stack(v_var))


def mean_field_solver(
    belief: Belief, objective: Objective, maximum: str | OwnMaximum = "exact"
) -> Solver:
    """The solver of the mean MDP, with the expected maximum in place of the maximum."""
    law, temperature = belief.reward_law, objective.temperature
    require_defined(maximum, law, temperature)
    solver, sd = Solver.of(belief.mean_mdp, objective), np.sqrt(_q_variance(belief, objective))
    if objective.policy is not None or not sd.any():
        return solver
    # Starting from the plug-in saves quadratures.
    guess = solver.solution.v[0] if objective.horizon is None else 0.0
    reducer = ExpectedMax(belief.space, sd, maximum, law, temperature)
    return replace(solver, reducer=reducer, guess=guess)


def gumbel_mean(
    reward_mean: float, reward_sd: float, actions: int, discount: float, iteration: int | None
) -> float:
    """DMFP's mean of Q in the Gumbel approximation.

    Eq. 52 summed from Q⁰ = 0: μᵏ = μ_ρ + (β + … + βᵏ⁻¹)(μ_ρ + σ_ρ (b + γa)).

    It is for identical Gaussian rewards and 2 or more actions. No `iteration` means the limit.
    """
    gain = float(gumbel_constants(actions)[1])
    later = (
        discount / (1 - discount) if iteration is None else geometric_sum(discount, iteration - 1)
    )
    return reward_mean + later * (reward_mean + reward_sd * gain)


def _solution(solver: Solver) -> Solution:
    try:
        return solver.solution
    except (InputError, ConvergenceError) as error:
        episodic = solver.discount == 1 and solver.horizon is None
        if not (
            episodic and isinstance(solver.reducer, ExpectedMax) and solver.graph.looping.any()
        ):
            raise
        solver.graph.require_ending(solver.mdp.space.live, "every policy")
        raise NeverEndsError(
            "with a discount of 1, DMFP finds no finite optimum: it gains from the uncertainty at "
            "every visit, and a policy can cycle for ever; use a discount below 1, a horizon, "
            "a given policy, or sampling"
        ) from error


def _q_variance(belief: Belief, objective: Objective) -> Floats:
    """σ², which includes the uncertain mix of outcomes that pay differently."""
    return belief.step_variance(np.zeros(len(belief.prior)), 0.0) * (objective.horizon != 0)


def _v_variance(reducer: Reducer, q: Floats, q_var: Floats) -> Floats:
    if isinstance(reducer, ExpectedMax):
        return reducer.variance(q)
    return np.asarray((reducer.policy(q) ** 2 * q_var).sum(axis=-1))

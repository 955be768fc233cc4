"""How the draws of a log's belief are valued."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import ConvergenceError, NeverEndsError
from dmfp.logs.belief import LogBelief
from dmfp.logs.noise import LogNoise
from dmfp.models.belief import Belief
from dmfp.sampling.draws import MDPBatch
from dmfp.sampling.values import Valuation, calibrated, valuation_of
from dmfp.solvers.bellman import Bellman, Solution
from dmfp.solvers.ending import confined_solver, finite_solver
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver


class LogValuation(Valuation):
    """Widens the intervals, and keeps them within what the rewards allow."""

    def __init__(self, belief: LogBelief, objective: Objective, alone: bool = False) -> None:
        plugin = finite_solver(belief.mean_mdp, objective)
        self.noise = LogNoise(belief, objective, plugin)
        self.range = self.noise.range
        super().__init__(self.noise.belief, objective, alone, plugin)

    def rewards(self, models: MDPBatch) -> Floats:
        return self.noise.rewards(models)

    def solve(self, models: MDPBatch, rng: np.random.Generator) -> Solution:
        return self.noise.on_values(super().solve(models, rng), models, self.tolerance)

    def solved(self, bellman: Bellman) -> Solution:
        """If a drawn cycle pays for ever, its whole block keeps to policies that end."""
        try:
            return super().solved(bellman)
        except (NeverEndsError, ConvergenceError):
            if not self.noise.may_loop:
                raise
        confined = replace(bellman, reducer=self._confined.reducer)
        return self._confined.solve_nearby(confined, self.tolerance)

    def added_at_start(self, start: Floats) -> Callable[[MDPBatch], Floats | float]:
        return self.noise.on_start(start)

    def possible(self, values: Floats) -> Floats:
        return np.clip(values, *self.range)

    @cached_property
    def _confined(self) -> Solver:
        return confined_solver(self.plugin.graph, self.objective)


valuation_of.register(LogBelief, LogValuation)


@calibrated.register
def _widened(belief: LogBelief, objective: Objective) -> Belief:
    return LogValuation(belief, objective).belief

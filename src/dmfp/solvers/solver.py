"""One entry to the solvers: a model's values, and those of models drawn around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.mdp import MDP
from dmfp.models.transitions import SparseTransitions
from dmfp.solvers.accuracy import Accuracy
from dmfp.solvers.bellman import Bellman, Solution, iterate
from dmfp.solvers.costs import ACYCLIC_SWEEPS
from dmfp.solvers.discounted import discounted_fixed_point
from dmfp.solvers.episodic import episodic_fixed_point
from dmfp.solvers.graph import Graph
from dmfp.solvers.objective import Objective
from dmfp.solvers.reducers import Fixed, Reducer


@dataclass(frozen=True, eq=False)
class Solver:
    mdp: MDP
    reducer: Reducer
    discount: float
    horizon: int | None = None
    tolerance: float | None = None  # absolute and strict; None for near the limit of rounding
    guess: Floats | float = 0.0  # V [state] to start from

    @classmethod
    def of(cls, mdp: MDP, objective: Objective, tolerance: float | None = None) -> "Solver":
        reducer = objective.reducer(mdp.space)
        return cls(mdp, reducer, objective.discount, objective.horizon, tolerance)

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.mdp)

    @cached_property
    def solution(self) -> Solution:
        """The values of the model itself, as a batch of one."""
        start = None
        if self._episodic and isinstance(self.reducer, Fixed):
            self.graph.require_ending(self.reducer.probabilities, "the policy")
        elif self._episodic:
            self.graph.require_ending(self.mdp.space.live, "every policy")
            start = self.graph.escape(self.mdp.space.live)
        accuracy = Accuracy(self.tolerance or 0.0, strict=self.tolerance is not None)
        return self._run(self.bellman, self.guess, start, accuracy)

    @cached_property
    def policy(self) -> Floats:
        """The policy [state, action] of `solution`; 0 in terminal states. With β = 1, it ends."""
        policy = self.solution.policy
        return self.reducer.policy(self.solution.q[0]) if policy is None else np.array(policy[0])

    def solve_nearby(self, bellman: Bellman, tolerance: float) -> Solution:
        """Solve models whose possible transitions are this model's, starting from its solution."""
        start = self.policy if self._episodic else None
        guess = self.solution.v
        if (
            self.discount < 1 and self.horizon is None
        ):  # a first sweep with this model's rows is free
            guess = bellman.reducer.values(bellman.rewards + self._future)
        return self._run(bellman, guess, start, Accuracy(tolerance))

    @cached_property
    def _future(self) -> Floats:
        return self.solution.q - self.bellman.rewards

    @cached_property
    def bellman(self) -> Bellman:
        return Bellman.of(self.mdp, self.discount, self.reducer)

    @property
    def _episodic(self) -> bool:
        return self.discount == 1 and self.horizon is None

    @cached_property
    def _acyclic(self) -> bool:
        transitions = self.mdp.transitions
        listed = isinstance(transitions, SparseTransitions) and transitions.uniform is None
        return listed and not self.bellman.conserving and self.graph.acyclic

    def _run(
        self, bellman: Bellman, guess: Floats | float, start: Floats | None, accuracy: Accuracy
    ) -> Solution:
        once = bellman.transitions is self.mdp.transitions
        if self.horizon == 0:
            return Solution(np.zeros(bellman.rewards.shape), np.zeros(bellman.rewards.shape[:2]), 0)
        if self.horizon is not None:
            steps = range(self.horizon, self.horizon + 1)
            return next(iterate(bellman, steps, tolerance=accuracy.tolerance))
        if self.discount < 1:
            # For a model solved only once, the check for cycles would cost more than it saves.
            min_sweeps = ACYCLIC_SWEEPS if not once and self._acyclic else 2
            return discounted_fixed_point(bellman, guess, accuracy, min_sweeps)
        if self._acyclic:
            last, solution = iterate(bellman, range(ACYCLIC_SWEEPS, ACYCLIC_SWEEPS + 2), guess)
            if np.array_equal(last.v, solution.v):
                return solution
        if start is None or isinstance(bellman.reducer, Fixed):
            start = bellman.reducer.policy(bellman.rewards)
        return episodic_fixed_point(bellman, self.graph, start, guess, accuracy)

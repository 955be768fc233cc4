"""One entry to the solvers: a model's values, and those of models drawn around it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats, keep_freed_memory
from dmfp.models.mdp import MDP
from dmfp.models.transitions import SparseTransitions
from dmfp.solvers.accuracy import Accuracy
from dmfp.solvers.bellman import Bellman, Solution, iterate
from dmfp.solvers.costs import ACYCLIC_SWEEPS, DRAW_ACCURACY, newton_is_faster
from dmfp.solvers.discounted import discounted_fixed_point
from dmfp.solvers.episodic import episodic_fixed_point
from dmfp.solvers.graph import Graph
from dmfp.solvers.objective import Objective
from dmfp.solvers.reducers import Fixed, Greedy, Reducer
from dmfp.solvers.schedule import GivenSchedule, OptimalSchedule, Schedule, Scheduled
from dmfp.solvers.stays import can_skip_stays, skipping_stays


@dataclass(frozen=True, eq=False)
class Solver:
    """The values and policy of one MDP, each computed when first asked for."""

    mdp: MDP
    reducer: Reducer
    discount: float
    horizon: int | None = None
    tolerance: float | None = None  # absolute and strict; None for near the limit of rounding
    guess: Floats | float = 0.0  # V [state] to start from
    terminal_value: Floats | None = None  # V [state] at the horizon

    @classmethod
    def of(cls, mdp: MDP, objective: Objective, tolerance: float | None = None) -> "Solver":
        """The solver of `mdp` for that objective; a `tolerance` must be met, or it raises."""
        reducer = objective.reducer(mdp.space)
        discount, horizon, final = objective.discount, objective.horizon, objective.terminal_value
        return cls(mdp, reducer, discount, horizon, tolerance, terminal_value=final)

    @cached_property
    def graph(self) -> Graph:
        """The graph of the model's possible transitions."""
        return Graph(self.mdp)

    @cached_property
    def solution(self) -> Solution:
        """The values of the model itself, as a batch of one."""
        keep_freed_memory()
        if self._optimal_schedule is not None:
            return self._optimal_schedule.solution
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
        """The policy [state, action] of `solution`; 0 in terminal states.

        With β = 1 it ends. With a horizon it is the rule of the first step only: see `schedule`.
        """
        policy = self.solution.policy
        return self.reducer.policy(self.solution.q[0]) if policy is None else np.array(policy[0])

    @cached_property
    def schedule(self) -> Schedule:
        """The rule of every step up to the horizon, which together earn `solution`."""
        if isinstance(self.reducer, Scheduled):
            return self.reducer.schedule
        return self._optimal_schedule or GivenSchedule(self.policy[None], self.horizon or 0)

    @cached_property
    def _optimal_schedule(self) -> OptimalSchedule | None:
        if not self.horizon or isinstance(self.reducer, Fixed):
            return None
        return OptimalSchedule(self.bellman, self.horizon, self._final, self.tolerance or 0.0)

    @property
    def _final(self) -> Floats | float:
        return 0.0 if self.terminal_value is None else self.terminal_value

    def solve_nearby(self, bellman: Bellman, tolerance: float) -> Solution:
        """Solve models whose possible transitions are this model's, starting from its solution."""
        guess, accuracy = self.solution.v, Accuracy(tolerance)
        start = self.policy if self._episodic or self._starts_below(bellman) else None
        if self.horizon is None and can_skip_stays(bellman):
            return skipping_stays(bellman, lambda moving: self._run(moving, guess, start, accuracy))
        if start is None and self.horizon is None:
            # A first sweep with this model's rows is free.
            guess = bellman.reducer.values(bellman.rewards + self._future)
        return self._run(bellman, guess, start, accuracy)

    def _starts_below(self, bellman: Bellman) -> bool:
        """Whether a discounted optimum is best found by policy iteration from this model's."""
        if self.horizon is not None or bellman.conserving or not self.discount:
            return False
        rows, reducer = bellman.transitions, bellman.reducer
        if not (isinstance(reducer, Greedy) and isinstance(rows, SparseTransitions)):
            return False
        sweeps = np.log(DRAW_ACCURACY) / np.log(self.discount)
        return newton_is_faster(rows, reducer.cost, sweeps, fixed_policy=False)

    @cached_property
    def _future(self) -> Floats:
        return self.solution.q - self.bellman.rewards

    @cached_property
    def bellman(self) -> Bellman:
        """The model's Bellman operator, as a batch of one."""
        bellman = Bellman.of(self.mdp, self.discount, self.reducer).for_sweeps(self.horizon or 0)
        if self.terminal_value is None:
            return bellman
        return replace(bellman, resting=np.flatnonzero(self.mdp.resting))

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
        if self.horizon == 0:
            q = np.zeros(bellman.rewards.shape) + np.asarray(self._final)[..., None]
            return Solution(q, q[..., 0].copy(), 0)
        if self.horizon is not None:
            steps = range(self.horizon, self.horizon + 1)
            bellman = replace(bellman, resting=self.bellman.resting)
            return next(iterate(bellman, steps, self._final, accuracy.tolerance))
        if self.discount < 1:
            return discounted_fixed_point(bellman, guess, accuracy, start)
        if self._acyclic:
            last, solution = iterate(bellman, range(ACYCLIC_SWEEPS, ACYCLIC_SWEEPS + 2), guess)
            if np.array_equal(last.v, solution.v):
                return solution
        if start is None or isinstance(bellman.reducer, Fixed):
            start = bellman.reducer.policy(bellman.rewards)
        return episodic_fixed_point(bellman, self.graph, start, guess, accuracy)

"""Values and occupancies of policies in a log's plug-in model, with or without a horizon."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.mdp import MDP
from dmfp.models.transitions import Chain, DenseTransitions, Transitions, reciprocal
from dmfp.solvers.linear import ChainSolver

MAX_DENSE_ENTRIES = 100_000  # up to which building a sparse chain costs more than a dense product
RESIDUAL = 1e-9  # of a linear solve, as a share of its right-hand side
MAX_EXACT_HORIZON = 500  # a longer one is taken as a chance of 1 / horizon to stop at each step


@dataclass(frozen=True, eq=False)
class Evaluator:
    """Policy evaluation with no end in sight."""

    mdp: MDP
    discount: float
    logged: Floats  # [state, action]
    start: Floats  # [state]

    @staticmethod
    def of(
        mdp: MDP, discount: float, horizon: int | None, logged: Floats, start: Floats
    ) -> "Evaluator":
        if horizon is None:
            return Evaluator(mdp, discount, logged, start)
        if horizon > MAX_EXACT_HORIZON:
            return Evaluator(mdp, discount * (1 - 1 / horizon), logged, start)
        return HorizonEvaluator(mdp, discount, logged, start, horizon)

    @cached_property
    def transitions(self) -> Transitions:
        states, actions = self.logged.shape
        if states * actions * states > MAX_DENSE_ENTRIES:
            return self.mdp.transitions
        return DenseTransitions(self.mdp.transitions.probabilities(), np.ones((1, states, actions)))

    @cached_property
    def logged_occupancy(self) -> Floats:
        return self.occupancy(self.logged)

    @cached_property
    def _linear(self) -> ChainSolver:
        return ChainSolver(self.discount)

    def values(self, policy: Floats, bonus: Floats) -> tuple[Floats, Floats]:
        """Q [state, action] and the V [state] in it, if each visit to a state adds its `bonus`."""
        rewards = (policy * self.mdp.rewards).sum(axis=-1) + bonus
        values = self._solve(self.transitions.chain(policy[None]), rewards)
        return self._backup(values), values

    def occupancy(self, policy: Floats) -> Floats:
        """The discounted time spent in each state."""
        return np.maximum(self._solve(self._forward(policy), self.start), 0)

    def _forward(self, policy: Floats) -> Chain:
        return self.transitions.chain(policy[None]).transposed()

    def _backup(self, values: Floats) -> Floats:
        return self.mdp.rewards + self.discount * self.transitions.expect(values[None])[0]

    def _solve(self, chain: Chain, rhs: Floats) -> Floats:
        return self._linear.solve(chain, rhs[None], RESIDUAL * np.abs(rhs).max())[0]


@dataclass(frozen=True, eq=False)
class HorizonEvaluator(Evaluator):
    """Q depends on the step, and advice must not. So each state's Q is averaged over the steps.

    The weights are the logged policy's chances to be there at each step. With them, as without a
    horizon, a policy's gain is exactly Σ logged occupancy · (policy - logged) · Q.
    """

    horizon: int

    def values(self, policy: Floats, bonus: Floats) -> tuple[Floats, Floats]:
        rewards = (policy * self.mdp.rewards).sum(axis=-1) + bonus
        q, values, mean_values = np.zeros(policy.shape), np.zeros(len(bonus)), np.zeros(len(bonus))
        for weights in self._step_weights[::-1]:
            backup = self._backup(values)
            q += weights[:, None] * backup
            mean_values += weights.mean() * values
            values = rewards + (policy * (backup - self.mdp.rewards)).sum(axis=-1)
        return q, mean_values

    def occupancy(self, policy: Floats) -> Floats:
        return np.asarray(self._path(policy).sum(axis=0))

    def _path(self, policy: Floats) -> Floats:
        forward, path = self._forward(policy), np.zeros((self.horizon, len(self.start)))
        path[:1] = self.start
        for step in range(1, self.horizon):
            path[step] = self.discount * forward.expect(path[step - 1][None])[0]
        return path

    @cached_property
    def _step_weights(self) -> Floats:
        """[step, state], summing to 1 over the steps."""
        path = self._path(self.logged)
        path[:, ~path.any(axis=0)] = self.discount ** np.arange(self.horizon)[:, None]
        return path * reciprocal(path.sum(axis=0))

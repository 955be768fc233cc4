"""Solving a slightly different model in every episode, and acting on the answer."""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.mdp import MDP
from dmfp.models.space import Space
from dmfp.models.transitions import DenseTransitions, Transitions
from dmfp.solvers.reducers import Greedy, Reducer
from dmfp.solvers.solver import Solver

# Up to here, setting up a sparse solve costs more than a dense one does.
DENSE_STATES = 200
TIE = 1e-9  # of the largest score; above the solver's error


class Planner:
    """Starts each solve from the values of the last."""

    def __init__(self, discount: float) -> None:
        self._discount = discount
        self._values: Floats | float = 0.0

    def q(self, mdp: MDP, reducer: Reducer) -> Floats:
        solution = Solver(for_solving(mdp), reducer, self._discount, guess=self._values).solution
        self._values = solution.v[0]
        return np.asarray(solution.q[0])


def dense(transitions: Transitions, dtype: type = float) -> DenseTransitions:
    """The same models, with their probabilities as the weights."""
    weights: Floats = transitions.probabilities().astype(dtype, copy=False)
    return DenseTransitions(weights, np.ones(weights.shape[:-1]))


def for_solving(mdp: MDP) -> MDP:
    small = len(mdp.rewards) <= DENSE_STATES
    return replace(mdp, transitions=dense(mdp.transitions)) if small else mdp


def best_actions(space: Space, scores: Floats) -> Floats:
    """The policy [state, action] that gives equal chances to the actions of highest score."""
    best = Greedy(space).near_best(scores, TIE * np.abs(scores[space.available]).max())
    return np.asarray(best / best.sum(axis=-1, keepdims=True))

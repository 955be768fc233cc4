"""The optimum at β = 1 over policies that end, where a cycle may pay for ever.

A few rows of a log can form such a cycle by chance. The best policy that still ends is then a
longest path, which is NP-hard, so this finds one that no greedy step can improve.
"""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Booleans, Floats
from dmfp.errors import ConvergenceError, NeverEndsError
from dmfp.models.mdp import MDP
from dmfp.solvers.graph import Graph
from dmfp.solvers.objective import Objective
from dmfp.solvers.reducers import Greedy
from dmfp.solvers.solver import Solver

MIN_GAIN = 1e-8  # as a share of the values


def is_undiscounted_control(objective: Objective) -> bool:
    """True when optimising at discount 1 with no horizon, where a policy may never terminate."""
    return objective.policy is None and objective.discount == 1 and objective.horizon is None


def finite_solver(mdp: MDP, objective: Objective) -> Solver:
    """The plain solver where its values are finite, and otherwise a confined one."""
    solver = Solver.of(mdp, objective)
    try:
        _ = solver.solution
    except (NeverEndsError, ConvergenceError):  # a soft optimum can diverge slowly
        if not is_undiscounted_control(objective):
            raise
        return confined_solver(solver.graph, objective)
    return solver


def confined_solver(graph: Graph, objective: Objective) -> Solver:
    """Keep only those looping pairs that a good ending policy takes. Then every policy ends."""
    graph.require_ending(graph.mdp.space.live, "every policy")
    allowed = (graph.mdp.space.available & ~graph.looping) | (_ending_policy(graph) > 0)
    return Solver.of(_with_pairs(graph.mdp, allowed), objective)


def _ending_policy(graph: Graph) -> Floats:
    """Policy iteration, which bars each change that would close a cycle."""
    mdp = graph.mdp
    allowed = mdp.space.live
    policy = graph.escape(allowed)
    while True:
        solution = Solver.of(mdp, Objective(1.0, policy=policy)).solution
        q, v = solution.q[0], solution.v[0]
        while True:
            better = Greedy(replace(mdp.space, available=allowed)).policy(q)
            gains = (better * q).sum(axis=-1) - v > MIN_GAIN * np.abs(v).max() + solution.error
            candidate = np.where(gains[:, None], better, policy)
            closing = Graph(_with_pairs(mdp, candidate > 0)).looping & (policy == 0)
            if not closing.any():
                break
            allowed = allowed & ~closing
        if not gains.any():
            return policy
        policy = candidate


def _with_pairs(mdp: MDP, available: Booleans) -> MDP:
    return replace(mdp, space=replace(mdp.space, available=available))

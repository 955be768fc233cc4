"""The fixed point for β = 1: policy iteration over the policies that end.

The error bound is the Bellman residual times the longest expected episode of the final policy.
"""

import numpy as np

from dmfp.arrays import Booleans, Floats, as_action_major, by_policy
from dmfp.errors import NeverEndsError
from dmfp.models.transitions import Chain
from dmfp.solvers.accuracy import Accuracy
from dmfp.solvers.bellman import EPSILON, Bellman, Solution
from dmfp.solvers.graph import Graph
from dmfp.solvers.linear import ChainSolver
from dmfp.solvers.reducers import Fixed, Greedy

MAX_EPISODE_STEPS = 1e11  # steps; beyond it, rounding leaves few digits
# Gains up to these shares of the values may be rounding, and must not lure a policy into a cycle.
DOUBTFUL_GAINS = (3e-13, 1e-10, 1e-8)
# Each step costs this share of the values, or rounding would pay a policy for putting off the end.
TOLL = 16 * EPSILON


def episodic_fixed_point(
    bellman: Bellman, graph: Graph, policy: Floats, guess: Floats | float, accuracy: Accuracy
) -> Solution:
    """Solve V = reduce(r + PV) by policy iteration from `policy`, which must end."""
    bellman = bellman.in_double_precision()
    draws, states, _ = bellman.rewards.shape
    fixed = isinstance(bellman.reducer, Fixed)
    may_cycle = not fixed and graph.looping.any()
    linear = ChainSolver(1.0)
    values = np.zeros((draws, states)) + guess
    q = bellman.backup(values)
    policy = np.broadcast_to(as_action_major(policy), q.shape)
    updated = bellman.reducer.values(q) if fixed else by_policy(q, policy)
    chain = bellman.transitions.chain(policy)
    reach = _longest_episode(chain, linear, values.shape)
    change, chain_is_new, repeated = updated - values, False, False
    while True:
        scale = float(np.abs(updated).max())
        target = 0.0 if may_cycle else accuracy.target(scale, reach)
        residual = max(target / reach / 4, 4 * EPSILON * scale)
        toll = may_cycle * TOLL * scale * ~bellman.reducer.space.terminal
        values = values + linear.solve(chain, change - toll, residual)
        # A policy that earns nothing is worth exactly 0, which no relative accuracy would reach.
        values[_earns_nothing(bellman, policy)] = 0
        q = bellman.backup(values)
        updated = bellman.reducer.values(q)
        scale = float(np.abs(updated).max())
        change = updated - values
        gap = float(np.abs(change).max()) + bellman.rounding(updated)
        if chain_is_new and gap * reach <= max(accuracy.target(scale, reach), 1e-9 * scale * reach):
            reach = _longest_episode(chain, linear, values.shape)
        error = gap * reach
        if error <= accuracy.target(scale, reach) or accuracy.exhausted(
            error, scale, reach, states, repeated
        ):
            return Solution(q, updated, error, policy)
        if not fixed:
            better = bellman.reducer.policy(q)
            if may_cycle:
                better = _still_ending(graph, policy, better, change / (scale or 1.0))
                if isinstance(bellman.reducer, Greedy):  # leave out the gains that were declined
                    change = by_policy(q, better) - values
            policy, chain_is_new, repeated = better, True, np.array_equal(better, policy)
            chain = bellman.transitions.chain(policy)
            if may_cycle and not isinstance(bellman.reducer, Greedy):
                # A smooth policy can always end; only its long episodes show an endless gain.
                reach = _longest_episode(chain, linear, values.shape)


def _earns_nothing(bellman: Bellman, policy: Floats) -> Booleans:
    """The draws [draw] in which the policy's expected reward is 0 in every state."""
    if isinstance(bellman.reducer, Greedy):
        return ~by_policy(bellman.rewards, policy).any(axis=-1)
    if isinstance(bellman.reducer, Fixed):
        return ~bellman.reducer.values(bellman.rewards).any(axis=-1)
    return np.zeros(len(policy), bool)  # a smooth maximum earns from the spread of Q


def _longest_episode(chain: Chain, linear: ChainSolver, shape: tuple[int, ...]) -> float:
    """An upper bound on the expected number of steps, from any state."""
    steps = linear.solve(chain, np.ones(shape), 0.1)
    least_fall = float((steps - chain.expect(steps)).min())
    if not (least_fall > 0 and 0 < steps.min() <= steps.max() < MAX_EPISODE_STEPS):
        raise NeverEndsError(
            "episodes last too long to sum with a discount of 1, and the values may be infinite; "
            "use a discount below 1, or a horizon"
        )
    return float(steps.max()) / least_fall


def _still_ending(graph: Graph, policy: Floats, better: Floats, gain: Floats) -> Floats:
    """Take the `better` actions that gain. If that never ends, a cycle pays for ever."""
    # Slight gains wait their turn: they often come from policies that go on for 1e15 steps.
    worthwhile = gain >= 1e-3 * gain.max(axis=-1, keepdims=True)
    for doubtful in DOUBTFUL_GAINS:
        candidate = np.where((worthwhile & (gain > doubtful))[..., None], better, policy)
        trapped = graph.trapped(candidate).any(axis=0)
        if not trapped.any():
            return candidate
    raise NeverEndsError(
        f"a policy that never ends gains for ever from {graph.mdp.space.name_states(trapped)}, so "
        "with a discount of 1 the optimum is infinite; use a discount below 1, or a horizon"
    )

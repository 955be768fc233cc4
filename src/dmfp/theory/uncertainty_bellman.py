"""Uncertainty Bellman equations, the closure's rivals: U = ℓ + β² P̄ π U for a given policy.

They differ in the local term ℓ, and all assume an MDP without cycles. Asked for optimal values,
they evaluate the greedy policy of the plug-in model. Their mean is the plug-in's.
"""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.models.mdp import MDP
from dmfp.models.transitions import Transitions
from dmfp.solvers.bellman import Solution
from dmfp.solvers.objective import Objective
from dmfp.solvers.reducers import Fixed
from dmfp.solvers.solver import Solver
from dmfp.theory.moments import ValueMoments


def ube(belief: Belief, objective: Objective) -> ValueMoments:
    """The uncertainty Bellman equation of O'Donoghue et al. (2018), a bound on the variance."""
    plugin = Solver.of(belief.mean_mdp, objective)
    return propagated(plugin, ube_local(belief, plugin.policy, objective.discount))


def pombu(belief: Belief, objective: Objective) -> ValueMoments:
    """The moments of Zhou et al. (2020), with the local term ℓ = σ² + Var_P̄(r + βV̄) / (α₀ + 1)."""
    plugin = Solver.of(belief.mean_mdp, objective)
    return propagated(plugin, belief.step_variance(plugin.solution.v[0], objective.discount))


def ube_local(belief: Belief, policy: Floats, discount: float) -> Floats:
    """The local term [state, action] of O'Donoghue et al.'s uncertainty Bellman equation.

    ℓ = σ² + Q_max² Σ Var(P) / P̄, where the sum is (outcomes - 1) / (α₀ + 1).

    Q_max is the largest reward times 1 / (1 - β), or with β = 1 the longest expected episode.
    """
    counts, mdp = belief.counts, belief.mean_mdp
    anywhere = belief.prior > 0
    listed = counts.total((counts.ends | ~counts.of_pair(anywhere)).astype(float))
    outcomes = listed + anywhere * len(anywhere)
    rewards = np.append(counts.of_pair(belief.reward_mean) + counts.reward, mdp.rewards)
    if discount < 1:
        reach = 1 / (1 - discount)
    else:
        reach = uncertainty(mdp, belief.space.live.astype(float), policy, 1.0).q.max()
    q_max = np.abs(rewards).max() * reach
    return np.asarray(belief.reward_sd**2 + q_max**2 * (outcomes - 1) / (belief.concentration + 1))


def deviation_spread(transitions: Transitions, deviation: Floats, policy: Floats) -> Floats:
    """Var of Qᵖ - Q̄ over (s', a') ~ p·π, in each drawn model p: [draw, state, action].

    The exact UBE (Luis et al. 2023) takes β² times its mean from POMBU's local term.
    """
    first, second = ((policy * deviation**power).sum(axis=-1) for power in (1, 2))
    return transitions.expect(second) - transitions.expect(first) ** 2


def uncertainty(mdp: MDP, local: Floats, policy: Floats, discount: float) -> Solution:
    """Solve U = ℓ + β² P̄ π U: `q` is U, and `v` its average over the policy."""
    model = replace(mdp, rewards=np.where(mdp.space.live, local, 0.0))
    return Solver(model, Fixed(mdp.space, policy), discount**2).solution


def propagated(plugin: Solver, local: Floats) -> ValueMoments:
    """The plug-in policy's values, with the variances that a `local` term propagates to."""
    mean = plugin.solution
    spread = uncertainty(plugin.mdp, local, plugin.policy, plugin.discount)
    # Where nothing is uncertain, the solver's rounding can fall below 0.
    q_var, v_var = np.maximum(spread.q[0], 0), np.maximum(spread.v[0], 0)
    return ValueMoments(mean.q[0], q_var, mean.v[0], v_var)

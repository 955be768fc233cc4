"""The two expansions of section 3: in weak noise, and in weak coupling β.

Both form P̄ [state, action, next_state] in full, and both are for the fixed point.
"""

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy.special import entr

from dmfp.arrays import Floats
from dmfp.errors import InputError
from dmfp.models.belief import Belief
from dmfp.solvers.objective import Objective
from dmfp.solvers.resolvent import policy_resolvent
from dmfp.solvers.solver import Solver
from dmfp.theory.dirichlet_mean import dirichlet_mean
from dmfp.theory.moments import ValueMoments

MAX_TRANSITIONS = 1 << 25


def weak_noise(belief: Belief, objective: Objective) -> ValueMoments:
    """The limit of much data: the plug-in (eq. 29), and the Gaussian fluctuations around it.

    To first order δQ = ξ + β P̄ G (π·ξ), where G = (I - β P̄π)⁻¹ and each pair's ξ = δρ + δP·y is
    independent. At temperature 0, the best actions must not be tied.
    """
    transitions, discount = _mean_transitions(belief, objective), objective.discount
    solver = Solver.of(belief.mean_mdp, objective)
    q, v, policy = solver.solution.q[0], solver.solution.v[0], solver.policy
    local = belief.step_variance(v, discount)
    noise = (policy**2 * local).sum(axis=-1)
    resolvent = policy_resolvent(belief.mean_mdp, policy, discount)
    onward = discount * transitions @ resolvent
    q_var = local * (1 + 2 * policy * np.einsum("sas->sa", onward)) + onward**2 @ noise
    return ValueMoments(q, q_var, v, resolvent**2 @ noise)


def weak_coupling(belief: Belief, objective: Objective) -> ValueMoments:
    """A given policy's moments to second order in β. The error is O(β³), for any belief."""
    series = weak_coupling_series(belief, objective)
    return ValueMoments(*(np.asarray(polyval(objective.discount, terms)) for terms in series))


def weak_coupling_series(belief: Belief, objective: Objective) -> ValueMoments:
    """A given policy's posterior moments, as a series in the discount β.

    The coefficients of 1, β and β², on a leading axis.

    With x = π·ρ and M = π·P, Q = ρ + β P x + β² P M x + …. Different rows are independent, so only
    paths that stay in a state, and so use its rows again, differ from the plug-in's mean.
    """
    transitions, policy = _mean_transitions(belief, objective), objective.policy
    if policy is None:
        raise InputError("the weak-coupling series is for a given policy, not for optimal values")
    reward, reward_var = belief.mean_mdp.rewards, belief.reward_sd**2
    unequal = belief.return_moment(np.zeros(len(policy)), 0.0) > 1e-24 * (reward**2 + reward_var)
    if unequal.any():
        raise InputError(
            "the weak-coupling series needs rewards that do not depend on the outcome "
            f"(assumption 4), unlike those of {belief.space.name_pair(unequal)}"
        )

    def mixed(per_pair: Floats, power: int = 1) -> Floats:
        return np.asarray((policy**power * per_pair).sum(axis=-1))

    x_mean = mixed(reward) + objective.temperature * entr(policy).sum(axis=-1)
    x_var = mixed(reward_var, 2)
    chain = np.einsum("sa,sat->st", policy, transitions)
    share = 1 / (belief.concentration + 1)
    self_loops = np.einsum("sas->sa", transitions)
    next_mean = transitions @ x_mean
    # E[P M x] and E[P M] back at s, each with the covariance of P_sas and its own row.
    second_mean = transitions @ (chain @ x_mean)
    second_mean += policy * self_loops * (x_mean[:, None] - next_mean) * share
    returns = (
        np.einsum("sat,ts->sa", transitions, chain) + policy * self_loops * (1 - self_loops) * share
    )
    # The variance of P x that P's own uncertainty adds.
    scatter = dirichlet_mean(belief, x_mean).variance
    scatter += (transitions * (1 - transitions)) @ x_var * share

    echo = 2 * policy * reward_var
    q_second = transitions**2 @ x_var + scatter + echo * returns
    v_second = chain**2 @ x_var + mixed(scatter, 2) + 2 * x_var * mixed(returns)
    return ValueMoments(
        np.stack([reward, next_mean, second_mean]),
        np.stack([reward_var, echo * self_loops, q_second]),
        np.stack([x_mean, mixed(next_mean), mixed(second_mean)]),
        np.stack([x_var, 2 * x_var * mixed(self_loops), v_second]),
    )


def _mean_transitions(belief: Belief, objective: Objective) -> Floats:
    states, actions = belief.space.shape
    if objective.horizon is not None:
        raise InputError("the expansions are for the fixed point, and do not define a horizon")
    if states**2 * actions > MAX_TRANSITIONS:
        raise InputError(
            f"the expansions take states² × actions up to {MAX_TRANSITIONS:,}, "
            f"but it is {states**2 * actions:,}"
        )
    return np.asarray(belief.mean_mdp.transitions.probabilities()[0])

"""The two expansions of section 3: in weak noise, and in weak coupling β.

Both form P̄ [state, action, next_state] in full, and both are for the fixed point.
"""

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy.special import entr

from dmfp.arrays import Floats
from dmfp.errors import InputError
from dmfp.models.belief import Belief, dirichlet_cumulant
from dmfp.models.outcomes import Outcomes
from dmfp.solvers.objective import Objective
from dmfp.solvers.resolvent import policy_resolvent
from dmfp.solvers.solver import Solver
from dmfp.theory.moments import ValueMoments
from dmfp.theory.row_sums import Product, RowMoments, RowSum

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

    With R the expected rewards, x = π·R and M = π·P, Q = R + β P x + β² P M x + …. The rows of
    different states are independent, so those of the other states are averaged out first. What is
    left is a polynomial in sums over the state's own rows.
    """
    transitions, policy = _mean_transitions(belief, objective), objective.policy
    if policy is None:
        raise InputError("the weak-coupling series is for a given policy, not for optimal values")
    outcomes = _all_outcomes(belief)
    rows = RowMoments(belief, outcomes, policy)
    state, next_state = outcomes.pair // policy.shape[1], outcomes.next_state
    stays = (next_state == state).astype(float)

    def on_leaving(per_state: Floats) -> Floats:
        """Its value at each outcome's next state, and 0 where that stays or ends."""
        return np.asarray(np.append(per_state, 0.0)[next_state] * (1 - stays))

    entropy = objective.temperature * entr(policy).sum(axis=-1, keepdims=True)
    x = RowSum(outcomes.reward, is_reward=True, by_policy=True, constant=entropy)
    x_mean, x_var = rows.cumulant((x,))[:, 0], rows.cumulant((x, x))[:, 0]
    chain_stays = RowSum(stays, by_policy=True)
    chain_leaves = RowSum(on_leaving(x_mean), by_policy=True)
    next_x = np.ravel(rows.mean((chain_leaves,)) + rows.mean((chain_stays, x)))  # E M x
    chain = np.einsum("sa,sat->st", policy, transitions)
    back = np.pad(chain, ((0, 1), (0, 0)))[next_state, state] * (1 - stays)
    away = on_leaving(next_x) - back * x_mean[state]

    def coefficients(by_policy: bool) -> tuple[Floats, Floats]:
        """Those of the mean and variance of V, or else of Q."""
        stay, leave, comes_back, goes_on = (
            RowSum(y, by_policy=by_policy) for y in (stays, chain_leaves.y, back, away)
        )
        terms: list[list[Product]] = [
            [(x if by_policy else RowSum(outcomes.reward, is_reward=True),)],
            [(leave,), (stay, x)],
            [(goes_on,), (comes_back, x), (stay, chain_leaves), (stay, chain_stays, x)],
        ]
        means = [sum(map(rows.mean, term)) for term in terms]
        variances = [
            sum(rows.covariance(terms[k], terms[order - k]) for k in range(order + 1))
            for order in range(3)
        ]
        variances[2] = variances[2] + others_variance(by_policy)
        return np.stack(means), np.stack(variances)

    def others_variance(by_policy: bool) -> Floats:
        """Σ E[P²] Var x over the other states, which averaging them out took from Var P x."""
        elsewhere = x_var * (1 - np.eye(len(x_var)))
        spread = dirichlet_cumulant(
            transitions * (1 - transitions), belief.concentration[..., None]
        )
        square = transitions**2 + spread
        if by_policy:
            square = (chain**2 + np.einsum("sa,sat->st", policy**2, spread))[:, None]
        return np.asarray(np.einsum("sat,st->sa", square, elsewhere))

    v_mean, v_var = coefficients(by_policy=True)
    return ValueMoments(*coefficients(by_policy=False), v_mean[..., 0], v_var[..., 0])


def _all_outcomes(belief: Belief) -> Outcomes:
    """The counts, and an outcome for each next state of each pair that has a prior."""
    counts, states = belief.counts, len(belief.prior)
    prior = Outcomes.from_dense(np.repeat(belief.prior[..., None], states, axis=-1))
    columns = ("pair", "next_state", "weight", "reward")
    joined = (np.append(getattr(counts, name), getattr(prior, name)) for name in columns)
    return Outcomes.create(counts.shape, *joined)


def require_expandable(belief: Belief) -> None:
    """Refuse a belief that is too large for the expansions."""
    states, actions = belief.space.shape
    if states**2 * actions > MAX_TRANSITIONS:
        raise InputError(
            f"the expansions take states² × actions up to {MAX_TRANSITIONS:,}, "
            f"but it is {states**2 * actions:,}"
        )


def _mean_transitions(belief: Belief, objective: Objective) -> Floats:
    if objective.horizon is not None:
        raise InputError("the expansions are for the fixed point, and do not define a horizon")
    require_expandable(belief)
    return np.asarray(belief.mean_mdp.transitions.probabilities()[0])

"""Agents that are greedy on Q̄ + bonus · √U, where U solves an uncertainty Bellman equation.

They follow the experiments of Luis et al. (2023), whose local terms come from a few drawn models.
"""

import numpy as np
from scipy.linalg.lapack import sgetrf, sgetrs

from dmfp.arrays import Floats
from dmfp.learning.planning import best_actions, dense, for_solving
from dmfp.models.belief import Belief
from dmfp.models.mdp import MDP
from dmfp.models.transitions import Chain, DenseTransitions, Transitions
from dmfp.sampling.draws import Sampler
from dmfp.solvers.linear import ChainSolver
from dmfp.solvers.reducers import Greedy
from dmfp.theory.uncertainty_bellman import deviation_spread

MODELS = 5
LOCAL_FLOOR = -0.05
MAX_POLICIES = 40
RESIDUAL = 1e-12  # of the largest reward


class UncertaintyBonus:
    """POMBU, or with `exact` the exact UBE, by policy iteration from the last episode's policy.

    The score is not a value function, so the iteration may cycle. It stops when a policy returns.
    """

    def __init__(self, discount: float, bonus: float, exact: bool) -> None:
        self._discount, self._bonus, self._exact = discount, bonus, exact
        self._scores: Floats | None = None
        self._mean_solver, self._variance_solver = ChainSolver(discount), ChainSolver(discount**2)

    def policy(self, belief: Belief, rng: np.random.Generator) -> Floats:
        mdp, greedy = for_solving(belief.mean_mdp), Greedy(belief.space)
        drawn = Sampler(belief).draw(rng, MODELS)
        models = dense(drawn.transitions, np.float32) if self._exact else drawn.transitions
        rewards = drawn.rewards(belief.reward_sd)
        scores = mdp.rewards if self._scores is None else self._scores
        tried: set[bytes] = set()
        for _ in range(MAX_POLICIES):
            policy = greedy.policy(scores)
            if policy.tobytes() in tried:
                break
            tried.add(policy.tobytes())
            q, u = self.moments(mdp, models, rewards, policy)
            scores = q + self._bonus * np.sqrt(np.maximum(u, 0))
        self._scores = scores
        return best_actions(belief.space, scores)

    def moments(
        self, mdp: MDP, models: Transitions, rewards: Floats, policy: Floats
    ) -> tuple[Floats, Floats]:
        """Q̄ and U [state, action] of a deterministic policy, from the mean and the drawn models.

        U = ℓ + β² P̄ π U, with ℓ = Var ρ + β² (Var Σ P V̄ - E Var_P (Vᵖ - V̄)) over the draws.
        POMBU omits the last term.
        """
        discount, chain = self._discount, mdp.transitions.chain(policy[None])
        v = _values(self._mean_solver, chain, policy, mdp.rewards[None])
        step = models.expect(np.repeat(v, len(rewards), axis=0)).var(axis=0)
        if self._exact:
            assert isinstance(models, DenseTransitions)
            deviation = _drawn_values(models, rewards, policy, discount) - v
            step -= deviation_spread(models, deviation[..., None], policy).mean(axis=0)
        local = np.maximum(rewards.var(axis=0) + discount**2 * step, LOCAL_FLOOR)
        onward = _values(self._variance_solver, chain, policy, local[None])
        q = mdp.rewards + discount * mdp.transitions.expect(v)[0]
        return q, local + discount**2 * mdp.transitions.expect(onward)[0]


def _values(solver: ChainSolver, chain: Chain, policy: Floats, rewards: Floats) -> Floats:
    """V [draw, state] of the policy whose chain this is."""
    paid = (policy * rewards).sum(axis=-1)
    return solver.solve(chain, paid, RESIDUAL * np.abs(paid).max())


def _drawn_values(
    models: DenseTransitions, rewards: Floats, policy: Floats, discount: float
) -> Floats:
    """V [draw, state] of a deterministic policy in each drawn model.

    This is most of the agent's work. Single precision halves it, and rounds far below the error of
    five draws; NumPy's own solver would convert to double.
    """
    states, actions = np.arange(len(policy)), policy.argmax(axis=-1)
    steps = (-discount * policy[states, actions]).astype(np.float32)[:, None]
    values = (policy * rewards).sum(axis=-1)
    for probabilities, value in zip(models.weights, values, strict=True):
        matrix = probabilities[states, actions]
        matrix *= steps
        matrix[states, states] += 1
        factors, pivots, _ = sgetrf(matrix.T, overwrite_a=True)
        value[:] = sgetrs(factors, pivots, value, trans=1)[0]
    return np.asarray(values)

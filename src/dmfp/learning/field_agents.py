"""The proposal of the paper's section 6.2: each state is a bandit on the posterior of its Q-values.

An action scores E Q + bonus · (its own sd). The mean is an expected maximum, so it already values
what is unknown further on, as if that would be revealed for free. But nothing can be learned in a
state that cannot be reached, and the prior leads from every pair to every state. Counting those
states makes the agent repeat known steps in the hope of landing there. So the mean is taken for a
belief that is uncertain only in the states seen so far, by `spread` times the real sd.
"""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Booleans, Floats
from dmfp.errors import ConvergenceError
from dmfp.learning.planning import Planner, best_actions
from dmfp.models.belief import Belief
from dmfp.solvers.objective import Objective
from dmfp.theory.closure import Settled, settle
from dmfp.theory.mean_field import ExpectedMax

CLOSURE_TOLERANCE = 1e-2  # standard deviations; about the closure's own error
NO_SPREAD = 1e-6  # a Dirichlet row has no variance only in the limit


class MeanFieldBonus:
    """The mean is DMFP's, and so is the sd: that of the mean reward.

    With `everywhere`, states never seen are uncertain too, as in the paper.
    """

    def __init__(
        self, discount: float, spread: float, bonus: float, everywhere: bool = False
    ) -> None:
        self._planner, self._spread, self._bonus = Planner(discount), spread, bonus
        self._everywhere = everywhere

    def policy(self, belief: Belief, rng: np.random.Generator) -> Floats:
        space, sd = belief.space, belief.reward_sd
        spread = self._spread * (seen_states(belief) | self._everywhere)[:, None]
        mean = self._planner.q(belief.mean_mdp, ExpectedMax(space, spread * sd, "clark"))
        return best_actions(space, mean + self._bonus * sd)


class ClosureBonus:
    """The mean is the closure's, and the sd is that of the pair's own reward and transition row.

    The rest of Var Q is mostly shared by a state's actions, and would drown their differences.
    Where the closure has no solution, as on some thin beliefs, the episode is planned by DMFP.
    """

    def __init__(self, discount: float, spread: float, bonus: float) -> None:
        self._objective, self._spread, self._bonus = Objective(discount), spread, bonus
        self._mean_field = MeanFieldBonus(discount, spread, bonus)
        self._last: Settled | None = None
        self.unsettled = 0  # episodes left to DMFP

    def policy(self, belief: Belief, rng: np.random.Generator) -> Floats:
        tempered = narrowed(belief, np.where(seen_states(belief), self._spread, NO_SPREAD))
        try:
            self._last = settle(tempered, self._objective, self._last, CLOSURE_TOLERANCE)
        except ConvergenceError:
            self._last = None
            self.unsettled += 1
            return self._mean_field.policy(belief, rng)
        sd = np.sqrt(belief.step_variance(self._last.v_mean, self._objective.discount))
        return best_actions(belief.space, self._last.q_mean + self._bonus * sd)


def seen_states(belief: Belief) -> Booleans:
    """The states that some counted step has left or entered."""
    counts, (states, actions) = belief.counts, belief.space.shape
    ends = np.concatenate([counts.pair // actions, counts.next_state])
    return np.bincount(ends, minlength=states)[:states] > 0


def narrowed(belief: Belief, spread: Floats) -> Belief:
    """The belief with the same mean model, and in each state 1 / spread² times the evidence."""
    evidence = np.broadcast_to(spread[:, None] ** -2.0, belief.space.shape)
    counts = replace(belief.counts, weight=belief.counts.weight * belief.counts.of_pair(evidence))
    prior, reward_sd = belief.prior * evidence, belief.reward_sd * spread[:, None]
    return replace(belief, counts=counts, prior=prior, reward_sd=reward_sd)

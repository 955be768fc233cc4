"""What the built-in agents share: how they read a belief, plan on it, and act on their scores."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import InputError
from dmfp.learning.batch import RunBeliefs, RunModels
from dmfp.learning.reward_noise import RewardNoise
from dmfp.models.belief import Belief
from dmfp.models.transitions import reciprocal
from dmfp.theory.maxima.clark import clark

TIE = 1e-9  # scores this close, as a share of the largest, count as equal
RESIDUAL = 1e-7  # of the largest value: the error left in Bellman's equation
MAX_NEWTON_STEPS = 100

# A number, or in `explore_many` a column [run, 1] that gives each run its own.
Setting = float | Floats
# From Q [action, run, state] to V [run, state], and V's gradient in Q.
Reduction = Callable[[Floats], tuple[Floats, Floats]]


def greedy(q: Floats) -> tuple[Floats, Floats]:
    """The largest Q of each state, and the policy that takes the first action to reach it."""
    values = q.max(axis=0)
    best, found = q == values, np.zeros(values.shape, bool)
    for row in best:
        row &= ~found
        found |= row
    return values, best.astype(float)


def clark_maximum(q: Floats, sd: Floats) -> tuple[Floats, Floats]:
    """E max (Q + sd · Z) of each state by Clark's formulas, and each action's chance to win."""
    mean, _, chances = clark(np.moveaxis(q, 0, -1), np.moveaxis(sd, 0, -1))
    return mean, np.moveaxis(chances, -1, 0)


def greedy_policy(scores: Floats) -> Floats:
    """The policy [action, run, state] that gives equal chances to the actions of highest score."""
    top = scores.max(axis=0)
    best = scores >= top - TIE * np.abs(top).max(axis=-1, keepdims=True)
    return np.asarray(best / best.sum(axis=0))


@dataclass(eq=False)
class BatchAgent(ABC):
    """An agent that scores the actions of many runs at once, and takes those of highest score.

    The keyword settings help any rule, so every rule has them. At their defaults they do nothing.

    Parameters
    ----------
    discount
        The discount that it plans with.
    reward_weight, transition_weight
        How many times it counts each observed reward and transition. Above 1, it trusts its data
        more than the `Prior` says.
    learn_noise
        Whether to estimate each pair's reward noise. `reward_weight` is then a first guess.
    seen_only
        Whether to ignore the uncertainty in states that it has never been in. The prior leads
        everywhere, so without this it may repeat known steps in the hope of landing there.
    softness
        Above 0, it takes each action as often as that would score highest, given normal noise of
        `softness` times the pair's own sd. It then tries several close actions in one episode.
    """

    discount: float
    _: KW_ONLY
    reward_weight: Setting = 1.0
    transition_weight: Setting = 1.0
    learn_noise: Setting = False
    seen_only: Setting = False
    softness: Setting = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.discount < 1:
            raise InputError(f"an agent's discount must be from 0 to below 1, not {self.discount}")
        self._visits: Floats = np.zeros(0)

    def begin(self, beliefs: RunBeliefs) -> None:
        """Forget any earlier runs. It is called when a belief does not extend the last one."""
        self._noise = RewardNoise(beliefs.live.shape)
        self.values: Floats = np.zeros(beliefs.live.shape[1:])  # V [run, state] of the latest plan

    def policy(self, belief: Belief, rng: np.random.Generator) -> Floats:
        """The probabilities [state, action] to act by in the next episode of a single run."""
        policy = self.policies(RunBeliefs.of(belief), rng)[:, 0].T * belief.space.available
        return np.asarray(policy * reciprocal(policy.sum(axis=-1, keepdims=True)))

    def policies(self, beliefs: RunBeliefs, rng: np.random.Generator) -> Floats:
        """The probabilities [action, run, state] to act by in the next episode of each run."""
        if self._visits.shape != beliefs.live.shape or (beliefs.visits < self._visits).any():
            self.begin(beliefs)
        self._visits = beliefs.visits
        beliefs = self._as_read(beliefs)
        scores = self.scores(beliefs, rng) + beliefs.barred
        policy = greedy_policy(scores)
        if not np.any(self.softness):
            return policy
        sd = self.softness * self.step_sd(beliefs)
        soft = np.where(sd.any(axis=0), clark_maximum(scores, sd)[1], policy)
        return np.asarray(np.where(beliefs.barred < 0, 0.0, soft))

    @abstractmethod
    def scores(self, beliefs: RunBeliefs, rng: np.random.Generator) -> Floats:
        """How good each action looks, [action, run, state]."""

    def _as_read(self, beliefs: RunBeliefs) -> RunBeliefs:
        weight = self.reward_weight
        if np.any(self.learn_noise):
            weight = np.where(
                self.learn_noise, 1 / self._noise.variance(beliefs, 1 / weight), weight
            )
        beliefs = beliefs.weighted(weight, self.transition_weight)
        if np.any(self.seen_only):
            uncertain = beliefs.seen_states | np.logical_not(self.seen_only)
            return replace(beliefs, reward_sd=beliefs.reward_sd * uncertain, uncertain=uncertain)
        return beliefs

    def step_sd(self, beliefs: RunBeliefs) -> Floats:
        """The sd of each pair's own reward and transition row, given the latest plan's values."""
        return np.sqrt(beliefs.step_variance(self.values, self.discount))

    def solve(self, beliefs: RunBeliefs, models: RunModels, reduce: Reduction = greedy) -> Floats:
        """The Q that solves Q = r + β P reduce(Q), by Newton's method from the latest plan.

        With the plain maximum this is policy iteration. Unavailable actions get -inf.
        """
        values, rewards = self.values, models.rewards + beliefs.barred
        for _ in range(MAX_NEWTON_STEPS):
            q = rewards + self.discount * models.expect(values)
            target, slope = reduce(q)
            residual = target - values
            runs = np.flatnonzero(np.abs(residual).max(-1) > RESIDUAL * np.abs(target).max(-1))
            if not len(runs):
                break
            unsolved = models.of_runs(runs)
            values[runs] += unsolved.evaluate(slope[:, runs], residual[runs], self.discount)
        return np.asarray(q)

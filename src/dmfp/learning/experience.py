"""The one belief update that all exploring agents share."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from dmfp.models.belief import Belief
from dmfp.models.outcomes import Outcomes
from dmfp.models.space import Space


@dataclass(frozen=True)
class Prior:
    """Each row is Dirichlet with `alpha` on every state, and each mean reward is Normal(0, 1)."""

    alpha: float
    reward_precision: float  # 1 / the variance assumed of an observed reward
    repeats: float  # how many times each observed step counts

    @classmethod
    def deterministic(cls, root_states: float) -> Self:
        """Luis et al.'s (2023), given √N: rewards are all but exact, and a step counts √N times."""
        return cls(1 / root_states, 1e6, root_states)

    @classmethod
    def noisy(cls, states: int) -> Self:
        """The prior weighs as one visit, and observed rewards are taken to have variance 1."""
        return cls(1 / states, 1.0, 1.0)


class Experience:
    """The sufficient statistics of the steps seen so far. Terminal states are known."""

    def __init__(self, space: Space, prior: Prior) -> None:
        self._space, self._prior = space, prior
        self._visits = np.zeros(space.shape)
        self._reward_sums = np.zeros(space.shape)
        self._seen: Counter[tuple[int, int, int]] = Counter()
        for state, action in np.argwhere(space.available & ~space.live).tolist():
            self._seen[state, action, state] = 1

    def record(self, state: int, action: int, reward: float, next_state: int) -> None:
        self._visits[state, action] += 1
        self._reward_sums[state, action] += reward
        self._seen[state, action, next_state] += 1

    def belief(self) -> Belief:
        """The conjugate posterior: α + counts, and a reward precision of 1 + τ · visits."""
        space, prior = self._space, self._prior
        state, action, next_state = np.array(list(self._seen), int).reshape(-1, 3).T
        weights = prior.repeats * np.fromiter(self._seen.values(), float)
        counts = Outcomes.create(space.shape, state * space.shape[1] + action, next_state, weights)
        step_precision = prior.repeats * prior.reward_precision
        precision = 1 + step_precision * self._visits
        mean = step_precision * self._reward_sums / precision
        return Belief(space, counts, prior.alpha * space.live, mean, space.live / precision**0.5)

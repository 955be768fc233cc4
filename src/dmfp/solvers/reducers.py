"""Ways to reduce Q [..., state, action] to V [..., state]: maximum, soft maximum, fixed policy.

Each is monotone and convex, and adding a constant to Q adds it to V. The solvers need no more.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.special import entr

from dmfp.arrays import Booleans, Floats, as_action_major, by_policy, true_action
from dmfp.models.space import Space
from dmfp.solvers import costs


@dataclass(frozen=True, eq=False)
class Reducer(ABC):
    """A rule for acting: it turns action values Q into state values V, and into a policy."""

    space: Space

    # Rough nanoseconds for each entry of Q. A costly reducer gets Newton's method sooner.
    cost: ClassVar[float] = costs.MAXIMUM_ENTRY

    def values(self, q: Floats) -> Floats:
        """V, which is 0 in terminal states."""
        values = self._reduce(q)
        if len(self._terminal):
            values[..., self._terminal] = 0
        return values

    def policy(self, q: Floats) -> Floats:
        """The gradient of V in Q: action probabilities, all 0 in terminal states."""
        policy = self._gradient(q)
        policy[..., self._terminal, :] = 0
        return policy

    def at(self, steps_to_go: int) -> "Reducer":
        """The reducer that applies with that many steps to go."""
        return self

    @property
    def varying_steps(self) -> int:
        """With this many steps to go or more, `at` gives the same reducer."""
        return 1

    def slope(self, q: Floats, values: Floats) -> Floats | Booleans:
        """The gradient at Q and its V for Newton's method, in any form that `chain` takes."""
        return self.policy(q)

    @abstractmethod
    def _reduce(self, q: Floats) -> Floats: ...

    @abstractmethod
    def _gradient(self, q: Floats) -> Floats: ...

    @cached_property
    def _terminal(self) -> np.ndarray:
        return np.flatnonzero(self.space.terminal)

    @cached_property
    def _penalty(self) -> Floats | None:
        barred = ~self.space.available & ~self.space.terminal[:, None]
        return as_action_major(np.where(barred, -np.inf, 0.0)) if barred.any() else None

    def _masked(self, q: Floats) -> Floats:
        """Q with -inf at unavailable pairs, except in terminal states."""
        return q if self._penalty is None else q + self._penalty


class Greedy(Reducer):
    """Act optimally: V = max Q."""

    def _reduce(self, q: Floats) -> Floats:
        return np.asarray(self._masked(q).max(axis=-1))

    def _gradient(self, q: Floats) -> Floats:
        best = self.near_best(q, 0.0)
        if np.count_nonzero(best) * best.shape[-1] > best.size:  # take the first of tied actions
            first = true_action(best)[..., None]
            best &= np.equal(first, np.arange(best.shape[-1]), out=np.empty_like(best))
        return best.astype(float)

    def slope(self, q: Floats, values: Floats) -> Floats | Booleans:
        """All tied actions, so that a distant reward spreads in every direction at once."""
        best = self._masked(q) >= values[..., None]
        best[..., self._terminal, :] = False
        return best

    def near_best(self, q: Floats, slack: float) -> np.ndarray:
        """The actions within `slack` of the best."""
        q = self._masked(q)
        return np.asarray(q >= q.max(axis=-1, keepdims=True) - slack)


@dataclass(frozen=True, eq=False)
class Soft(Reducer):
    """Act optimally with an entropy bonus, at a temperature ε.

    V = ε log Σ exp(Q / ε), minus the free energy; the gradient is the Boltzmann policy.
    """

    temperature: float

    cost: ClassVar[float] = costs.SOFT_MAXIMUM_ENTRY

    def _weights(self, q: Floats) -> tuple[Floats, Floats]:
        q = self._masked(q)
        top = q.max(axis=-1, keepdims=True)
        with np.errstate(over="ignore"):  # -inf is the right exponent for a hopeless action
            return top[..., 0], np.exp((q - top) / self.temperature)

    def _reduce(self, q: Floats) -> Floats:
        top, weights = self._weights(q)
        return np.asarray(top + self.temperature * np.log(weights.sum(axis=-1)))

    def _gradient(self, q: Floats) -> Floats:
        _, weights = self._weights(q)
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Fixed(Reducer):
    """Follow a given policy π: V = Σ π Q + ε H(π), with H the entropy. π may differ by draw."""

    probabilities: Floats  # [state, action] or [draw, state, action]
    temperature: float = 0.0

    @cached_property
    def _bonus(self) -> Floats | float:
        return self.temperature and self.temperature * entr(self.probabilities).sum(axis=-1)

    @cached_property
    def _weights(self) -> Floats:
        return as_action_major(self.probabilities)

    def _reduce(self, q: Floats) -> Floats:
        return by_policy(q, self._weights) + self._bonus

    def _gradient(self, q: Floats) -> Floats:
        return as_action_major(np.broadcast_to(self._weights, q.shape))

"""The Bellman map Q = r + β P reduce(Q), eq. 5 of the paper, on a batch of models."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats, as_action_major
from dmfp.errors import InputError
from dmfp.models.mdp import MDP
from dmfp.models.transitions import Transitions
from dmfp.solvers.reducers import Reducer

EPSILON = float(np.finfo(float).eps)
SINGLE_EPSILON = float(np.finfo(np.float32).eps)


@dataclass(frozen=True, eq=False)
class Solution:
    """Entries of `q` at unavailable pairs mean nothing."""

    q: Floats  # [draw, state, action]
    v: Floats  # [draw, state]
    error: float  # bounds the error of every entry
    policy: Floats | None = None  # with β = 1, one that ends, which the best of tied Q may not


@dataclass(frozen=True, eq=False)
class Bellman:
    transitions: Transitions
    rewards: Floats  # [draw, state, action]
    discount: float
    reducer: Reducer

    @classmethod
    def of(cls, mdp: MDP, discount: float, reducer: Reducer) -> "Bellman":
        return cls(mdp.transitions, as_action_major(mdp.rewards[None]), discount, reducer)

    @cached_property
    def conserving(self) -> bool:
        """Whether nothing ever ends, so that a constant added to V returns times β."""
        return self.transitions.ending is None and not self.reducer.space.terminal.any()

    def backup(self, values: Floats) -> Floats:
        """Q = r + β P V."""
        if not values[0, -1] and not values.any():
            return self.rewards.copy(order="K")
        q = self.transitions.expect(self.discount * values)
        q += self.rewards
        return q

    def swept(self, values: Floats, sweeps: int) -> Floats:
        """V after that many sweeps of value iteration."""
        for _ in range(sweeps):
            values = self.reducer.values(self.backup(values))
        return values

    def rounding(self, values: Floats) -> float:
        """An allowance for the rounding in one backup."""
        highest, lowest = float(values.max()), float(values.min())
        if not np.isfinite(highest - lowest):
            raise InputError("the values overflow; state the rewards in a larger unit")
        spread = highest - lowest if self.transitions.single_precision else 0
        if spread and len(values) > 1:  # the draws may differ in level
            spread = float(np.abs(values - values[:, :1]).max())
        return 2 * EPSILON * max(highest, -lowest) + SINGLE_EPSILON * spread

    def in_double_precision(self) -> "Bellman":
        transitions = self.transitions.in_double_precision()
        return Bellman(transitions, self.rewards, self.discount, self.reducer)


def geometric_sum(discount: float, terms: int) -> float:
    """β + β² + … to `terms` terms."""
    if discount in (0, 1):
        return discount * terms
    return float(-discount * np.expm1(terms * np.log(discount)) / (1 - discount))


def iterate(
    bellman: Bellman, steps: range, initial: Floats | float = 0.0, tolerance: float = 0.0
) -> Iterator[Solution]:
    """Yield Qᵏ and Vᵏ for each k in `steps`, which ascend from 1 or more, from V⁰ = `initial`.

    Once the change in V is constant to within `tolerance`, later iterates follow in closed form.
    """
    values = np.zeros(bellman.rewards.shape[:-1]) + initial
    reach = 1 + geometric_sum(bellman.discount, steps[-1] - 1)
    error = 0.0
    for step in range(1, steps[-1] + 1):
        if (
            bellman.transitions.single_precision
            and bellman.rounding(values) * reach > tolerance / 2
        ):
            bellman = bellman.in_double_precision()
        rounding = bellman.rounding(values)
        q = bellman.backup(values)
        previous, values = values, bellman.reducer.values(q)
        error = bellman.discount * error + rounding
        if step in steps:
            yield Solution(q, values, error)
        drift, wobble = constant_part(values - previous, bellman.conserving)
        if wobble * reach <= max(tolerance / 2, rounding * reach):
            break
    for later in steps[max(0, (step - steps.start) // steps.step + 1) :]:
        gain = geometric_sum(bellman.discount, later - step)
        shift = gain * drift
        yield Solution(q + shift[..., None], values + shift, error + gain * (wobble + rounding))


def stacked(solutions: Iterable[Solution]) -> dict[str, Floats]:
    """The path as "q" [draw, iteration, state, action] and "v" [draw, iteration, state]."""
    q, v = zip(*((solution.q, solution.v) for solution in solutions), strict=True)
    return {"q": np.stack(q, axis=1), "v": np.stack(v, axis=1)}


def constant_part(change: Floats, conserving: bool) -> tuple[Floats, float]:
    """Split a change in V into a constant [draw, 1] and a bound on the rest (MacQueen's bounds).

    Where episodes end, the end itself does not change, and the constant is taken as 0.
    """
    if not conserving:
        return np.zeros((len(change), 1)), float(np.abs(change).max())
    highest, lowest = change.max(axis=-1, keepdims=True), change.min(axis=-1, keepdims=True)
    return (highest + lowest) / 2, float((highest - lowest).max()) / 2

"""The Bellman map Q = r + β P reduce(Q), eq. 5 of the paper, on a batch of models."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dmfp.arrays import Floats, Integers, as_action_major
from dmfp.errors import InputError
from dmfp.models.mdp import MDP
from dmfp.models.transitions import SparseTransitions, Transitions
from dmfp.solvers.costs import MANY_SWEEPS
from dmfp.solvers.reducers import Reducer

EPSILON = float(np.finfo(float).eps)
SINGLE_EPSILON = float(np.finfo(np.float32).eps)


@dataclass(frozen=True, eq=False)
class Solution:
    """The values of a batch of models. Entries of `q` at unavailable pairs mean nothing."""

    q: Floats  # [draw, state, action]
    v: Floats  # [draw, state]
    error: float  # bounds the error of every entry
    policy: Floats | None = None  # with β = 1, one that ends, which the best of tied Q may not


@dataclass(frozen=True, eq=False)
class Bellman:
    """The Bellman operator V → reduce(r + βPV) of a batch of models."""

    transitions: Transitions
    rewards: Floats  # [draw, state, action]
    discount: float
    reducer: Reducer
    resting: Integers | None = None  # terminal states that keep a value until the horizon

    @classmethod
    def of(cls, mdp: MDP, discount: float, reducer: Reducer) -> "Bellman":
        """The operator of one MDP, as a batch of one."""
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

    def step(self, values: Floats, steps_to_go: int) -> tuple[Floats, Floats]:
        """Q and V with that many steps to go, from the `values` with one fewer."""
        q = self.backup(values)
        updated = self.reducer.at(steps_to_go).values(q)
        if self.resting is not None:
            updated[:, self.resting] = self.discount * values[:, self.resting]
        return q, updated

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

    def for_sweeps(self, sweeps: float) -> "Bellman":
        """The same operator, arranged for that many backups if they would repay it."""
        if sweeps < MANY_SWEEPS or not isinstance(self.transitions, SparseTransitions):
            return self
        return replace(self, transitions=self.transitions.arranged)

    def in_double_precision(self) -> "Bellman":
        """The same operator, with any single-precision transitions widened."""
        return replace(self, transitions=self.transitions.in_double_precision())


def geometric_sum(discount: float, terms: int) -> float:
    """β + β² + … to `terms` terms."""
    if discount in (0, 1):
        return discount * terms
    return float(-discount * np.expm1(terms * np.log(discount)) / (1 - discount))


class Sweep(NamedTuple):
    """One Bellman iterate, and how V changed to reach it: by `drift`, give or take `slack`."""

    steps_to_go: int
    solution: Solution
    drift: Floats  # [draw, 1]
    slack: float

    def extrapolated(self, steps_to_go: int, discount: float) -> Solution:
        """A later iterate in closed form, as each later change is β times the one before."""
        q, v, error = self.solution.q, self.solution.v, self.solution.error
        weight = geometric_sum(discount, steps_to_go - self.steps_to_go)
        shift = weight * self.drift
        return Solution(q + shift[..., None], v + shift, error + weight * self.slack)


def sweeps(
    bellman: Bellman, horizon: int, initial: Floats | float = 0.0, tolerance: float = 0.0
) -> Iterator[Sweep]:
    """Backward induction from V⁰ = `initial`, for 1, 2, … `horizon` steps to go.

    It stops early once the rest can be extrapolated to within `tolerance`, or to rounding.
    """
    values = np.zeros(bellman.rewards.shape[:-1]) + initial
    reach = 1 + geometric_sum(bellman.discount, horizon - 1)
    error = 0.0
    for step in range(1, horizon + 1):
        if (
            bellman.transitions.single_precision
            and bellman.rounding(values) * reach > tolerance / 2
        ):
            bellman = bellman.in_double_precision()
        rounding, previous = bellman.rounding(values), values
        q, values = bellman.step(previous, step)
        error = bellman.discount * error + rounding
        drift, wobble = constant_part(values - previous, bellman.conserving)
        yield Sweep(step, Solution(q, values, error), drift, wobble + rounding)
        settled = wobble * reach <= max(tolerance / 2, rounding * reach)
        if settled and step >= bellman.reducer.varying_steps:
            return


def iterate(
    bellman: Bellman, steps: range, initial: Floats | float = 0.0, tolerance: float = 0.0
) -> Iterator[Solution]:
    """Yield Qᵏ and Vᵏ for each k in `steps`, which ascend from 1 or more, from V⁰ = `initial`.

    Once the change in V is constant to within `tolerance`, later iterates follow in closed form.
    """
    for sweep in sweeps(bellman, steps[-1], initial, tolerance):
        if sweep.steps_to_go in steps:
            yield sweep.solution
    for later in steps[max(0, (sweep.steps_to_go - steps.start) // steps.step + 1) :]:
        yield sweep.extrapolated(later, bellman.discount)


def stacked(solutions: Iterable[Solution]) -> dict[str, Floats]:
    """Iterates as "q" [draw, iteration, state, action] and "v" [draw, iteration, state]."""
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

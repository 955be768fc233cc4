"""A known Markov decision process."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from dmfp.arrays import Booleans, Floats, as_floats, broadcast, require, require_nonnegative
from dmfp.errors import InputError
from dmfp.models.alignment import model_arguments
from dmfp.models.outcomes import Outcomes, absorbing_states
from dmfp.models.space import Space
from dmfp.models.transitions import DenseTransitions, SparseTransitions, Transitions, reciprocal

if TYPE_CHECKING:
    from dmfp.io.tables.columns import Chosen
    from dmfp.io.tables.table import Source

# Below this share of non-zero entries, sparse products beat BLAS.
SPARSE_DENSITY = 0.15


@dataclass(frozen=True, eq=False)
class MDP:
    """A known Markov decision process. Build one with a `from_` method."""

    space: Space
    transitions: Transitions  # a batch of one
    rewards: Floats  # [state, action]: the expected reward, 0 where unavailable
    start: Floats | None = None  # [state]: probabilities, if the model names any
    listed: Outcomes | None = None  # the outcomes that it was built from, if any

    @classmethod
    def from_arrays(
        cls,
        transitions: Any,
        rewards: ArrayLike,
        *,
        available: ArrayLike | None = None,
        states: Sequence[Any] | None = None,
        actions: Sequence[Any] | None = None,
    ) -> Self:
        """Build an MDP from probabilities and rewards.

        `transitions` is [state, action, next_state], or a SciPy sparse matrix with a row for each
        pair, state by state. `rewards` is [state, action] or [state, action, next_state]. Entries
        of pairs that are not `available` are ignored. An absorbing state with zero reward is
        terminal. Rows within 1e-4 of summing to 1 are renormalised. DataArrays and DataFrames
        are matched by label, on state, action and next_state.
        """
        states, actions, (transitions, rewards, available) = model_arguments(
            states, actions, transitions=transitions, rewards=rewards, available=available
        )
        weights, space = checked_weights("transitions", transitions, available, states, actions)
        payoffs = checked_rewards("rewards", rewards, space)
        if not isinstance(weights, Outcomes):
            some = weights[:: 1 + len(weights) // 100]
            if payoffs.ndim == 2 and np.count_nonzero(some > 0) > SPARSE_DENSITY * some.size:
                return cls._from_dense(space, weights, payoffs)
            weights = Outcomes.from_dense(weights)
        return cls.from_outcomes(space, weights.paying(payoffs))

    @classmethod
    def from_table(
        cls,
        path_or_frame: "Source",
        *,
        dead_ends: str | None = None,
        columns: "Chosen | None" = None,
        decimal: str | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """Read rows of state, action, next_state, probability, reward and, if wanted, done.

        Rows that repeat a next state add up, and a pair with no rows is unavailable. A state with
        no rows at all is refused, unless `dead_ends` is "terminal". The other arguments are those
        of `Belief.from_log`.
        """
        from dmfp.io.model_tables import read_model

        return cls.from_outcomes(*read_model(path_or_frame, columns, decimal, encoding, dead_ends))

    @classmethod
    def from_gymnasium(cls, env: Any) -> Self:
        """Read a toy-text environment. `terminated` ends the value; time limits are left out."""
        from dmfp.io.gymnasium_models import gymnasium_model

        return cls.from_outcomes(*gymnasium_model(env))

    @classmethod
    def from_outcomes(cls, space: Space, outcomes: Outcomes, start: Floats | None = None) -> Self:
        """Build an MDP from outcomes that hold probabilities and whole rewards."""
        totals = outcomes.total(outcomes.weight)
        space.require_unit_rows(totals)
        outcomes = replace(outcomes, weight=outcomes.weight / outcomes.of_pair(totals))
        space = replace(space, terminal=space.terminal | outcomes.absorbing())
        transitions: Transitions = SparseTransitions.from_outcomes(outcomes).arranged()
        if len(outcomes) > SPARSE_DENSITY * totals.size * len(totals) and not outcomes.ends.any():
            transitions = DenseTransitions.normalising(transitions.probabilities())
        rewards = outcomes.total(outcomes.weight * outcomes.reward)
        return cls(space, transitions, rewards, start, outcomes)

    @classmethod
    def _from_dense(cls, space: Space, weights: Floats, rewards: Floats) -> Self:
        transitions = DenseTransitions.normalising(weights[None])
        totals = reciprocal(transitions.scale[0])
        space.require_unit_rows(totals)
        # Only states that pay nothing and mostly stay need their rows listed.
        state = np.flatnonzero(~rewards.any(axis=-1))
        state = state[(2 * weights[state, :, state] >= totals[state]).all(axis=-1)]
        row, _, next_state = np.nonzero(weights[state])
        terminal = np.zeros(len(totals), bool)
        terminal[state] = absorbing_states(len(totals), state[row], next_state, False)[state]
        return cls(replace(space, terminal=terminal), transitions, rewards)

    @cached_property
    def outcomes(self) -> Outcomes:
        """Every outcome with its probability and reward, for simulation."""
        if self.listed is not None:
            return self.listed
        return Outcomes.from_dense(self.transitions.probabilities()[0]).paying(self.rewards)

    @property
    def resting(self) -> Booleans:
        """The terminal states [state] in which the process waits, since no row there is `done`."""
        ending = self.transitions.ending
        return self.space.terminal if ending is None else self.space.terminal & ~ending.any(axis=-1)

    def __repr__(self) -> str:
        return "MDP({} states, {} actions)".format(*self.space.shape)


def checked_weights(
    name: str,
    weights: Any,
    available: ArrayLike | None,
    states: Sequence[Any] | None,
    actions: Sequence[Any] | None,
) -> tuple[Floats | Outcomes, Space]:
    """A user's dense or sparse row weights, emptied for unavailable pairs, and their space."""
    if sparse.issparse(weights):
        outcomes = Outcomes.from_sparse(name, weights)
        space = Space.create(outcomes.shape, available, states, actions)
        return outcomes.select(outcomes.of_pair(space.available)), space
    dense = as_floats(name, weights)
    if dense.ndim != 3 or dense.shape[0] != dense.shape[2]:
        raise InputError(f"{name} has shape {dense.shape}; expected (states, actions, states)")
    space = Space.create(dense.shape[:2], available, states, actions)
    dense[~space.available] = 0
    require_nonnegative(name, dense)
    return dense, space


def checked_rewards(name: str, rewards: ArrayLike, space: Space) -> Floats:
    """A user's rewards [state, action] or [state, action, next_state], 0 where unavailable."""
    array = as_floats(name, rewards)
    shape = (*space.shape, space.shape[0]) if array.ndim == 3 else space.shape
    array = np.array(broadcast(name, array, shape), order="C")
    array[~space.available] = 0
    require(name, array, np.isfinite(array), "finite")
    return array

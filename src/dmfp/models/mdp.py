"""A known Markov decision process."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from dmfp.arrays import Booleans, Floats, as_action_major, require_reward_sized
from dmfp.errors import InputError
from dmfp.models.alignment import model_arguments
from dmfp.models.layouts import Layout, ModelArray, from_pair_rows, in_standard_layout
from dmfp.models.model_arrays import (
    Labels,
    available_weights,
    checked_weights,
    pair_shape,
    pays_by_outcome,
    space_and_rewards,
)
from dmfp.models.outcomes import Outcomes, absorbing_states
from dmfp.models.space import Space
from dmfp.models.transitions import DenseTransitions, SparseTransitions, Transitions, reciprocal

if TYPE_CHECKING:
    import gymnasium

    from dmfp.io.tables.columns import Chosen
    from dmfp.io.tables.table import Source

# Below this share of non-zero entries, sparse products beat BLAS.
SPARSE_DENSITY = 0.15


@dataclass(frozen=True, eq=False)
class MDP:
    """A known Markov decision process, built by `from_arrays`, `from_table` or `from_gymnasium`.

    Attributes
    ----------
    space : Space
        The labels `states` and `actions`, and the masks `available` [state, action] and
        `terminal` [state].
    rewards : array [state, action]
        The expected reward of each pair.
    start : array [state] or None
        The start distribution, if the model has one.

    Examples
    --------
    >>> import dmfp
    >>> chain = dmfp.MDP.from_arrays([[0.5, 0.5], [0, 1]], [1, 0], states=["alive", "dead"])
    >>> chain
    MDP(2 states, 1 actions)
    >>> chain.space.terminal
    array([False,  True])
    """

    space: Space
    transitions: Transitions  # a batch of one
    rewards: Floats  # [state, action]: the expected reward, 0 where unavailable
    start: Floats | None = None  # [state]: probabilities, if the model names any
    listed: Outcomes | None = None  # the outcomes that it was built from, if any

    @classmethod
    def from_arrays(
        cls,
        transitions: ModelArray,
        rewards: ModelArray,
        *,
        available: ArrayLike | None = None,
        states: Labels | None = None,
        actions: Labels | None = None,
        layout: Layout | None = None,
        pairs: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> Self:
        """Build an MDP from arrays of probabilities and rewards.

        DataArrays, DataFrames and Series are matched by label, on state, action and next_state.

        Parameters
        ----------
        transitions : array, sparse matrix or list of sparse matrices
            Probabilities [state, action, next_state]; a SciPy sparse matrix with the row
            state * actions + action; a list with a sparse matrix for each action; or a Markov
            chain [state, next_state]. Rows within 1e-4 of summing to 1 are renormalised.
        rewards : float or array
            One number, [state], [state, action], or in any form that `transitions` may have. A
            reward of -inf makes the action unavailable. The limit on size is 1e60.
        available : array of bool [state, action], optional
            The actions that exist. Entries of the other pairs are ignored.
        states, actions : sequence, optional
            Labels. By default they are those of a labelled input, or else 0, 1, …
        layout : {"state_first", "action_first", "action_last"}, optional
            The axes of unlabelled arrays that have three: by default [state, action, next_state],
            or [action, state, next_state] as in pymdptoolbox, or [state, next_state, action].
        pairs : (array, array), optional
            QuantEcon's `s_indices` and `a_indices`: `transitions` and `rewards` then have a row
            for each of these pairs, and the other pairs are unavailable.

        Returns
        -------
        MDP
            An absorbing state with zero reward is terminal in it.

        Examples
        --------
        >>> import dmfp
        >>> wait, cut = [[0.1, 0.9], [0.1, 0.9]], [[1, 0], [1, 0]]
        >>> forest = dmfp.MDP.from_arrays(
        ...     [wait, cut], [[0, 0], [1, 2]], actions=["wait", "cut"], layout="action_first"
        ... )
        >>> dmfp.solve(forest, discount=0.9).v.values.round(2)
        array([ 8.95, 10.06])
        """
        if pairs is not None:
            if layout is not None:
                raise InputError("pairs says what each row is, so it cannot be given with layout")
            count = None if actions is None else len(actions)
            transitions, rewards = from_pair_rows(pairs, transitions, rewards, count)
        names = ("transitions", "rewards")
        transitions, rewards = in_standard_layout(layout, names, transitions, rewards)
        states, actions, (transitions, rewards, available) = model_arguments(
            states, actions, transitions=transitions, rewards=rewards, available=available
        )
        weights = checked_weights("transitions", transitions)
        shape = pair_shape(weights)
        space, payoffs = space_and_rewards("rewards", rewards, shape, available, states, actions)
        weights, totals = available_weights("transitions", weights, space)
        listed = sparse.issparse(weights)
        some = weights if listed else weights[:: 1 + len(weights) // 20]
        filled = some.nnz if listed else np.count_nonzero(some > 0)
        dense = filled > SPARSE_DENSITY * math.prod(some.shape)
        if dense != listed and not pays_by_outcome(payoffs):
            return cls._from_rows(space, weights, totals, payoffs)
        outcomes = Outcomes.from_sparse(weights) if listed else Outcomes.from_dense(weights)
        return cls.from_outcomes(space, outcomes.paying(payoffs))

    @classmethod
    def from_table(
        cls,
        source: "Source",
        *,
        dead_ends: str | None = None,
        columns: "Chosen | None" = None,
        decimal: str | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """Read an MDP from a table with a row for each possible transition.

        Parameters
        ----------
        source : path, DataFrame, Arrow table or dict of arrays
            Rows of state, action, next_state, probability, reward and, if wanted, done. Rows that
            repeat a next state add up, and a pair with no rows is unavailable.
        dead_ends : {"terminal"}, optional
            Make a next state that has no rows of its own terminal. By default it is refused.
        columns : mapping, optional
            From roles to the names in the header, where those are unusual.
        decimal : {".", ","}, optional
            The decimal mark, if the file leaves it in doubt.
        encoding : str, default "utf-8"
            Of a text file.

        Returns
        -------
        MDP
            With the table's labels.

        Examples
        --------
        >>> import dmfp, pandas as pd
        >>> rows = [("in", "play", "in", 0.75, 1), ("in", "play", "out", 0.25, 1)]
        >>> names = ["state", "action", "next_state", "probability", "reward"]
        >>> game = dmfp.MDP.from_table(pd.DataFrame(rows, columns=names), dead_ends="terminal")
        >>> dmfp.solve(game, discount=1).v.values.round(2)
        array([4., 0.])
        """
        from dmfp.io.model_tables import read_model

        return cls.from_outcomes(*read_model(source, columns, decimal, encoding, dead_ends))

    @classmethod
    def from_gymnasium(cls, env: "gymnasium.Env") -> Self:
        """Read the model of a Gymnasium toy-text environment from its table `P`.

        Parameters
        ----------
        env : gymnasium.Env
            The environment. One whose steps differ from its table is refused: under a wrapper
            that may change states, actions or rewards, or Taxi with a fickle passenger.

        Returns
        -------
        MDP
            With the environment's start distribution. `terminated` ends an episode. A time limit
            is left out: pass it to `solve` as the horizon.

        Examples
        --------
        >>> import dmfp, gymnasium
        >>> lake = dmfp.MDP.from_gymnasium(gymnasium.make("FrozenLake-v1"))
        >>> round(float(dmfp.solve(lake, discount=1, horizon=100).v[0]), 3)
        0.744
        """
        from dmfp.io.gymnasium_models import gymnasium_model

        return cls.from_outcomes(*gymnasium_model(env))

    @classmethod
    def from_outcomes(cls, space: Space, outcomes: Outcomes, start: Floats | None = None) -> Self:
        """Build an MDP from outcomes that hold probabilities and whole rewards.

        This is for the package's own readers and environments; the other constructors call it.
        """
        require_reward_sized("the outcomes' rewards", outcomes.reward)
        totals = outcomes.total(outcomes.weight)
        space.require_unit_rows(totals)
        outcomes = replace(outcomes, weight=outcomes.weight / outcomes.of_pair(totals))
        space = replace(space, terminal=space.terminal | outcomes.absorbing())
        transitions: Transitions = SparseTransitions.from_outcomes(outcomes)
        if len(outcomes) > SPARSE_DENSITY * totals.size * len(totals) and not outcomes.ends.any():
            transitions = DenseTransitions.normalising(transitions.probabilities())
        rewards = outcomes.total(outcomes.weight * outcomes.reward)
        return cls(space, transitions, rewards, start, outcomes)

    @classmethod
    def _from_rows(cls, space: Space, weights: Any, totals: Floats, rewards: Floats) -> Self:
        """From `available_weights` in their best form already, with no list of outcomes."""
        states, actions = space.shape
        space.require_unit_rows(totals)
        scale = as_action_major(reciprocal(totals)[None])
        transitions: Transitions
        if sparse.issparse(weights):
            transitions = SparseTransitions((weights,), scale)
        else:
            transitions = DenseTransitions(weights[None], scale)
        # Only states that pay nothing and mostly stay need their rows listed.
        state = np.flatnonzero(np.abs(rewards) @ np.ones(actions) == 0)
        if len(state):
            rows = weights.reshape(-1, states)
            pairs = actions * state[:, None] + np.arange(actions)
            staying = rows[pairs.ravel(), state.repeat(actions)].reshape(pairs.shape)
            mostly = (2 * staying >= totals[state]).all(axis=-1)
            state, (row, next_state) = state[mostly], rows[pairs[mostly].ravel()].nonzero()
            absorbing = absorbing_states(states, state[row // actions], next_state, False)
            space = replace(space, terminal=absorbing & np.isin(np.arange(states), state))
        return cls(space, transitions, rewards)

    @cached_property
    def outcomes(self) -> Outcomes:
        """Every outcome with its probability and reward, for simulation."""
        rows = self.transitions
        if self.listed is not None:
            return self.listed
        if isinstance(rows, DenseTransitions) or rows.uniform is not None or len(rows.parts) > 1:
            return Outcomes.from_dense(rows.probabilities()[0]).paying(self.rewards)
        outcomes = Outcomes.from_sparse(rows.parts[0]).paying(self.rewards)
        return replace(outcomes, weight=outcomes.weight * outcomes.of_pair(rows.scale[0]))

    @property
    def resting(self) -> Booleans:
        """The terminal states [state] in which the process waits, since no row there is `done`."""
        ending = self.transitions.ending
        return self.space.terminal if ending is None else self.space.terminal & ~ending.any(axis=-1)

    def __repr__(self) -> str:
        return "MDP({} states, {} actions)".format(*self.space.shape)

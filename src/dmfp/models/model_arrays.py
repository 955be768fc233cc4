"""Check the arrays that describe an MDP or a belief, once they are in the standard layout."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from dmfp.arrays import Floats, as_floats, broadcast, require_nonnegative, require_reward_sized
from dmfp.errors import InputError
from dmfp.models.layouts import shape_advice
from dmfp.models.outcomes import Outcomes
from dmfp.models.space import Space

Labels = Sequence[Hashable] | np.ndarray


def checked_weights(name: str, weights: Any) -> Floats | Outcomes:
    """A private copy of row weights: [state, action, next_state] if dense, and else listed."""
    if sparse.issparse(weights):
        return Outcomes.from_sparse(name, weights)
    dense = as_floats(name, weights)
    if dense.ndim != 3 or dense.shape[0] != dense.shape[2]:
        raise InputError(
            f"{name} has shape {dense.shape}; expected (states, actions, states)"
            + shape_advice(dense.shape)
        )
    return dense


def available_weights(name: str, weights: Floats | Outcomes, space: Space) -> Floats | Outcomes:
    """The `checked_weights`, emptied for unavailable pairs, whose entries may be anything."""
    if isinstance(weights, Outcomes):
        return weights.select(weights.of_pair(space.available))
    weights[~space.available] = 0
    require_nonnegative(name, weights)
    return weights


def by_pair(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """A scalar, an array [state] or an array [state, action], as the last of those."""
    array = as_floats(name, values)
    return broadcast(name, array[:, None] if array.shape == shape[:1] else array, shape)


def space_and_rewards(
    name: str,
    rewards: Any,
    shape: tuple[int, ...],
    available: ArrayLike | None,
    states: Labels | None,
    actions: Labels | None,
) -> tuple[Space, Any]:
    """The space of that `shape`, and its rewards, which are 0 where a pair is unavailable.

    The rewards come back as [state, action], as [state, action, next_state], or as a sparse matrix
    with a row for each pair. A reward of -inf makes its pair unavailable.
    """
    if sparse.issparse(rewards):
        if rewards.shape != (expected := (shape[0] * shape[1], shape[0])):
            raise InputError(f"sparse {name} has shape {rewards.shape}; expected {expected}")
        matrix = sparse.csr_array(rewards)
        require_reward_sized(f"{name}.data", as_floats(name, matrix.data))
        return Space.create(shape, available, states, actions), matrix.astype(float)
    array = as_floats(name, rewards)
    if array.ndim == 3:
        array = np.array(broadcast(name, array, (*shape, shape[0])), order="C")
    else:
        array = np.array(by_pair(name, array, shape), order="C")
    barred = (array == -np.inf).all(axis=-1) if array.ndim == 3 else array == -np.inf
    space = Space.create(shape, available, states, actions, barred)
    array[~space.available] = 0
    require_reward_sized(name, array)
    return space, array


def pays_by_outcome(rewards: Any) -> bool:
    """Whether the rewards from `space_and_rewards` depend on the next state."""
    return bool(sparse.issparse(rewards) or rewards.ndim == 3)

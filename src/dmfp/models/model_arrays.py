"""Check the arrays that describe an MDP or a belief, once they are in the standard layout."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from dmfp.arrays import (
    Floats,
    as_floats,
    broadcast,
    require_nonnegative,
    require_reward_sized,
    surely_nonnegative,
)
from dmfp.errors import InputError
from dmfp.models.layouts import shape_advice
from dmfp.models.space import Space

Labels = Sequence[Hashable] | np.ndarray

CACHED_WEIGHTS = 1 << 15  # copied, checked and summed while they are in the cache


def checked_weights(name: str, weights: Any) -> Floats | sparse.csr_array:
    """Row weights as [state, action, next_state], or as a private CSR with a row for each pair."""
    if sparse.issparse(weights):
        if weights.ndim != 2 or not weights.shape[1] or weights.shape[0] % weights.shape[1]:
            raise InputError(
                f"sparse {name} has shape {weights.shape}; expected (states * actions, states)"
            )
        rows = weights if weights.format == "csr" else weights.tocoo()
        values = as_floats(name, rows.data)
        require_nonnegative(f"{name}.data", values)
        if rows.format == "coo":
            return sparse.csr_array((values, rows.coords), rows.shape)
        index = np.int32 if max(rows.nnz, *rows.shape) < 1 << 31 else np.int64
        places = (rows.indices.astype(index), rows.indptr.astype(index))
        return sparse.csr_array((values, *places), rows.shape)
    dense = as_floats(name, weights, copy=False)
    if dense.ndim != 3 or dense.shape[0] != dense.shape[2]:
        raise InputError(
            f"{name} has shape {dense.shape}; expected (states, actions, states)"
            + shape_advice(dense.shape)
        )
    return dense


def pair_shape(weights: Floats | sparse.csr_array) -> tuple[int, int]:
    """The numbers of states and of actions of the `checked_weights`."""
    states = weights.shape[-1]
    return states, weights.shape[1] if weights.ndim == 3 else weights.shape[0] // states


def available_weights(name: str, weights: Any, space: Space) -> tuple[Any, Floats]:
    """A private form of the `checked_weights`, and the sums of its rows [state, action].

    It is emptied for unavailable pairs, whose entries may be anything.
    """
    ones, everywhere = np.ones(space.shape[0]), space.available.all()
    if sparse.issparse(weights):
        if not everywhere:
            weights.data *= space.available.ravel().repeat(np.diff(weights.indptr))
            weights.eliminate_zeros()
        return weights, (weights @ ones).reshape(space.shape)
    own, totals, valid = np.empty(weights.shape), np.empty(space.shape), True
    step = max(1, CACHED_WEIGHTS // weights[0].size)
    for first in range(0, len(own), step):
        rows, span = own[first : first + step], slice(first, first + step)
        rows[...] = weights[span]
        if not everywhere:
            rows[~space.available[span]] = 0
        valid &= surely_nonnegative(rows)
        with np.errstate(invalid="ignore", over="ignore"):  # such rows are refused
            np.matmul(rows.reshape(-1, len(ones)), ones, out=totals[span].reshape(-1))
    if not valid:
        require_nonnegative(name, own)
    return own, totals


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

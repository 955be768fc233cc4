"""A schedule as the labelled array policy(step, state, action), and the way back.

A long horizon's array is not held: xarray reads the steps that are asked for, as from a file.
"""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing

from dmfp.api.results import labelled
from dmfp.arrays import Floats
from dmfp.models.space import Space
from dmfp.solvers.schedule import Schedule

MAX_HELD_ENTRIES = 1 << 16  # a larger policy is worked out when it is read
DIMS = ("step", "state", "action")


class ScheduleArray(BackendArray):
    """The rules of a schedule, as an array [step, state, action] that is read on demand."""

    def __init__(self, schedule: Schedule, space: Space) -> None:
        self.schedule, self.space = schedule, space
        self.shape, self.dtype = (schedule.horizon, *space.shape), np.dtype(float)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Floats:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self.read)

    def read(self, key: tuple[int | slice | np.ndarray, ...]) -> Floats:
        """The entries at these steps, states and actions, each axis indexed by itself."""
        steps, states, actions = (
            np.arange(*part.indices(size)) if isinstance(part, slice) else np.asarray(part)
            for part, size in zip(key, self.shape, strict=True)
        )
        steady = self.schedule.horizon - self.schedule.varying_steps
        distinct, places = np.unique(np.maximum(steps, steady), return_inverse=True)
        rules = np.empty((len(distinct), *states.shape, *actions.shape))
        batch = max(1, MAX_HELD_ENTRIES // self.space.available.size)
        for first in range(0, len(distinct), batch):
            whole = np.array(
                list(map(self.schedule.rule, distinct[first : first + batch].tolist()))
            )
            whole = with_terminal_rows(whole, self.space)
            rules[first : first + batch] = whole[:, states][..., actions]
        return np.asarray(rules[places.reshape(steps.shape)])


def with_terminal_rows(policy: Floats, space: Space) -> Floats:
    """The `policy` [..., state, action], with even probabilities in terminal states."""
    if not space.terminal.any():
        return policy
    return np.where(space.terminal[:, None], space.uniform_policy, policy)


def step_policy(schedule: Schedule, space: Space) -> xr.DataArray:
    """The schedule as probabilities on (step, state, action), where step 0 comes first."""
    return labelled(space, {"policy": schedule_data(schedule, space)}, {}).policy


def schedule_data(schedule: Schedule, space: Space) -> Any:
    """The data [step, state, action] of a `step_policy`: an array if small, or else read lazily."""
    array = ScheduleArray(schedule, space)
    if array.size <= MAX_HELD_ENTRIES:
        return array.read((slice(None),) * len(DIMS))
    # These wrappers are those of an opened file: read when indexed, and kept once loaded.
    lazy: Any = indexing.LazilyIndexedArray(array)
    return indexing.MemoryCachedArray(indexing.CopyOnWriteArray(lazy))


def unread_schedule(policy: object) -> ScheduleArray | None:
    """The array behind a `step_policy` that has been neither loaded, indexed nor relabelled."""
    if not (isinstance(policy, xr.DataArray) and policy.dims == DIMS):
        return None
    data = getattr(policy.variable, "_data", None)
    while isinstance(data, indexing.MemoryCachedArray | indexing.CopyOnWriteArray):
        data = data.array
    if not (
        isinstance(data, indexing.LazilyIndexedArray) and isinstance(data.array, ScheduleArray)
    ):
        return None
    array = data.array
    whole = len(data.key.tuple) == len(DIMS) and all(
        isinstance(part, slice) and part.indices(size) == (0, size, 1)
        for part, size in zip(data.key.tuple, array.shape, strict=True)
    )
    labels = (pd.RangeIndex(array.shape[0]), array.space.states, array.space.actions)
    named = all(policy.get_index(d).equals(pd.Index(k)) for d, k in zip(DIMS, labels, strict=True))
    return array if whole and named else None

"""The rows of a log, placed among the states and actions of a belief that exists already."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmfp.arrays import Integers
from dmfp.errors import InputError
from dmfp.logs.log import Log
from dmfp.models.alignment import positions
from dmfp.models.belief import Belief
from dmfp.models.updating import Observations


def observations(log: Log, belief: Belief) -> Observations:
    """A row with `done` is an ending, unless the belief has it enter a terminal state."""
    space, (states, actions) = belief.space, belief.space.shape
    done = np.zeros(len(log.state), bool) if log.done is None else log.done
    count = np.ones(len(log.state)) if log.count is None else log.count
    state = _placed("state", log.states, log.state, space.states)
    action = np.zeros_like(state)
    if log.reading.has_actions or actions > 1:
        action = _placed("action", log.actions, log.action, space.actions)
    _placed("state", log.states, log.next_state[~done], space.states)
    entered = np.append(_positions(log.states, space.states), -1)[log.next_state]
    pair = state * actions + action
    barred = np.bincount(pair, count, states * actions).reshape(space.shape) * ~space.available > 0
    if (barred & ~space.terminal[:, None]).any():
        raise InputError(f"the rows take an unavailable action: {space.name_pair(barred)}")
    lists_ending = belief.counts.total(belief.counts.ends).ravel()[pair] > 0
    ends = done & (lists_ending | ~np.append(space.terminal, False)[entered])
    kept = (count > 0) & ~space.terminal[state]  # nothing is learned after the end
    columns = (pair, np.where(ends, states, entered), count, log.reward)
    return Observations(*(column[kept] for column in columns))


def _positions(labels: NDArray[Any], known: NDArray[Any]) -> Integers:
    """A log's labels are text, even where the belief's are numbers."""
    return positions(labels, known.astype(str).astype(object))


def _placed(role: str, labels: NDArray[Any], rows: Integers, known: NDArray[Any]) -> Integers:
    places = _positions(labels, known)[rows]
    if (places < 0).any():
        unknown = str(labels[rows[places.argmin()]])
        raise InputError(
            f"the rows have the {role} {unknown!r}, which the belief lacks; "
            f"its {role}s are such as {known[:3].tolist()}"
        )
    return places

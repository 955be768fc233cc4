"""Bring the array layouts of other tools to this package's own.

That is weights [state, action, next_state], or a sparse matrix with row state * actions + action.
"""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, cast

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike
from scipy import sparse

from dmfp.arrays import Floats, as_floats
from dmfp.errors import InputError
from dmfp.models.alignment import LABELLED, MODEL_DIMS, labelled_chain

Layout = Literal["state_first", "action_first", "action_last"]
SparseMatrix: TypeAlias = sparse.sparray | sparse.spmatrix
ModelArray = (
    ArrayLike | SparseMatrix | Sequence[SparseMatrix] | xr.DataArray | pd.DataFrame | pd.Series
)

# Where each layout has its state, action and next state.
AXES: dict[str, tuple[int, int, int]] = {
    "state_first": (0, 1, 2),
    "action_first": (1, 0, 2),
    "action_last": (0, 2, 1),
}


def in_standard_layout(
    layout: Layout | None, names: tuple[str, str], weights: Any, rewards: Any
) -> tuple[Any, Any]:
    """A user's row `weights` and `rewards`, called `names`, with their axes in our order."""
    if layout is not None and layout not in tuple(AXES):
        raise InputError(f"layout is {layout!r}; choose from {', '.join(AXES)}")
    by_action, paid_by_action = _is_matrix_list(weights), _is_matrix_list(rewards)
    reward_layout: Layout | None = "action_first" if paid_by_action else layout
    weights, rewards = _as_array(names[0], weights), _as_array(names[1], rewards)
    if _is_square(weights):  # a Markov chain, whose rewards may go by the next state too
        if _is_square(rewards):
            rewards, reward_layout = _with_one_action(names[1], rewards), None
        weights, layout = _with_one_action(names[0], weights), None
    weights = _arranged(names[0], weights, "action_first" if by_action else layout)
    shape = getattr(weights, "shape", ())[:2]
    if sparse.issparse(weights) and weights.ndim == 2:
        shape = (weights.shape[1], weights.shape[0] // max(weights.shape[1], 1))
        if by_action and reward_layout is None:
            reward_layout = _layout_of_rewards(names[1], rewards, shape)
        if isinstance(rewards, np.ndarray) and rewards.shape == weights.shape[:1]:
            stacked = by_action or layout == "action_first"
            return weights, rewards.reshape(shape[::-1]).T if stacked else rewards.reshape(shape)
    if sparse.issparse(rewards) and rewards.shape == shape:
        return weights, rewards.toarray()
    return weights, _arranged(names[1], rewards, reward_layout)


def shape_advice(shape: tuple[int, ...]) -> str:
    """What to pass if dense weights of this wrong shape are in another layout."""
    for layout, (state, _, next_state) in AXES.items():
        if len(shape) == 3 and shape[state] == shape[next_state]:
            names = np.array(["state", "action", "next_state"])[np.argsort(AXES[layout])]
            return f'; if it is [{", ".join(names)}], pass layout="{layout}"'
    if len(shape) == 2:
        return "; if it has a row for each pair, pass their (states, actions) as pairs="
    return ""


def from_pair_rows(
    pairs: tuple[ArrayLike, ArrayLike], weights: Any, rewards: Any, actions: int | None
) -> tuple[Any, Floats]:
    """Weights and rewards with a row for each of the listed `pairs`, as QuantEcon has them.

    The other pairs get a reward of -inf, which makes them unavailable.
    """
    rows = weights if sparse.issparse(weights) else as_floats("transitions", weights)
    paid, index = as_floats("rewards", rewards), as_floats("pairs", cast(ArrayLike, pairs))
    if not (rows.ndim == 2 and index.shape == (2, *paid.shape) == (2, rows.shape[0]) and paid.size):
        raise InputError(
            "with pairs=(states, actions), each of those, the rewards and the transitions need one "
            f"row for each pair; the shapes are {index.shape}, {paid.shape} and {rows.shape}"
        )
    states, entries = rows.shape[1], sparse.coo_array(rows)
    limits = [[states], [np.iinfo(np.int32).max // states if actions is None else actions]]
    if not ((index == np.round(index)) & (index >= 0) & (index < limits)).all():
        raise InputError("pairs must hold the positions of states and actions, counted from 0")
    state, action = index.astype(np.intp)
    actions = actions or int(action.max()) + 1
    pair = state * actions + action
    if len(np.unique(pair)) < len(pair):
        twice = divmod(int(np.bincount(pair).argmax()), actions)
        raise InputError("pairs lists state {}, action {} more than once".format(*twice))
    table = np.full((states, actions), -np.inf)
    table[state, action] = paid
    places = (pair[entries.row], entries.col)
    return sparse.coo_array((entries.data, places), shape=(table.size, states)), table


def _is_matrix_list(values: Any) -> bool:
    """Whether it is a list of matrices of which some are sparse: then one for each action."""
    boxed = isinstance(values, np.ndarray) and values.dtype == object and values.ndim == 1
    return (boxed or isinstance(values, list | tuple)) and any(map(sparse.issparse, values))


def _as_array(name: str, values: Any) -> Any:
    """Lists become arrays, and a list of sparse matrices is stacked, action by action."""
    if not _is_matrix_list(values):
        return as_floats(name, values) if isinstance(values, list | tuple) else values
    shapes = sorted({np.shape(matrix) for matrix in values})
    if len(shapes) > 1 or len(shapes[0]) != 2 or len(set(shapes[0])) != 1:
        raise InputError(
            f"{name} lists matrices of shape {' and '.join(map(str, shapes))}; expected one "
            "(states, states) matrix for each action"
        )
    return sparse.vstack([sparse.coo_array(matrix) for matrix in values])


def _is_square(values: Any) -> bool:
    """Whether it is one square matrix, from state to next state."""
    shape = getattr(values, "shape", ())
    if isinstance(values, xr.DataArray) and "action" in values.dims:
        return False
    return len(shape) == 2 and len(set(shape)) == 1


def _with_one_action(name: str, chain: Any) -> Any:
    if sparse.issparse(chain):  # it has a row for each pair already
        return chain
    return (
        labelled_chain(name, chain) if isinstance(chain, LABELLED) else np.asarray(chain)[:, None]
    )


def _arranged(name: str, values: Any, layout: Layout | None) -> Any:
    """An array with three axes, or its sparse form, in our order. Others are left as they are."""
    axes = AXES[layout or "state_first"]
    if not sparse.issparse(values):
        if np.ndim(values) != 3:
            return values
        if not isinstance(values, xr.DataArray):
            return np.transpose(values, axes)
        # Named dimensions go by their names, and only xarray's default ones by the layout.
        names = {f"dim_{axis}": dim for axis, dim in zip(axes, MODEL_DIMS, strict=True)}
        return values.rename(names) if set(values.dims) == set(names) else values
    if values.ndim == 2 and axes == AXES["state_first"]:
        return values
    entries = sparse.coo_array(values)
    if entries.ndim == 2:
        rows, states = entries.shape
        if axes != AXES["action_first"] or not states or rows % states:
            raise InputError(
                f"sparse {name} has shape {entries.shape}; pass a list with a (states, states) "
                "matrix for each action"
            )
        entries = entries.reshape((rows // states, states, states))
    if entries.ndim != 3:
        return entries
    entries = entries.transpose(axes)
    if entries.shape[0] != entries.shape[2]:
        raise InputError(f"sparse {name} has shape {values.shape}{shape_advice(values.shape)}")
    return entries.reshape((-1, entries.shape[2]))


def _layout_of_rewards(name: str, rewards: Any, shape: tuple[int, int]) -> Layout | None:
    """The layout of dense rewards by outcome, beside transitions that are listed by action."""
    if not (isinstance(rewards, np.ndarray) and rewards.ndim == 3):
        return None
    if shape[0] == shape[1] > 1:
        raise InputError(
            f"with as many states as actions, the order of the axes of {name} is in doubt; pass "
            'layout="action_first" or layout="state_first"'
        )
    return "state_first" if rewards.shape[:2] == shape else "action_first"

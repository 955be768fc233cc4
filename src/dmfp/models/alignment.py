"""Match DataArrays, DataFrames and Series by their labels. Plain arrays go by position."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from dmfp.arrays import Floats, Integers, as_floats
from dmfp.errors import InputError
from dmfp.models.space import Space, as_labels, label_key, label_list, label_text, parts_key

LABELLED = (xr.DataArray, pd.DataFrame, pd.Series)
MODEL_DIMS = ("state", "action", "next_state")


def positions(given: Iterable[Any], known: NDArray[Any]) -> Integers:
    """The place of each label among the `known` ones, or -1."""
    labels = label_list(given)
    if known.dtype != object:
        return _places(labels, known)
    # The labels of a file are text, even where they look like numbers.
    places = _places(list(map(label_text, labels)), known)
    # Failing that, 1 stands for 1.0, and a tuple for a state in several columns, if only one fits.
    for key, kind in ((label_key, object), (parts_key, tuple)):
        missed = [index for index in np.flatnonzero(places < 0) if isinstance(labels[index], kind)]
        if missed:
            keys = pd.Index(list(map(key, known)), object)
            single = np.flatnonzero(~keys.duplicated(keep=False))
            found = _places([key(labels[index]) for index in missed], keys[single])
            places[missed] = np.append(single, -1)[found]
    return places


def label_index(labels: Iterable[Any]) -> pd.Index:
    """An index in which a tuple is one label, and a narrow float keeps its own digits."""
    wide = [float(str(label)) if isinstance(label, np.floating) else label for label in labels]
    return pd.Index(wide, tupleize_cols=False)


def _places(labels: list[Any], known: NDArray[Any] | pd.Index) -> Integers:
    return np.array(pd.Index(known).get_indexer(label_index(labels)))


def aligned(name: str, values: Any, space: Space, dims: tuple[str, ...]) -> Floats:
    """An array over `dims` in the model's order. Labels that `values` lacks get 0.

    A dimension other than state and action may have any length.
    """
    labels: dict[Hashable, Any] = {"state": space.states, "action": space.actions}
    if isinstance(values, Mapping):
        values = pd.Series(list(values.values()), label_index(values))
    if isinstance(values, LABELLED):
        array = _reordered(name, _over(name, values, dims), labels, partial=True)
    else:
        array = as_floats(name, values)
    shape = tuple(len(labels[dim]) if dim in labels else len(array) for dim in dims)
    if array.shape != shape:
        raise InputError(
            f"{name} has shape {array.shape}; expected {shape}, by {' and '.join(dims)}"
        )
    return array


def model_arguments(states: Any, actions: Any, **arrays: Any) -> tuple[Any, Any, list[Any]]:
    """The labels of a model's states and actions, and its `arrays` as plain ones in that order."""
    tables = {
        name: _over(name, values, MODEL_DIMS[: values.ndim])
        for name, values in arrays.items()
        if isinstance(values, LABELLED) and values.ndim
    }
    if tables:
        plain = [name for name in arrays if name not in tables and not _is_scalar(arrays[name])]
        states = _model_labels("states", states, ("state", "next_state"), tables, plain)
        actions = _model_labels("actions", actions, ("action",), tables, plain)
        labels: dict[Hashable, Any] = {"state": states, "action": actions, "next_state": states}
        arrays |= {name: _reordered(name, table, labels) for name, table in tables.items()}
    return states, actions, list(arrays.values())


def labelled_chain(name: str, values: Any) -> xr.DataArray:
    """A labelled matrix from state to next state, as the array of a model with one action."""
    return _over(name, values, ("state", "next_state")).expand_dims("action", 1)


def paired(**arrays: Any) -> list[Any]:
    """Lay labelled arrays out to broadcast against the first one that has the most dimensions."""
    if not all(isinstance(values, LABELLED) for values in arrays.values()):
        return list(arrays.values())
    leader = max(arrays, key=lambda name: arrays[name].ndim)
    dims = [f"dim_{i}" if dim is None else dim for i, dim in enumerate(_names(arrays[leader]))]
    indexes = _over(leader, arrays[leader], dims).indexes
    labels = {dim: as_labels(f"the {dim} axis of {leader}", indexes[dim]) for dim in indexes}
    laid = []
    for name, values in arrays.items():
        own = [dim for dim in dims if dim in _names(values)]
        own = own if len(own) == values.ndim else dims[len(dims) - values.ndim :]
        array = _reordered(name, _over(name, values, own), labels)
        laid.append(np.expand_dims(array, [i for i, dim in enumerate(dims) if dim not in own]))
    return laid


def _is_scalar(values: Any) -> bool:
    return not isinstance(values, Sequence) and getattr(values, "ndim", 0) == 0


def _names(values: Any) -> list[Hashable]:
    return list(values.dims) if isinstance(values, xr.DataArray) else [a.name for a in values.axes]


def _over(name: str, values: Any, dims: Sequence[Hashable]) -> xr.DataArray:
    """`values` on `dims`. Axes go by their names; unnamed ones take the rest in order."""
    names, from_pandas = _names(values), not isinstance(values, xr.DataArray)
    indexes = values.axes if from_pandas else [values.indexes.get(dim) for dim in names]
    if any(isinstance(index, pd.MultiIndex) for index in indexes):
        raise InputError(f"{name} has a MultiIndex; unstack it, so that each axis has one label")
    free = (dim for dim in dims if dim not in names)
    placed = [
        next(free, dim) if dim not in dims and (from_pandas or dim == f"dim_{axis}") else dim
        for axis, dim in enumerate(names)
    ]
    if len(placed) != len(dims) or set(placed) != set(dims):
        raise InputError(f"{name} has dimensions {tuple(placed)}; expected {tuple(dims)}")
    coords = {d: i.rename(d) for d, i in zip(placed, indexes, strict=True) if i is not None}
    if "next_state" in dims and "state" in coords and "next_state" not in coords:
        square = values.shape[placed.index("next_state")] == len(coords["state"])
        coords |= {"next_state": coords["state"].rename("next_state")} if square else {}
    return xr.DataArray(values.to_numpy(), coords, placed).transpose(*dims)


def _reordered(
    name: str, table: xr.DataArray, labels: Mapping[Hashable, Any], partial: bool = False
) -> Floats:
    array = as_floats(name, table.values)
    for axis, dim in enumerate(table.dims):
        given, known = table.indexes.get(dim), labels.get(dim)
        if given is None or known is None:
            continue
        places = positions(given, known)
        strange = given[(places < 0) | pd.Index(places).duplicated()].tolist()
        if strange:
            raise InputError(
                f"{name} has an unknown or repeated {dim}, {strange[0]!r}; "
                f"the labels are such as {known[:3].tolist()}"
            )
        if len(places) < len(known) and not partial:
            raise InputError(f"{name} lacks the {dim} {np.delete(known, places).tolist()[0]!r}")
        if not np.array_equal(places, np.arange(len(known))):
            moved = np.zeros((*array.shape[:axis], len(known), *array.shape[axis + 1 :]))
            moved[(slice(None),) * axis + (places,)] = array
            array = moved
    return array


def _model_labels(
    kind: str,
    stated: Any,
    dims: tuple[str, ...],
    tables: Mapping[str, xr.DataArray],
    plain: list[str],
) -> NDArray[Any] | None:
    """The `stated` labels, or else the first that a table has, if they leave no order in doubt."""
    if stated is not None:
        return as_labels(kind, stated)
    axes = [(n, t.indexes.get(d)) for n, t in tables.items() for d in dims if d in t.dims]
    orders = [as_labels(f"the {kind} of {n}", index) for n, index in axes if index is not None]
    if not orders:
        return None
    first, counted = orders[0].tolist(), list(range(len(orders[0])))
    rivals = [counted, *(order.tolist() for order in orders)]
    unlabelled = plain + [name for name, index in axes if index is None]
    if unlabelled and any(order != first and set(order) == set(first) for order in rivals):
        raise InputError(
            f"{unlabelled[0]} has no labels for its {kind}, and the other arguments leave their "
            f"order in doubt; give it with {kind}="
        )
    return orders[0]

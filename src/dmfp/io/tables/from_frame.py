"""Turn the columns of a DataFrame into Arrow cells."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dmfp.errors import InputError
from dmfp.io.tables.columns import Plan, shown
from dmfp.models.space import label_list, label_text

MAX_SPELT_TUPLES = 100_000  # with more, they are measurements, and spelling each would be slow


def frame_columns(frame: pd.DataFrame, plan: Plan, name: str) -> dict[int, Any]:
    """The cells of each column of the plan. One with no role is left out if it cannot be read."""
    cells = {}
    for place in plan.places:
        try:
            cells[place] = _cells(frame.iloc[:, place], place in plan.numbers)
        except (TypeError, ValueError, OverflowError, pa.ArrowException):
            if any(place in places for places in plan.roles.values()):
                raise InputError(
                    f"{name}: column {shown(frame.columns[place])} holds dicts, nested lists or "
                    "other objects; give each cell one label or number, with a column for each part"
                ) from None
    return cells


def _cells(column: pd.Series, numeric: bool) -> pa.Array | pa.ChunkedArray:
    if isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_fixed_size_list(
        column.dtype.pyarrow_dtype
    ):
        return _one_chunk(pa.array(column))
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    typed = column.dtype.kind in "biufMm" or isinstance(column.dtype, pd.StringDtype)
    if typed and column.dtype != np.float16:
        return pa.array(column, from_pandas=True)
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # lists or arrays, as simulators give for a state
        with suppress(TypeError, ValueError):
            return _vectors(column)
        codes, distinct = pd.factorize(column.map(_as_tuple, na_action="ignore"))
    if len(distinct) > (0 if numeric else MAX_SPELT_TUPLES) and isinstance(distinct[0], tuple):
        with suppress(TypeError, ValueError):
            return _vectors(column)
    values = label_list(distinct)
    labels = [*(map(int, values) if all(map(is_whole, values)) else map(label_text, values))]
    if codes.min() < 0:
        codes = np.where(codes < 0, len(labels), codes)
        return pa.DictionaryArray.from_arrays(codes.astype(np.int32), [*labels, None])
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32), labels)


def is_whole(value: object) -> bool:
    """Whether a label is an integer. A missing value turns a column of integers into floats."""
    if isinstance(value, bool) or not isinstance(value, int | float | np.integer | np.floating):
        return False
    return bool(abs(float(value)) < 2**63 and value == int(value))


def _as_tuple(cell: object) -> object:
    if isinstance(cell, Mapping | set):
        raise TypeError
    return tuple(np.ravel(cell)) if isinstance(cell, list | np.ndarray) else cell


def _vectors(column: pd.Series) -> pa.Array:
    missing = column.isna().to_numpy()
    present = np.array(column[~missing].tolist())
    if present.dtype.kind not in "iuf" or present.ndim < 2:
        raise TypeError
    rows = np.zeros((len(column), present[0].size), present.dtype)
    rows[~missing] = present.reshape(len(present), -1)
    return vector_cells(rows, missing)


def vector_cells(rows: np.ndarray, missing: np.ndarray) -> pa.Array:
    """An array [row, entry] as one column."""
    entries = pa.array(rows.astype(np.float32).ravel() if rows.dtype == "f2" else rows.ravel())
    return pa.FixedSizeListArray.from_arrays(entries, rows.shape[1], mask=pa.array(missing))


def _one_chunk(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells

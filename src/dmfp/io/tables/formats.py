"""Files and objects that are not delimited text, as DataFrames. A library reads each format."""

from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dmfp.errors import InputError
from dmfp.io.tables.columns import NAMES, Chosen, Form, listed, name_key
from dmfp.io.tables.from_frame import vector_cells
from dmfp.io.tables.header import HEADER_WITHIN, header_score
from dmfp.io.tables.text_file import OPENERS, TextFile

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson", ".json")
ROLE_NAMES = {name for groups in NAMES.values() for group in groups for name in group.split()}


def _read_npz(path: Path) -> pd.DataFrame:
    with np.load(path, allow_pickle=False) as arrays:
        return frame_of_arrays(dict(arrays), str(path))


# Nullable types keep a long integer exact beside a missing value.
BINARY: dict[str, Callable[[Path], pd.DataFrame]] = {
    **dict.fromkeys(
        (".parquet", ".pq"), lambda path: pd.read_parquet(path, dtype_backend="numpy_nullable")
    ),
    **dict.fromkeys(
        (".arrow", ".feather", ".ipc"),
        lambda path: frame_of_arrow(pa.ipc.open_file(path).read_all()),
    ),
    ".arrows": lambda path: frame_of_arrow(pa.ipc.open_stream(path).read_all()),
    ".npz": _read_npz,
}


def frame_of_file(file: TextFile, form: Form, chosen: Chosen) -> pd.DataFrame | None:
    """The file's table, with the number of each row as the user sees it in its index.

    None for a suffix of no other format, since that file is delimited text.
    """
    path, suffix = file.path, file.path.suffix.lower()
    inner = path.with_suffix("").suffix.lower() if suffix in OPENERS else suffix
    if suffix not in BINARY and suffix not in WORKBOOKS and inner not in JSON_LINES:
        return None
    try:
        if suffix in WORKBOOKS:
            sheets = pd.read_excel(
                path, None, header=None, dtype=object, na_filter=False, engine="calamine"
            )
        elif suffix in BINARY:
            frame = BINARY[suffix](path)
        else:
            frame = _read_json_lines(file)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read as {inner.lstrip('.')}: {reason}") from None
    if suffix in WORKBOOKS:
        return _table_of_workbook(sheets, form, chosen, path)
    frame = with_named_index(frame)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def _read_json_lines(file: TextFile) -> pd.DataFrame:
    with TextFile(
        file.path, "utf-8-sig" if file.encoding == "utf-8" else file.encoding
    ).opened() as text:
        as_typed = {"dtype": False, "convert_dates": False, "precise_float": True}
        with pd.read_json(text, lines=True, chunksize=100_000, **as_typed) as chunks:
            frame = pd.concat(chunks)
    if frame.shape[0] == 1 and frame.map(lambda cell: isinstance(cell, dict)).all(axis=None):
        raise InputError(
            f"{file.path} is one JSON value; save it with one object a line (in pandas, with "
            'to_json(orient="records", lines=True))'
        )
    return frame


def _table_of_workbook(
    sheets: Mapping[str, pd.DataFrame], form: Form, chosen: Chosen, path: Path
) -> pd.DataFrame:
    """The rows below the best header of any sheet."""
    best = {}
    for name, sheet in sheets.items():
        top = [[str(cell).strip() for cell in row] for row in sheet.head(HEADER_WITHIN).to_numpy()]
        scores = [header_score([*filter(None, row)], form, chosen) for row in top]
        if scores:
            best[name] = max(scores), scores.index(max(scores)), top[scores.index(max(scores))]
    if not best:
        raise InputError(f"{path} is empty; export the {form.kind} again")
    highest = max(score for score, _, _ in best.values())
    rivals = [name for name in best if best[name][0] == highest]
    if len(rivals) > 1:
        raise InputError(
            f"{path}: the sheets {listed(rivals)} could each be the {form.kind}; save the one that "
            "is meant as a file of its own, or join them"
        )
    _, line, header = best[rivals[0]]
    cells = sheets[rivals[0]].to_numpy(object)[line + 1 :]
    empty = cells == ""
    # Empty rows, and the header again where tables were joined, would hide each column's type.
    kept = ~empty.all(axis=1) & (cells != np.array(header, object)).any(axis=1)
    numbers = np.flatnonzero(kept) + line + 2
    return pd.DataFrame(np.where(empty, None, cells)[kept], numbers, header).infer_objects()


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The levels of the index that have names, as columns. An index of dates is called time."""
    if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex) and frame.index.name is None:
        frame = frame.rename_axis("time")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def frame_of_arrow(source: Any) -> pd.DataFrame:
    return pa.table(source).to_pandas(integer_object_nulls=True)


def frame_of_arrays(arrays: Mapping[Any, Any], name: str) -> pd.DataFrame:
    """Columns of one length. Other entries, such as metadata, are left out.

    The first axis counts the rows, and further axes make a vector.
    """
    columns = {
        str(key): _column(values)
        for key, values in arrays.items()
        if hasattr(values, "__len__")
        and not isinstance(values, str | bytes | Mapping | set)
        and getattr(values, "shape", None) != ()
    }
    lengths = {key: len(column) for key, column in columns.items()}
    known = {key: length for key, length in lengths.items() if name_key(key) in ROLE_NAMES}
    if len(set(known.values())) > 1:
        sizes = ", ".join(f"{key} has {length:,}" for key, length in known.items())
        raise InputError(
            f"{name}: the arrays differ in length ({sizes}); give each one a row a step"
        )
    if not columns:
        raise InputError(f"{name} has no arrays; map each column's name to its values")
    rows = mode((known or lengths).values())
    return pd.DataFrame({key: column for key, column in columns.items() if len(column) == rows})


def _column(values: Any) -> pd.Series:
    if isinstance(values, pd.Series):
        return values.reset_index(drop=True)
    if not hasattr(values, "__array__"):
        return pd.Series(list(values))
    array = np.asarray(values)
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype.kind == "S":
        array = np.char.decode(array, errors="replace")
    masked = (
        np.ma.getmaskarray(values) if np.ma.isMaskedArray(values) else np.zeros(len(array), bool)
    )
    if array.size > len(array):
        masked = np.asarray(masked.reshape(len(array), -1).any(axis=1))
        if array.dtype.kind in "biuf":
            cells = vector_cells(array.reshape(len(array), -1), masked)
            return pd.Series(cells, dtype=pd.ArrowDtype(cells.type))
        return pd.Series(list(array)).mask(masked)
    column, masked = pd.Series(array.ravel()), masked.ravel()
    return column.mask(masked) if masked.any() else column

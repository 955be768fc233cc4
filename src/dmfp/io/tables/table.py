"""The one reader behind logs, model tables and policies: a file or a DataFrame, by role."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from dmfp.arrays import Booleans, Integers
from dmfp.errors import InputError
from dmfp.io.tables.columns import NUMERIC, Chosen, Form, shown
from dmfp.io.tables.delimited import Layout, TextFile

MAX_ROWS = 100_000_000

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Coded:
    """A column as its distinct texts, and the position of each row's among them."""

    texts: list[str]
    codes: Integers
    whole: bool = False  # a DataFrame's column of integers, whose labels stay integers

    def rows_with(self, chosen: ArrayLike) -> Booleans:
        return np.array(chosen, bool)[self.codes]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    header: list[str]
    places: dict[str, int]
    coded: dict[str, Coded]
    numeric: dict[str, pa.ChunkedArray]  # floats, or text where they were not plain
    locate: Callable[[int], str]  # a row's place, such as "line 7"
    decimal: str | None
    separator: str | None = None
    notes: list[str] = field(default_factory=list)  # what the summary should tell of the reading

    def __len__(self) -> int:
        return len(self.coded["state"].codes)

    def __contains__(self, role: str) -> bool:
        return role in self.places

    def cell(self, role: str, row: int) -> Any:
        if role in self.numeric:
            return self.numeric[role][row].as_py()
        return self.coded[role].texts[self.coded[role].codes[row]]

    def refuse(self, wrong: Booleans, role: str, remedy: str) -> None:
        """Raise InputError for the first `wrong` row, if there is one."""
        if not wrong.any():
            return
        row, others = int(np.argmax(wrong)), int(wrong.sum()) - 1
        cell = self.cell(role, row)
        content = "is empty" if cell is None or not str(cell).strip() else f"holds {shown(cell)}"
        more = f" ({others:,} more row{'s' * (others > 1)} like it)" if others else ""
        raise InputError(
            f"{self.name}, {self.locate(row)}: column {shown(self.header[self.places[role]])} "
            f"{content}; {remedy}{more}"
        )


def read_table(
    source: Source,
    form: Form,
    columns: Chosen | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Table:
    """`decimal` is the decimal mark, or None to tell it from each column."""
    form.check(columns or {})
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal is {decimal!r}; it must be '.' or ','")
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, form, columns or {}, decimal)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a {form.kind} is a path or a DataFrame, not {type(source).__name__}")
    try:
        "".encode(encoding)
    except (LookupError, TypeError):
        raise InputError(f"encoding is {encoding!r}; use a name such as cp1252 or utf-16") from None
    layout = Layout.find(TextFile(Path(source).expanduser(), encoding), form, columns or {})
    # Semicolons, and some tabs, come from the countries where 1.234 is a thousand and more.
    if decimal == "." or (decimal is None and layout.separator not in ";\t"):
        with suppress(pa.ArrowInvalid):  # most numbers are plain, and need not be kept as text
            return _from_file(layout, decimal, pa.float64())
    return _from_file(layout, decimal, pa.string())


def _from_file(layout: Layout, decimal: str | None, numbers_as: pa.DataType) -> Table:
    name, rows = str(layout.file.path), 0
    chunks: dict[str, list[Any]] = {role: [] for role in layout.places}
    for batch in layout.batches():
        rows += len(batch["state"])
        _require_few_rows(name, rows)
        for role, cells in batch.items():
            chunks[role].append(cells.cast(numbers_as) if role in NUMERIC else _packed(cells))
    if not rows:
        raise InputError(f"{name} has no rows below its header on line {layout.header_line}")
    numeric = {role: pa.chunked_array(chunks.pop(role)) for role in NUMERIC & chunks.keys()}
    coded = {role: _joined(chunks.pop(role), rows) for role in list(chunks)}

    def locate(row: int) -> str:
        return f"line {layout.line_of(row)}"

    return Table(
        name, layout.header, layout.places, coded, numeric, locate, decimal, layout.separator
    )


def _packed(cells: pa.Array) -> tuple[pa.Array, Integers]:
    """A batch's distinct texts, and its codes in as few bytes as they need."""
    encoded = cells.dictionary_encode()
    codes = encoded.indices.to_numpy().astype(np.min_scalar_type(len(encoded.dictionary)))
    return encoded.dictionary, codes


def _joined(batches: list[tuple[pa.Array, Integers]], rows: int) -> Coded:
    distinct = pa.concat_arrays([texts for texts, _ in batches]).dictionary_encode()
    overall, codes = distinct.indices.to_numpy(), np.empty(rows, np.int32)
    row = 0
    for texts, own in batches:
        codes[row : row + len(own)] = overall[own]
        row, overall = row + len(own), overall[len(texts) :]
    return Coded(distinct.dictionary.to_pylist(), codes)


def _from_frame(frame: pd.DataFrame, form: Form, chosen: Chosen, decimal: str | None) -> Table:
    name, index = "the DataFrame", frame.index
    _require_few_rows(name, len(frame))
    levels = [level for level in index.names if level is not None and level not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    header = [str(column) for column in frame.columns]
    places = form.places(header, chosen, name)
    filled = frame.notna().any(axis=1).to_numpy()
    if not filled.all():
        frame, index = frame[filled], index[filled]
    if not len(frame):
        raise InputError(f"{name} has no rows")
    columns = {role: frame.iloc[:, place] for role, place in places.items()}
    numeric = {role: _frame_numbers(columns.pop(role)) for role in NUMERIC & places.keys()}
    coded = {role: _frame_labels(column) for role, column in columns.items()}
    return Table(name, header, places, coded, numeric, lambda row: f"index {index[row]}", decimal)


def _frame_numbers(column: pd.Series) -> pa.ChunkedArray:
    if column.dtype.kind in "biuf":
        return pa.chunked_array([column.to_numpy(float, na_value=np.nan, copy=True)])
    return pa.chunked_array([column.map(str).tolist()], pa.string())


def _frame_labels(column: pd.Series) -> Coded:
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # lists or arrays, as simulators give for a state
        hashable = column.map(lambda x: tuple(np.ravel(x).tolist()), na_action="ignore")
        codes, distinct = pd.factorize(hashable)
    values = [x.item() if isinstance(x, np.number) else x for x in distinct.tolist()]
    # A missing value turns a column of integers into floats.
    whole = all(type(x) in (int, float) and abs(x) < 2**63 and x == int(x) for x in values)
    texts = [str(int(value) if whole else value) for value in values]
    if codes.min() < 0:
        codes = np.where(codes < 0, len(texts), codes)
        texts.append("")
    return Coded(texts, codes.astype(np.int32), whole)


def _require_few_rows(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"{name} has more than the limit of {MAX_ROWS:,} rows; merge equal rows, and give "
            "their number in a count column"
        )

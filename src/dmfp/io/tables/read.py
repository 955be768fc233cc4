"""The one reader behind logs, model tables and policies."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from dmfp.errors import InputError
from dmfp.io.tables.columns import Chosen, Form, Plan
from dmfp.io.tables.delimited import Dialect
from dmfp.io.tables.formats import frame_of_arrays, frame_of_arrow, frame_of_file, with_named_index
from dmfp.io.tables.from_frame import frame_columns
from dmfp.io.tables.from_text import text_columns
from dmfp.io.tables.table import Column, Origin, Source, Table, require_few_rows
from dmfp.io.tables.text_file import TextFile


def read_table(
    source: Source,
    form: Form,
    columns: Chosen | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    measured: Collection[str] = (),
) -> Table:
    """Find the table in a file or an object, and give its columns their roles.

    `decimal` is the decimal mark, or None to tell it from each column. `measured` names the
    columns of labels that hold numbers to be put in bins.
    """
    chosen = columns or {}
    form.check(chosen)
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal is {decimal!r}; it must be '.' or ','")
    is_file = isinstance(source, str | os.PathLike)
    if isinstance(source, str | os.PathLike):
        file = _checked_file(source, encoding)
        name, frame = str(file.path), frame_of_file(file, form, chosen)
        if frame is None:
            layout = Dialect.find(file, form, chosen, measured)
            return _table(layout.header, layout.plan, *text_columns(layout, decimal))
    else:
        name, frame = _frame_of_object(source, form)

    require_few_rows(name, len(frame))
    index, frame = frame.index, with_named_index(frame)
    header = [str(column) for column in frame.columns]
    plan = form.plan(header, chosen, measured, name)
    filled = frame.notna().any(axis=1).to_numpy()
    if not filled.all():
        frame, index = frame[filled], index[filled]
    if not len(frame):
        raise InputError(f"{name} has no rows")
    word = "row" if is_file else "index"
    origin = Origin(name, lambda row: f"{word} {index[row]}", is_file, decimal)
    return _table(header, plan, origin, len(frame), frame_columns(frame, plan, name))


def _checked_file(source: str | os.PathLike[str], encoding: str) -> TextFile:
    try:
        "".encode(encoding)
    except (LookupError, TypeError):
        raise InputError(f"encoding is {encoding!r}; use a name such as cp1252 or utf-16") from None
    path = Path(source).expanduser()
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a pipe; name a file")
    return TextFile(path, encoding)


def _frame_of_object(source: object, form: Form) -> tuple[str, pd.DataFrame]:
    if isinstance(source, pd.DataFrame):
        return "the DataFrame", source
    if isinstance(source, Mapping):
        return "the dict", frame_of_arrays(source, "the dict")
    if hasattr(source, "__arrow_c_stream__") and not isinstance(source, pd.Series):
        return "the table", frame_of_arrow(source)
    raise InputError(
        f"a {form.kind} is a path, a DataFrame, an Arrow table or a dict of arrays, "
        f"not {type(source).__name__}"
    )


def _table(
    header: list[str], plan: Plan, origin: Origin, rows: int, cells: dict[int, Any]
) -> Table:
    columns = {place: Column(header[place], cells[place], origin) for place in cells}
    roles = {role: [columns[place] for place in places] for role, places in plan.roles.items()}
    used = {place for places in plan.roles.values() for place in places}
    others = [column for place, column in columns.items() if place not in used]
    return Table(origin, header, rows, roles, others)

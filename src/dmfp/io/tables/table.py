"""A table as it was read: its columns, the role of each, and where each row came from."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from dmfp.arrays import Booleans, Integers
from dmfp.errors import InputError
from dmfp.io.tables.columns import shown

MAX_ROWS = 100_000_000


class ArrowStream(Protocol):
    """A table of Arrow, Polars, DuckDB or the like."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Mapping[str, ArrayLike] | ArrowStream


@dataclass(frozen=True)
class Origin:
    """What messages and the reading of numbers need to know of a table's source."""

    name: str
    locate: Callable[[int], str]  # a row's place, such as "line 7"
    is_file: bool  # a file's labels are text, even where they look like numbers
    decimal: str | None = None
    separator: str | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """Cells of any Arrow type: text, a dictionary of labels, numbers, dates or vectors."""

    name: str
    cells: pa.Array | pa.ChunkedArray
    origin: Origin

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def is_vector(self) -> bool:
        return bool(pa.types.is_fixed_size_list(self.cells.type))

    def first(self, rows: int) -> "Column":
        """The first rows, by which to judge a long column cheaply."""
        return replace(self, cells=self.cells[:rows])

    def parts(self) -> list["Column"]:
        """A column for each entry of a vector; any other column is its own one part."""
        if not self.is_vector:
            return [self]
        return [
            replace(self, name=f"{self.name}[{i}]", cells=pc.list_element(self.cells, i))
            for i in range(self.cells.type.list_size)
        ]

    @cached_property
    def encoded(self) -> tuple[pa.Array, Integers]:
        """The distinct cells, among which may be a null, and each row's position among them.

        The positions may be as narrow as one byte, so widen them before any arithmetic.
        """
        if self.is_vector:
            codes, firsts = combined([part.encoded[1] for part in self.parts()])
            return self.cells.take(firsts), codes
        cells = pc.dictionary_encode(self.cells, null_encoding="encode")
        cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
        return cells.dictionary, cells.indices.to_numpy()

    def refuse(self, wrong: Booleans, remedy: str) -> None:
        """Raise InputError for the first `wrong` row, if there is one."""
        if not wrong.any():
            return
        row, others = int(np.argmax(wrong)), int(wrong.sum()) - 1
        cell = self.cells[row].as_py()
        content = "is empty" if cell is None or not str(cell).strip() else f"holds {_quoted(cell)}"
        more = f" ({others:,} more row{'s' * (others > 1)} like it)" if others else ""
        raise InputError(
            f"{self.origin.name}, {self.origin.locate(row)}: column {shown(self.name)} "
            f"{content}; {remedy}{more}"
        )

    def cite(self, row: int) -> str:
        """Such as "line 7 holds 'x'", for messages."""
        return f"{self.origin.locate(row)} holds {_quoted(self.cells[row].as_py())}"


def _quoted(cell: object) -> str:
    """A whole number or a date as the user would type it, and not as Python does."""
    if isinstance(cell, date):
        return str(cell).removesuffix(" 00:00:00")
    return shown(cell).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class Table:
    origin: Origin
    header: list[str]
    rows: int
    roles: dict[str, list[Column]]  # some roles, such as the state, may have several
    others: list[Column]  # the columns with no role, or the first few of them
    notes: list[str] = field(default_factory=list)  # what the user should know of the reading

    def __len__(self) -> int:
        return self.rows

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> Column:
        return self.roles[role][0]

    def with_role(self, role: str, *columns: Column) -> "Table":
        others = [other for other in self.others if other not in columns]
        return replace(self, roles=self.roles | {role: list(columns)}, others=others)


def combined(parts: Sequence[Integers]) -> tuple[Integers, Integers]:
    """Number the distinct rows of several columns of codes. Also return the first row of each."""
    codes = np.zeros(len(parts[0]), np.int64)
    for part in parts:
        size = int(part.max(initial=0)) + 2  # codes start from -1
        if int(codes.max(initial=0)) * size >= 2**62:
            codes = pd.factorize(codes)[0]
        codes *= size
        codes += part
        codes += 1
    codes, distinct = pd.factorize(codes)
    firsts = np.empty(len(distinct), np.intp)
    firsts[codes[::-1]] = np.arange(len(codes))[::-1]
    return codes.astype(np.int32), firsts


def require_few_rows(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"{name} has more than the limit of {MAX_ROWS:,} rows; merge equal rows, and give "
            "their number in a count column"
        )

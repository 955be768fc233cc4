"""A table's cells, kept after it was read, so that it can be saved or take further rows."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from dmfp.errors import InputError
from dmfp.io.tables.cells import is_text, numbers
from dmfp.io.tables.columns import name_key, shown
from dmfp.io.tables.table import Column, Origin, Table, require_few_rows

NUMBER_ROLES = ("reward", "cost", "count")


@dataclass(frozen=True, eq=False)
class KeptTable:
    """Unlike a `Table`, it is plain data, and refers to no file or frame."""

    cells: pa.Table
    header: list[str]
    roles: dict[str, list[int]]  # places in `cells`
    spelling: dict[str, Any]  # the fields of `Origin` that say how cells are written

    @classmethod
    def of(cls, table: Table) -> "KeptTable":
        columns = [*(column for each in table.roles.values() for column in each), *table.others]
        cells = pa.table([each.cells for each in columns], [each.name for each in columns])
        if not table.origin.is_file:  # the cells may be a view of arrays that the user edits
            copies = [pa.concat_arrays(column.chunks) for column in cells.columns]
            cells = pa.table(copies, cells.column_names)
        roles = {role: list(map(columns.index, each)) for role, each in table.roles.items()}
        spelling = {key: getattr(table.origin, key) for key in ("is_file", "decimal", "separator")}
        return cls(cells, table.header, roles, spelling)

    def table(self) -> Table:
        origin = Origin("the belief's log", lambda row: f"row {row + 1}", **self.spelling)
        named = zip(self.cells.column_names, self.cells.columns, strict=True)
        columns = [Column(name, cells.combine_chunks(), origin) for name, cells in named]
        roles = {role: [columns[place] for place in each] for role, each in self.roles.items()}
        others = [
            column for column in columns if all(column not in each for each in roles.values())
        ]
        return Table(origin, self.header, len(self.cells), roles, others)

    def followed_by(self, later: Table) -> Table:
        """One table. Columns are matched by role, or else by name; a fault cites its own source."""
        first, rows = self.table(), len(self.cells)
        require_few_rows("the joined log", rows + len(later))
        for role in sorted(first.roles.keys() | later.roles.keys()):
            old, new = (len(table.roles.get(role, ())) for table in (first, later))
            if old != new:
                names = ", ".join(map(shown, first.header))
                raise InputError(
                    f"{later.origin.name} has {new} {role} columns, and the belief's log {old}; "
                    f"give the new rows the same columns: {names}"
                )

        def locate(row: int) -> str:
            source, row = (first, row) if row < rows else (later, row - rows)
            return f"{source.origin.locate(row)} of {source.origin.name}"

        origin = replace(first.origin, name="the joined log", locate=locate)
        spare = {name_key(column.name): column for column in later.others}
        spare |= {column.name: column for column in later.others}

        def joined(old: Column, new: Column | None, role: str = "") -> Column:
            if new is None:
                kept = _plain(old.cells)
                cells = [kept, pa.nulls(len(later), kept.type)]
            elif role in NUMBER_ROLES:  # each source has its own decimal mark
                cells = [
                    pa.array(numbers(each, gaps=True), from_pandas=True) for each in (old, new)
                ]
            else:
                cells = _of_one_type(old, new)
            return Column(old.name, pa.concat_arrays(cells), origin)

        roles = {
            role: [joined(old, new, role) for old, new in zip(each, later.roles[role], strict=True)]
            for role, each in first.roles.items()
        }
        others = [
            joined(old, spare.get(old.name, spare.get(name_key(old.name)))) for old in first.others
        ]
        return Table(origin, first.header, rows + len(later), roles, others)

    def to_bytes(self) -> memoryview:
        """An Arrow stream, with the other fields as JSON in its metadata."""
        facts = {"header": self.header, "roles": self.roles, "spelling": self.spelling}
        cells = self.cells.replace_schema_metadata({"dmfp": json.dumps(facts)})
        sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd")
        with pa.ipc.new_stream(sink, cells.schema, options=options) as writer:
            writer.write_table(cells)
        return memoryview(sink.getvalue())

    @classmethod
    def from_bytes(cls, content: bytes) -> "KeptTable":
        cells = pa.ipc.open_stream(content).read_all()
        return cls(cells, **json.loads(cells.schema.metadata[b"dmfp"]))


def _of_one_type(old: Column, new: Column) -> list[pa.Array]:
    """Both columns' cells in the old type if that holds them, else in the new, else as text."""
    both = [_plain(old.cells), _plain(new.cells)]
    # Text could be cast to numbers, but 01 and 1 are different labels in a file.
    kinds = [] if is_text(both[0]) else [each.type for each in both]
    if any(pa.types.is_boolean(each.type) for each in both):  # any number would pass for true
        kinds = [] if both[0].type != both[1].type else kinds
    for kind in (*kinds, pa.large_string()):
        with suppress(pa.ArrowException):
            return [each.cast(kind) for each in both]
    raise InputError(f"column {shown(new.name)} holds another kind of cell than the belief's log")


def _plain(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    return cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells

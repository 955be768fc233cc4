"""Find the table in a CSV or TSV file, and read its rows in batches.

Arrow reads the rows. The slower `csv` module reads the top of the file, and finds the line of a
fault, which Arrow does not count.
"""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from dmfp.errors import InputError
from dmfp.io.tables.columns import Chosen, Form, Plan, name_key, shown
from dmfp.io.tables.header import HEADER_WITHIN, header_of_text
from dmfp.io.tables.text_file import BLOCK, TextFile


@dataclass(frozen=True)
class Dialect:
    """Where the table lies in its file."""

    file: TextFile
    separator: str
    header_line: int  # the last, if it has several; counted from 1
    header: list[str]
    plan: Plan

    @classmethod
    def find(
        cls, file: TextFile, form: Form, chosen: Chosen, measured: Collection[str]
    ) -> "Dialect":
        top = list(islice(file.lines(), HEADER_WITHIN + 1))
        if not any(map(str.strip, top)):
            raise InputError(f"{file.path} is empty; export the {form.kind} again")
        line, separator, header = header_of_text(top, form, chosen)
        plan = form.plan(header, chosen, measured, f"{file.path}, line {line}")
        return cls(file, separator, line, header, plan)

    @cached_property
    def marks(self) -> list[int]:
        """The columns by which a repeated header is known. The first has few distinct cells."""
        roles = self.plan.roles
        places = [place for role in ("action", *roles) for place in roles.get(role, [])]
        return places if len(roles) > 1 else [*places, *range(len(self.header))]

    def is_filler(self, cells: Sequence[str]) -> bool:
        """An empty row, or the header again where files were joined."""
        return not "".join(cells).strip() or all(
            place < len(cells) and name_key(cells[place]) == name_key(self.header[place])
            for place in self.marks
        )

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with the line on which it starts."""
        reader = csv.reader(
            islice(self.file.lines(), self.header_line, None), delimiter=self.separator
        )
        line = self.header_line + 1
        try:
            for cells in reader:
                if not self.is_filler(cells):
                    yield line, cells
                line = self.header_line + reader.line_num + 1
        except csv.Error:
            raise self._open_quote(line) from None

    def line_of(self, row: int) -> int:
        return next(islice(self.rows(), row, None))[0]

    def batches(self) -> Iterator[dict[int, pa.Array]]:
        """The text of each column of the plan. Only fillers are left out."""
        first = next(self.rows(), None)
        if first is None:
            return
        # Some programs end each row with a separator, but not the header.
        width = max(len(first[1]), len(self.header))
        names = [str(place) for place in range(width)]
        reading = arrow_csv.ReadOptions(use_threads=False, block_size=8 * BLOCK, column_names=names)
        parsing = arrow_csv.ParseOptions(
            delimiter=self.separator, newlines_in_values=True, invalid_row_handler=self._on_ragged
        )
        as_text = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
        for block in self.file.blocks(self.header_line, self.separator):
            owned = pa.array([block])[0].as_buffer()
            try:
                parsed = arrow_csv.read_csv(pa.BufferReader(owned), reading, parsing, as_text)
            except pa.ArrowInvalid as error:
                raise self._first_fault(width, str(error)) from None
            for batch in map(self._without_fillers, parsed.to_batches()):
                if self._hides_cells(batch):
                    raise self._first_fault(width, "cells lie outside the table")
                yield {place: batch.column(place) for place in self.plan.places}

    def _on_ragged(self, row: Any) -> str:
        cells = row.text.replace('"', "").split(self.separator)
        return "skip" if self.is_filler(cells) else "error"

    def _without_fillers(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        place = self.marks[0]
        cells, name = batch.column(place), name_key(self.header[place])
        # Digits rule out an empty cell, and most headers, without a look at each distinct cell.
        distinct = pc.unique(cells)
        if not re.search(r"\d", name):
            distinct = distinct.filter(pc.invert(pc.match_substring_regex(distinct, r"^[^(\[]*\d")))
        odd = [text for text in distinct.to_pylist() if name_key(text) in ("", name)]
        if not odd:
            return batch
        dropped = np.array(pc.is_in(cells, pa.array(odd)))
        suspects = zip(*(cells.to_pylist() for cells in batch.filter(dropped).columns), strict=True)
        dropped[dropped.copy()] = [self.is_filler(cells) for cells in suspects]
        return batch.filter(~dropped)

    def _hides_cells(self, batch: pa.RecordBatch) -> bool:
        """Whether there is text beyond the header, or whole rows inside a stray quote."""
        for place, cells in enumerate(batch.columns):
            text = bytes(cells.buffers()[2] or b"")
            if place >= len(self.header) and text.strip():
                return True
            if (b"\n" in text or b"\r" in text) and any(map(self._holds_row, cells.to_pylist())):
                return True
        return False

    def _holds_row(self, cell: str) -> bool:
        """Whether a cell of several lines has one that looks like a row, and not like prose."""
        lines = re.split("[\r\n]", cell)
        return len(lines) > 1 and any(map(self._looks_like_row, lines))

    def _looks_like_row(self, line: str) -> bool:
        cells = line.split(self.separator)
        if len(cells) < max(len(self.header), 2):
            return False
        if self.plan.numbers & set(self.marks):
            return all(re.search(r"\d", cells[i]) for i in self.plan.numbers & set(self.marks))
        return not any(cell.startswith(" ") for cell in cells)

    def _first_fault(self, width: int, otherwise: str) -> InputError:
        named = len(self.header)
        for line, cells in self.rows():
            if any(map(self._holds_row, cells)):
                return self._open_quote(line)
            if len(cells) != width or "".join(cells[named:]).strip():
                if len(cells) < named:
                    remedy = (
                        f"it stops before column {shown(self.header[len(cells)])}. Complete the "
                        "row, or delete it if it is a total or a note"
                    )
                else:
                    remedy = (
                        f"give each row one cell for each name, and put quotes around any label "
                        f"or number that holds {self.separator!r}"
                    )
                expected = named if len(cells) != named else width
                return InputError(
                    f"{self.file.path}, line {line}: {shown(self.separator.join(cells), 60)} has "
                    f"{len(cells)} cell{'s' * (len(cells) > 1)}, not {expected}; {remedy}"
                )
        return InputError(f"{self.file.path} cannot be read as a table: {otherwise}")

    def _open_quote(self, line: int) -> InputError:
        return InputError(
            f"{self.file.path}, line {line}: a quote opens a cell that runs on over later rows; "
            "close the quote, or remove it"
        )

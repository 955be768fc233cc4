"""Find the table in a CSV or TSV file, and read it in batches.

Arrow reads the rows. The slower `csv` module reads the top of the file, and finds the line of a
fault, which Arrow does not count.
"""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from dmfp.errors import InputError
from dmfp.io.tables.columns import Chosen, Form, name_key, shown

SEPARATORS = ",;\t| "
HEADER_WITHIN = 100  # lines
LONGEST_LINE = 2**17  # characters; also the `csv` module's limit on a cell
BLOCK = 2**20  # characters
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".parquet", ".feather")


def _open_zip(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files; unpack it, and name the table")
        return archive.open(names[0])


OPENERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
    ".zst": lambda path: pa.input_stream(str(path), compression="zstd"),
}


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    @contextmanager
    def _opened(self) -> Iterator[IO[str]]:
        """Every failure to open, unpack or decode becomes one message."""
        path, suffix = self.path, self.path.suffix.lower()
        if suffix in WORKBOOKS:
            raise InputError(f"{path} is not a text table; save it as CSV, or pass a DataFrame")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a pipe; name a CSV or TSV file")
        try:
            with OPENERS[suffix](path) if suffix in OPENERS else path.open("rb") as stream:
                yield io.TextIOWrapper(stream, self.encoding, newline="")
        except UnicodeError:
            raise InputError(
                f"{path} is not {self.encoding} text; save it as CSV UTF-8, or give the setting "
                "encoding (Excel on Windows writes cp1252 or utf-16)"
            ) from None
        except (OSError, EOFError, zipfile.BadZipFile, lzma.LZMAError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"{path} cannot be read: {reason}") from None

    def lines(self) -> Iterator[str]:
        with self._opened() as text:
            for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
                if len(line) == LONGEST_LINE:
                    raise InputError(
                        f"{self.path}, line {number}: longer than the limit of {LONGEST_LINE:,} "
                        "characters; keep only the columns that are needed"
                    )
                yield line.removeprefix("\ufeff")

    def blocks(self, after_line: int) -> Iterator[str]:
        """Whole rows. Arrow's own streaming can abort Python if it is left off at a fault."""
        with self._opened() as text:
            for _ in range(after_line):
                text.readline()
            while block := text.read(BLOCK) + text.readline(LONGEST_LINE):
                # An odd number of quotes means a line break within a cell, or else a stray quote.
                quotes, more = block.count('"'), ""
                while quotes % 2 and len(more) < LONGEST_LINE and (line := text.readline(BLOCK)):
                    quotes, more = quotes + line.count('"'), more + line
                if not block.isspace():
                    yield block + more


@dataclass(frozen=True)
class Layout:
    """Where the table lies in its file."""

    file: TextFile
    separator: str
    header_line: int  # counted from 1
    header: list[str]
    places: dict[str, int]  # the column of each role

    @classmethod
    def find(cls, file: TextFile, form: Form, chosen: Chosen) -> "Layout":
        """The header is the first line that names the most roles, under any separator."""
        best: tuple[int, int, str, list[str]] | None = None
        for number, line in enumerate(islice(file.lines(), HEADER_WITHIN), 1):
            for separator in SEPARATORS if line.strip() else ():
                cells = _header_cells(line, separator)
                found = form.candidates(cells, chosen).keys() & form.required
                # A title such as "state action reward log" must not outrank a real header.
                score = 2 * len(found) - (separator == " ") if len(found) > 1 else 0
                if best is None or score > best[0]:
                    best = score, number, separator, cells
            if best is not None and best[0] == 2 * len(form.required):
                break
        if best is None:
            raise InputError(f"{file.path} is empty; export the {form.kind} again")
        score, number, separator, header = best
        if not score:  # show the names that there are, as well as can be told
            top = list(enumerate(islice(file.lines(), HEADER_WITHIN), 1))
            tries = ((n, _header_cells(line, mark)) for n, line in top for mark in SEPARATORS[:-1])
            number, header = max(tries, key=lambda attempt: len(attempt[1]))
        if _has_row_names(next(islice(file.lines(), number, None), ""), separator, len(header)):
            header = ["", *header]
        places = form.places(header, chosen, f"{file.path}, line {number}")
        return cls(file, separator, number, header, places)

    def is_filler(self, cells: Sequence[str]) -> bool:
        """An empty row, or the header again where files were joined."""
        return not "".join(cells).strip() or all(
            place < len(cells) and name_key(cells[place]) == name_key(self.header[place])
            for place in self.places.values()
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

    def batches(self) -> Iterator[dict[str, pa.Array]]:
        """The text of each role's column. Only fillers are left out."""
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
        for block in self.file.blocks(self.header_line):
            owned = pa.array([block])[0].as_buffer()
            try:
                parsed = arrow_csv.read_csv(pa.BufferReader(owned), reading, parsing, as_text)
            except pa.ArrowInvalid as error:
                raise self._first_fault(width, str(error)) from None
            for batch in map(self._without_fillers, parsed.to_batches()):
                if self._hides_cells(batch):
                    raise self._first_fault(width, "cells lie outside the table")
                yield {role: batch.column(place) for role, place in self.places.items()}

    def _on_ragged(self, row: Any) -> str:
        cells = row.text.replace('"', "").split(self.separator)
        return "skip" if self.is_filler(cells) else "error"

    def _without_fillers(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        place = self.places["action"]
        actions = batch.column(place)
        distinct = pc.unique(actions).to_pylist()
        odd = [text for text in distinct if name_key(text) in ("", name_key(self.header[place]))]
        if not odd:
            return batch
        dropped = np.array(pc.is_in(actions, pa.array(odd)))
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
        later = re.split("[\r\n]", cell)[1:]
        return any(line.count(self.separator) >= len(self.header) - 1 for line in later)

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


def _has_row_names(first_row: str, separator: str, named: int) -> bool:
    """R's write.table starts each row with its number, in quotes, and gives that no header."""
    row = first_row.rstrip("\r\n")
    numbered = re.match(rf'"\d+"{re.escape(separator)}', row) and not row.endswith(separator)
    return bool(numbered) and len(next(csv.reader([row], delimiter=separator))) == named + 1


def _header_cells(line: str, separator: str) -> list[str]:
    """Unnamed columns at the end do not count. NumPy writes "# " before a header."""
    cells = next(csv.reader([line.removeprefix("# ")], delimiter=separator), [])
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]

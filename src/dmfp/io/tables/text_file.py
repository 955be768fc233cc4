"""The lines of a text file, which may be compressed."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from dmfp.errors import InputError

MAX_LINE = 2**17  # characters; also the `csv` module's limit on a cell
BLOCK = 2**20  # characters
# NotImplementedError is how `zipfile` reports a method of compression that it lacks.
UNREADABLE = (
    OSError, EOFError, NotImplementedError, zipfile.BadZipFile, lzma.LZMAError, zlib.error
)  # fmt: skip


def _open_zip(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files; unpack it, and name the table")
        if archive.getinfo(names[0]).flag_bits & 1:
            raise InputError(f"{path} is encrypted; unpack it, and name the table")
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
    def opened(self) -> Iterator[IO[str]]:
        """Every failure to open, unpack or decode becomes one message."""
        path, suffix = self.path, self.path.suffix.lower()
        try:
            with OPENERS[suffix](path) if suffix in OPENERS else path.open("rb") as stream:
                yield io.TextIOWrapper(stream, self.encoding, newline="")
        except UnicodeError:
            raise InputError(
                f"{path} is not {self.encoding} text; save it as CSV UTF-8, or give the setting "
                "encoding (Excel on Windows writes cp1252 or utf-16)"
            ) from None
        except UNREADABLE as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"{path} cannot be read: {reason}") from None

    def lines(self) -> Iterator[str]:
        with self.opened() as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
                if len(line) == MAX_LINE:
                    raise InputError(
                        f"{self.path}, line {number}: longer than the limit of {MAX_LINE:,} "
                        "characters; keep only the columns that are needed"
                    )
                yield line.removeprefix("\ufeff")

    def blocks(self, after_line: int, separator: str) -> Iterator[str]:
        """Whole rows. Arrow's own streaming can abort Python if it is left off at a fault."""
        with self.opened() as text:
            for _ in range(after_line):
                text.readline()
            while block := text.read(BLOCK) + text.readline(MAX_LINE):
                more, within = "", _ends_in_quotes(block, separator)
                while within and len(more) < MAX_LINE and (line := text.readline(BLOCK)):
                    more += line
                    within = '"' not in line or _ends_in_quotes('"' + line, separator)
                if not block.isspace():
                    yield block + more


def _ends_in_quotes(rows: str, separator: str) -> bool:
    """Whether the text stops inside a quoted cell. A quote opens one only at a cell's start."""
    if '"' not in rows:
        return False
    stops = re.escape(separator) + r"\r\n"
    cell = rf'(?:"(?:[^"]|"")*")?(?:[^"{stops}][^{stops}]*)?'
    return not pc.match_substring_regex(pa.scalar(rows), rf"\A(?:{cell}[{stops}])*{cell}\z").as_py()

"""CSV files whose labels survive being opened in a spreadsheet."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sept?(ember)?|oct(ober)?"
    "|nov(ember)?|dec(ember)?)"
)
# A spreadsheet shows these numbers just as they are typed.
_UNHARMED = re.compile(r"0|-?[1-9][0-9]{0,10}|-?(0|[1-9][0-9]{0,5})\.[0-9]{0,3}[1-9]")
# Formulas; and what it would turn into another number, a date, a time or a truth value.
_HARMED = re.compile(
    rf"\s*[-+=@'\t\r].*|true|false|(?=.*\d)[\s($€£]*([\d\s.,:/-]|{_MONTH})+(e[-+]?\d+|[ap]m|[%)])?",
    re.IGNORECASE | re.DOTALL,
)
_PARTING = re.compile('[,;\t"\r\n]')


def as_text(label: object) -> str:
    """The label, after an apostrophe if a spreadsheet would otherwise run or change it."""
    text = str(label)
    return f"'{text}" if _HARMED.fullmatch(text) and not _UNHARMED.fullmatch(text) else text


def csv_bytes(frame: pd.DataFrame, labels: tuple[str, ...]) -> bytes:
    """`labels` names the columns of labels. Excel reads UTF-8 only after a byte-order mark."""
    columns = [
        [_quoted(str(name)), *_cells(column, as_text if name in labels else _plain)]
        for name, column in frame.items()
    ]
    text = "".join(",".join(row) + "\r\n" for row in zip(*columns, strict=True))
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _cells(column: pd.Series, spelling: Callable[[object], str]) -> list[str]:
    codes, distinct = pd.factorize(column)
    texts = [_quoted(spelling(value)) for value in distinct.tolist()]
    return np.array([*texts, ""], object)[codes].tolist()


def _plain(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _quoted(text: str) -> str:
    """Spreadsheets also part cells at semicolons and tabs, which CSV writers leave bare."""
    return '"' + text.replace('"', '""') + '"' if _PARTING.search(text) else text

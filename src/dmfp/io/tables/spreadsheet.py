"""CSV files whose labels survive being opened in a spreadsheet."""

import re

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


def as_text(label: object) -> str:
    """The label, after an apostrophe if a spreadsheet would otherwise run or change it."""
    text = str(label)
    return f"'{text}" if _HARMED.fullmatch(text) and not _UNHARMED.fullmatch(text) else text


def csv_bytes(frame: pd.DataFrame, labels: tuple[str, ...]) -> bytes:
    """`labels` names the columns of labels. Excel reads UTF-8 only after a byte-order mark."""
    guarded = {
        name: frame[name].map({label: as_text(label) for label in frame[name].unique()})
        for name in labels
    }
    text = frame.assign(**guarded).to_csv(index=False, lineterminator="\r\n", float_format="%.12g")
    return text.encode("ascii" if text.isascii() else "utf-8-sig")

"""Numbers and yes-or-no values, as people and spreadsheets write them."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dmfp.arrays import MAX_REWARD, Booleans, Floats, Integers
from dmfp.io.tables.columns import shown
from dmfp.io.tables.table import Column
from dmfp.models.space import ROW_SUM_SLACK

MAX_SPELLINGS = 1000  # of yes and no in one column
# How R, pandas, SQL, SAS and spreadsheets write a missing value.
MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "#N/A", ".", "\\N"}
)

GAPS = " '’\u00a0\u202f\u2009"  # these only ever part thousands
OTHER_MARK = {".": ",", ",": "."}
NOT_A_NUMBER = "write a plain, finite number, or delete the row if it is a total or a note"

UNIT = r"[\p{Sc}%]"
FORMATTED = rf"{UNIT}|\)$|-$"
# Applied in turn; "_" stands for any gaps.
FORMATS = {
    r"^(\p{Sc}_-|-_\p{Sc})$": "0",
    r"^([-+(]?)_\p{Sc}_(.*)$": r"\1\2",
    rf"^([-+]?)_(.*?)_{UNIT}(\)?)$": r"\1\2\3",
    r"^\((.+)\)$": r"-\1",
    r"^(.+)-$": r"-\1",
}

# Spreadsheets save these in their own language.
YES = "true t yes y wahr vrai verdadero verdadeiro vero waar sant prawda истина"
NO = "false f no n falsch faux falso onwaar falskt fałsz ложь"


def is_text(cells: pa.Array | pa.ChunkedArray) -> bool:
    kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def texts_of(column: Column, rows: int = 10_000) -> np.ndarray:
    """The first cells as text, by which to judge what a column holds."""
    cells = column.cells[:rows].cast(pa.string()).fill_null("")
    return np.array([cell.strip() for cell in cells.to_pylist()], object)


def numbers(column: Column, *, gaps: bool = False, thousands: bool = True) -> Floats:
    """Finite numbers. With `gaps`, a missing value is NaN, and otherwise an error."""
    cells = column.cells
    if column.is_vector or pa.types.is_temporal(cells.type):
        column.refuse(np.ones(len(column), bool), NOT_A_NUMBER)
    if is_text(cells):
        cells = pc.utf8_trim(cells.cast(pa.large_string()).fill_null(""), GAPS + '\t"')
        missing = np.asarray(pc.is_in(cells, pa.array(sorted(MISSING))))
        if gaps and missing.all():
            return np.full(len(column), np.nan)
        if gaps and missing.any():
            cells = pc.if_else(missing, cells[int(np.argmin(missing))], cells)
        values = np.asarray(_parsed(column, cells, thousands))
        values = np.where(missing, np.nan, values) if missing.any() else values
    else:
        cells = cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells
        values = np.asarray(cells.cast(pa.float64(), safe=False))
    column.refuse(np.isinf(values) if gaps else ~np.isfinite(values), NOT_A_NUMBER)
    return values


def rewards(column: Column, *, gaps: bool = False) -> Floats:
    values = numbers(column, gaps=gaps)
    column.refuse(
        (values > MAX_REWARD) | (values < -MAX_REWARD),
        f"the limit is ±{MAX_REWARD:g}, so use a larger unit, or a smaller penalty",
    )
    return values


def _parsed(column: Column, cells: pa.ChunkedArray, thousands: bool) -> pa.ChunkedArray:
    cells = pc.replace_substring(cells, "−", "-")
    unit = ""
    if _matches(cells, FORMATTED).any():
        cells, unit = _unformatted(column, cells)
    mark = _decimal_mark(column, cells, unit, thousands)
    for ignored in OTHER_MARK[mark] + GAPS:
        if pc.any(pc.match_substring(cells, ignored)).as_py():
            cells = pc.replace_substring(cells, ignored, "")
    values = pc.replace_substring(cells, ",", ".").cast(pa.float64())
    return pc.divide(values, 100.0) if unit == "%" else values


def _unformatted(column: Column, cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, str]:
    """Undo a spreadsheet's currency, accounting or percent format. Also return its symbol."""
    marked, unit = _matches(cells, UNIT), ""
    if marked.any():
        first = int(np.argmax(marked))
        unit = pc.extract_regex(cells[first], f"(?P<unit>{UNIT})").as_py()["unit"]
        # Beside 5%, a bare 7 could be 7 or 0.07.
        odd = (marked | (unit == "%")) & ~np.asarray(pc.match_substring(cells, unit))
        other = column.cite(first)
        column.refuse(odd, f"{other}, so write each number with {unit}, or none with a unit")
    for pattern, plain in FORMATS.items():
        cells = pc.replace_substring_regex(cells, pattern.replace("_", f"[{GAPS}]*"), plain)
    return cells, unit


def _decimal_mark(column: Column, cells: pa.ChunkedArray, unit: str, thousands: bool) -> str:
    """The one mark under which every cell is a number."""
    fits = {mark: _matches(cells, _number_pattern(mark)) for mark in OTHER_MARK}
    column.refuse(~(fits["."] | fits[","]), NOT_A_NUMBER)
    if (decimal := column.origin.decimal) is not None:
        column.refuse(~fits[decimal], f"that is no number when decimal is {decimal!r}")
        return decimal
    telling = fits["."] != fits[","]
    if telling.any():
        first = int(np.argmax(telling))
        mark = "." if fits["."][first] else ","
        if not fits[mark].all():
            other = column.cite(first)
            column.refuse(~fits[mark], f"{other}, so use one decimal mark throughout")
        return mark
    if not thousands:
        return "," if _matches(cells, ",").any() else "."
    money = unit not in ("", "%")  # which seldom has three decimals
    doubtful = _matches(cells, "[.,]" if column.origin.separator == ";" or money else ",")
    # Tabs come from any country. No program writes the decimals 1.200 beside a bare 950.
    if column.origin.separator == "\t" and not _matches(cells, "[.,]").all():
        doubtful = doubtful | _matches(cells, r"\.\d\d0$")
    column.refuse(
        doubtful,
        "its mark could part thousands or decimals, so give the setting decimal as '.' or ','",
    )
    return "."


def _number_pattern(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{OTHER_MARK[mark]}{GAPS}]\d{{3}})+"
    return rf"^[-+]?((\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"


def _matches(cells: pa.ChunkedArray, pattern: str) -> Booleans:
    return np.asarray(pc.match_substring_regex(cells, pattern))


def flags(column: Column) -> Booleans:
    """An empty cell means no only in a column that marks nothing but its yeses."""
    yes, understood = read_flags(column)
    column.refuse(~understood, "write true, false, 1 or 0")
    return yes


def read_flags(column: Column) -> tuple[Booleans, Booleans]:
    """Which rows say yes, and which say either yes or no."""
    distinct, codes = column.encoded
    cells = distinct[:MAX_SPELLINGS].to_pylist()
    words = ["" if cell is None else str(cell).strip().strip('"').casefold() for cell in cells]
    yes, no = np.zeros((2, len(distinct)), bool)
    yes[: len(words)] = [word in YES.split() or _spells(word, "1") for word in words]
    no[: len(words)] = [word in NO.split() or _spells(word, "0") for word in words]
    if yes.any() and not no.any():
        no[: len(words)] = [not word for word in words]
    return yes[codes], (yes | no)[codes]


def _spells(word: str, digit: str) -> bool:
    return bool(re.fullmatch(digit + r"([.,]0*)?(e\+?0+)?", word))


def probabilities(
    column: Column, group: Integers, of: Mapping[str, Column], *, whole: bool = True
) -> Floats:
    """Probabilities that sum to 1 over each `group` of rows, or unless `whole` to at most 1.

    `of` holds the columns that make the groups, by role.
    """
    chance = numbers(column, thousands=False)
    column.refuse((chance < 0) | (chance > 1 + ROW_SUM_SLACK), "write 0 to 1")
    excess = np.bincount(group, chance)[group] - 1
    wrong = (np.abs(excess) if whole else excess) > ROW_SUM_SLACK * (1 + 1e-9)
    if wrong.any():
        row = int(np.argmax(wrong))
        labels = " and ".join(f"{role} {shown(of[role].cells[row].as_py())}" for role in of)
        column.refuse(
            np.arange(len(column)) == row,
            f"the rows of {labels} sum to {excess[row] + 1:.6g}, so correct them to sum to 1",
        )
    return chance

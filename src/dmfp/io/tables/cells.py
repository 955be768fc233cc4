"""Numbers and yes-or-no values, as people and spreadsheets write them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.io.tables.columns import shown
from dmfp.io.tables.table import Table
from dmfp.models.space import ROW_SUM_SLACK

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


def numbers(table: Table, role: str) -> Floats:
    """Finite numbers."""
    cells = table.numeric[role]
    values = (_parsed(table, role) if pa.types.is_string(cells.type) else cells).to_numpy()
    table.refuse(~np.isfinite(values), role, NOT_A_NUMBER)
    return values


def _parsed(table: Table, role: str) -> pa.ChunkedArray:
    cells = table.numeric[role]
    cells = pc.replace_substring(pc.utf8_trim(cells, GAPS + '\t"'), "−", "-")
    unit = ""
    if _matches(cells, FORMATTED).any():
        cells, unit = _unformatted(table, role, cells)
    mark = _decimal_mark(table, role, cells, unit)
    for ignored in OTHER_MARK[mark] + GAPS:
        if pc.any(pc.match_substring(cells, ignored)).as_py():
            cells = pc.replace_substring(cells, ignored, "")
    values = pc.replace_substring(cells, ",", ".").cast(pa.float64())
    return pc.divide(values, 100.0) if unit == "%" else values


def _unformatted(table: Table, role: str, cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, str]:
    """Undo a spreadsheet's currency, accounting or percent format. Also return its symbol."""
    marked, unit = _matches(cells, UNIT), ""
    if marked.any():
        first = int(np.argmax(marked))
        unit = pc.extract_regex(cells[first], f"(?P<unit>{UNIT})").as_py()["unit"]
        # Beside 5%, a bare 7 could be 7 or 0.07.
        odd = (marked | (unit == "%")) & ~pc.match_substring(cells, unit).to_numpy()
        other = f"{table.locate(first)} holds {shown(table.cell(role, first))}"
        table.refuse(odd, role, f"{other}, so write each number with {unit}, or none with a unit")
    for pattern, plain in FORMATS.items():
        cells = pc.replace_substring_regex(cells, pattern.replace("_", f"[{GAPS}]*"), plain)
    return cells, unit


def _decimal_mark(table: Table, role: str, cells: pa.ChunkedArray, unit: str) -> str:
    """The one mark under which every cell is a number."""
    fits = {mark: _matches(cells, _number_pattern(mark)) for mark in OTHER_MARK}
    table.refuse(~(fits["."] | fits[","]), role, NOT_A_NUMBER)
    if (decimal := table.decimal) is not None:
        table.refuse(~fits[decimal], role, f"that is no number when decimal is {decimal!r}")
        return decimal
    telling = fits["."] != fits[","]
    if telling.any():
        first = int(np.argmax(telling))
        mark = "." if fits["."][first] else ","
        if not fits[mark].all():
            other = f"{table.locate(first)} holds {shown(table.cell(role, first))}"
            table.refuse(~fits[mark], role, f"{other}, so use one decimal mark throughout")
        return mark
    if role == "probability":  # it has no thousands
        return "," if _matches(cells, ",").any() else "."
    money = unit not in ("", "%")  # which seldom has three decimals
    doubtful = _matches(cells, "[.,]" if table.separator == ";" or money else ",")
    # Tabs come from any country. No program writes the decimals 1.200 beside a bare 950.
    if table.separator == "\t" and not _matches(cells, "[.,]").all():
        doubtful = doubtful | _matches(cells, r"\.\d\d0$")
    table.refuse(
        doubtful,
        role,
        "its mark could part thousands or decimals, so give the setting decimal as '.' or ','",
    )
    return "."


def _number_pattern(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{OTHER_MARK[mark]}{GAPS}]\d{{3}})+"
    return rf"^[-+]?((\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"


def _matches(cells: pa.ChunkedArray, pattern: str) -> Booleans:
    return pc.match_substring_regex(cells, pattern).to_numpy()


def flags(table: Table, role: str) -> Booleans:
    """An empty cell means no only in a column that marks nothing but its yeses."""
    column = table.coded[role]
    words = [text.strip().strip('"').casefold() for text in column.texts]
    yes = [word in YES.split() or _spells(word, "1") for word in words]
    no = [word in NO.split() or _spells(word, "0") for word in words]
    if any(yes) and not any(no):
        no = [not word for word in words]
    table.refuse(~column.rows_with(np.logical_or(yes, no)), role, "write true, false, 1 or 0")
    return column.rows_with(yes)


def _spells(word: str, digit: str) -> bool:
    return bool(re.fullmatch(digit + r"([.,]0*)?(e\+?0+)?", word))


def probabilities(table: Table, group: Integers, of: tuple[str, ...]) -> Floats:
    """The probability column, which must sum to 1 over each `group` of the roles `of`."""
    chance = numbers(table, "probability")
    table.refuse((chance < 0) | (chance > 1 + ROW_SUM_SLACK), "probability", "write 0 to 1")
    totals = np.bincount(group, chance)[group]
    wrong = np.abs(totals - 1) > ROW_SUM_SLACK * (1 + 1e-9)
    if wrong.any():
        row = int(np.argmax(wrong))
        labels = " and ".join(f"{role} {shown(table.cell(role, row))}" for role in of)
        table.refuse(
            np.arange(len(table)) == row,
            "probability",
            f"the rows of {labels} sum to {totals[row]:.6g}, so correct them to sum to 1",
        )
    return chance

"""Tables that hold a log in another shape than one row for each step."""

import re
from collections import Counter

from dmfp.errors import InputError
from dmfp.io.tables.cells import is_text, texts_of
from dmfp.io.tables.columns import listed, name_key, shown
from dmfp.io.tables.table import Column, Table

ARROW = re.compile(r"(?<=\w)\s*(?:->|=>|→|>)\s*(?=\w)")
ANY_MARK = re.compile(r"(?<=\w)\s*(?:->|=>|[→>,;|/ -])\s*(?=\w)")
PATH_NAMES = re.compile("path|sequence|journey|history|route|trajectory")
SAMPLE = 200  # cells
MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"


def refuse_other_shapes(table: Table) -> None:
    """Name the shape of a table of paths, a transition matrix, or a wide table."""
    if "next_state" in table:
        return
    _refuse_paths(table)
    _refuse_matrix(table)
    _refuse_wide(table)


def _refuse_paths(table: Table) -> None:
    for column in table.roles.get("state", table.others):
        mark = ANY_MARK if PATH_NAMES.search(name_key(column.name)) else ARROW
        cells = _sample(column)
        steps = [len(mark.findall(cell)) for cell in cells]
        # A state may have a label such as "age>60", or a "low > high" of fixed length.
        varied = max(steps, default=0) > 1 and len(set(steps)) > 1
        if varied or ("state" not in table and any(steps)):
            raise InputError(
                f"{table.origin.name}: column {shown(column.name)} holds whole paths, such as "
                f"{shown(cells[steps.index(max(steps))])}; give each step of a path a row, with "
                "the columns episode and state (in pandas, with str.split and explode)"
            )


def _refuse_matrix(table: Table) -> None:
    square = len(table) == len(table.header) - 1 > 1
    named = {*_sample(table["state"])} <= {*table.header} if "state" in table else False
    unnamed = "state" not in table and (
        not table.header[0] or any({*_sample(each)} == {*table.header[1:]} for each in table.others)
    )
    if square and (unnamed or (named and is_text(table["state"].cells))):
        raise InputError(
            f"{table.origin.name} is a transition matrix, with a column for each next state; give "
            "each cell a row, with the columns state, next_state and count (in pandas, with melt)"
        )


def _refuse_wide(table: Table) -> None:
    stems = [re.sub(rf"\d+|^({MONTHS})[a-z]*", "#", name.casefold()) for name in table.header]
    numbered = Counter(each for each in stems if "#" in each)
    stem, periods = max(numbered.items(), key=lambda item: item[1], default=("", 0))
    if periods > 1 and not any(role in table for role in ("state", "action", "time")):
        names = [name for name, each in zip(table.header, stems, strict=True) if each == stem]
        raise InputError(
            f"{table.origin.name} is a wide table, with a column for each period "
            f"({listed(names, 3)}); make it long, with a row for each period and the columns "
            "episode, time and state (in pandas, with melt). If those columns are the parts of one "
            f"state, name them with the setting columns (state={','.join(names[:3])})"
        )


def _sample(column: Column) -> list[str]:
    return list(filter(None, texts_of(column, SAMPLE))) if is_text(column.cells) else []

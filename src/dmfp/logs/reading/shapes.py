"""Tables that hold a log in another shape than one row for each step."""

import re
from collections import Counter

from dmfp.errors import InputError
from dmfp.io.tables.cells import is_text, texts_of
from dmfp.io.tables.columns import listed, shown
from dmfp.io.tables.table import Column, Table

PATH_MARK = re.compile(r"\w\s*(->|=>|→|>)\s*[^\W\d]")
SAMPLE = 200  # cells
MIN_PERIODS = 3
MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"


def refuse_other_shapes(table: Table) -> None:
    """Name the shape of a table of paths, a transition matrix, or a wide table."""
    if "next_state" in table:
        return
    name = table.origin.name
    for column in table.roles.get("state", table.others):
        cells = _sample(column)
        paths = [cell for cell in cells if PATH_MARK.search(cell)]
        if paths and ("state" not in table or 2 * len(paths) > len(cells)):
            raise InputError(
                f"{name}: column {shown(column.name)} holds whole paths, such as "
                f"{shown(paths[0])}; give each step of a path a row, with the columns episode and "
                "state (in pandas, with str.split and explode)"
            )
    first = [*table.roles.get("state", []), *table.others][:1]
    labels = set(_sample(first[0])) if first else set()
    if len(labels) == len(table) > 1 and labels <= {*table.header}:
        raise InputError(
            f"{name} is a transition matrix, with a column for each next state; give each of its "
            "cells a row, with the columns state, next_state and count (in pandas, with melt)"
        )
    stems = [re.sub(rf"\d+|^({MONTHS})[a-z]*", "#", column.casefold()) for column in table.header]
    numbered = Counter(each for each in stems if "#" in each)
    stem, periods = max(numbered.items(), key=lambda item: item[1], default=("", 0))
    long = any(role in table for role in ("state", "action", "reward", "cost", "time"))
    if periods >= MIN_PERIODS and not long:
        columns = [column for column, each in zip(table.header, stems, strict=True) if each == stem]
        raise InputError(
            f"{name} is a wide table, with a column for each period ({listed(columns, 3)}); make "
            "it long, with a row for each period and the columns episode, time and state (in "
            "pandas, with melt). If those columns are the parts of one state, name them with the "
            f"setting columns (state={','.join(columns[:3])})"
        )


def _sample(column: Column) -> list[str]:
    return list(filter(None, texts_of(column, SAMPLE))) if is_text(column.cells) else []

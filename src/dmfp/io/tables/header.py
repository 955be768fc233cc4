"""Tell a table's header from the titles above it and the rows below it."""

import csv
import re
from collections.abc import Iterator, Sequence

from dmfp.io.tables.columns import Chosen, Form

SEPARATORS = ",;\t| "
HEADER_WITHIN = 100  # lines
CERTAIN = 4  # roles; no title or row names so many by chance


def header_score(cells: Sequence[str], form: Form, chosen: Chosen) -> tuple[int, int]:
    """How much a line looks like the header: by the roles that it names, and else by its width."""
    roles = len(form.recognised(cells, chosen))
    # A row such as "1,s,a" names two roles by chance.
    if roles < CERTAIN and any(re.fullmatch(r"-?\d+\.?\d*", cell) for cell in cells[1:]):
        roles -= 1
    return roles if roles > 1 else 0, len(cells) if roles < 2 else 0


def header_of_text(top: Sequence[str], form: Form, chosen: Chosen) -> tuple[int, str, list[str]]:
    """The header's last line (counted from 1), its separator and its names.

    It is the first line that names the most roles, under any separator.
    """
    best = (-1, 0), 1, ",", [""]
    for last, separator, cells in _readings(top):
        roles, width = header_score(cells, form, chosen)
        if separator == " ":
            # A title such as "state action reward log" must not outrank a real header.
            below = next(filter(str.strip, top[last:]), "")
            fits = roles >= CERTAIN or len(_cells([below], " ")[1]) - len(cells) in (0, 1)
            score = (2 * roles - 1 if roles and fits else -1), 0
        else:
            score = 2 * roles, width
        if score > best[0]:
            best = score, last, separator, cells
        if best[0][0] >= 2 * min(CERTAIN, len({*form.required, *form.telling})):
            break
    _, last, separator, header = best
    if _has_row_names("".join(top[last : last + 1]), separator, len(header)):
        header = ["", *header]
    return last, separator, header


def _readings(top: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    for first, line in enumerate(top[:HEADER_WITHIN]):
        for separator in SEPARATORS if line.strip() else ():
            # NumPy writes "# " before a header.
            lines, cells = _cells([line.removeprefix("# "), *top[first + 1 :]], separator)
            if cells:
                yield first + lines, separator, cells


def _cells(lines: Sequence[str], separator: str) -> tuple[int, list[str]]:
    """How many lines the first row takes, and its cells, but for unnamed ones at the end."""
    reader = csv.reader(lines, delimiter=separator)
    try:
        cells = [" ".join(cell.splitlines()).strip() for cell in next(reader, [])]
    except csv.Error:  # a quote that never closes
        return 1, []
    while cells and not cells[-1]:
        cells.pop()
    return reader.line_num, cells


def _has_row_names(first_row: str, separator: str, named: int) -> bool:
    """R's write.table starts each row with its number, in quotes, and gives that no header."""
    row = first_row.rstrip("\r\n")
    numbered = re.match(rf'"\d+"{re.escape(separator)}', row) and not row.endswith(separator)
    return bool(numbered) and len(next(csv.reader([row], delimiter=separator))) == named + 1

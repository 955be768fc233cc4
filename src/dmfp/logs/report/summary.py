"""A screen of text on a log: the verdict, the changes, the values, and what they rest on."""

import textwrap
import unicodedata
from collections.abc import Iterable

from dmfp.logs.report import listings, wording
from dmfp.logs.report.formats import printable, shortened
from dmfp.logs.report.listings import Listing
from dmfp.logs.report.tables import Tables

WIDTH, MARGIN = 96, 11
MAX_ROWS = 10
AS_LOGGED = "The other states stay as logged."


def summary(tables: Tables) -> str:
    blocks = [_paragraphs("", [" ".join(wording.verdict(tables))], margin=0)]
    if not tables.changes.empty:
        blocks += [_table(listings.changes(tables, MAX_ROWS), "changes.csv")]
    if len(tables.increases) > MAX_ROWS:
        blocks += [_paragraphs("", [f"{wording.by_action(tables)} {AS_LOGGED}"], margin=0)]
    blocks += [[f"{wording.subject(tables)}: {wording.question(tables)}"]]
    blocks += [_table(listings.policies(tables), "policies.csv")]
    if not tables.has_choices:
        blocks += [_table(listings.states(tables, MAX_ROWS), "states.csv")]
    lines = _paragraphs("Scoring", wording.remarks(tables))
    lines += _paragraphs("Checks", wording.checks(tables))
    for title, text in wording.assumptions(tables).items():
        lines += _paragraphs(title, [text])
    return "\n\n".join(map("\n".join, [*blocks, lines])) + "\n"


def _paragraphs(title: str, texts: Iterable[str], margin: int = MARGIN) -> list[str]:
    wrapper = textwrap.TextWrapper(WIDTH - margin, break_on_hyphens=False)
    lines = [line for text in texts for line in wrapper.wrap(printable(text))]
    return [f"{'' if number else title:<{margin}}{line}" for number, line in enumerate(lines)]


def _table(listing: Listing, file: str) -> list[str]:
    columns = []
    for place, (heading, cells) in enumerate(listing.columns):
        is_label = place in listing.labels
        cells = [heading, *(shortened(cells) if is_label else cells)]
        gaps = [" " * (max(map(_width, cells)) - _width(cell)) for cell in cells]
        columns.append(map(str.__add__, *((cells, gaps) if is_label else (gaps, cells))))
    lines = [f"  {'   '.join(row)}".rstrip() for row in zip(*columns, strict=True)]
    rest = listing.total - listing.length
    return [*lines, f"  and {rest:,} more in {file}"] if rest else lines


def _width(text: str) -> int:
    """In the cells of a terminal."""
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)

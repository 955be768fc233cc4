"""The report as one HTML page, with no script and nothing to fetch."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from html import escape

from dmfp import __version__
from dmfp.logs.report import listings, wording
from dmfp.logs.report.formats import printable
from dmfp.logs.report.listings import Listing
from dmfp.logs.report.page_style import STYLE
from dmfp.logs.report.tables import Tables

MAX_OPEN_ROWS = 15  # of a table; the whole of a longer one is folded away, and not printed
MAX_FOLDED_ROWS = 10_000


def page(tables: Tables, images: Mapping[str, bytes]) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<link rel="icon" href="data:,">\n'
        f"{_tag('title', wording.subject(tables))}\n</head>\n"
        f"<body>\n{article(tables, images)}\n</body>\n</html>\n"
    )


def article(tables: Tables, images: Mapping[str, bytes]) -> str:
    """The page's body, which a notebook shows too. `images` are the figures' files, by name."""
    # The other classes keep a notebook from reading "$1 to $2" as mathematics.
    opening = '<article class="dmfp tex2jax_ignore mathjax_ignore">'
    return "\n".join([f"<style>{STYLE}</style>", opening, *_parts(tables, images), "</article>"])


def _parts(tables: Tables, images: Mapping[str, bytes]) -> Iterator[str]:
    measure, gain = tables.measure, wording.gain_word(tables)
    advised = not tables.changes.empty

    def figure(name: str, description: str) -> str:
        source = "data:image/png;base64," + b64encode(images[f"{name}.png"]).decode()
        return f'<img alt="{escape(description)}" src="{source}">'

    headline, *grounds = wording.verdict(tables)
    yield _tag("p", f"{wording.subject(tables)}: {wording.question(tables)}", "subject")
    yield _tag("h1", headline)
    yield _tag("p", " ".join(grounds), "verdict")

    if advised:
        yield _tag("h2", "Changes")
        yield _tag(
            "p",
            "“Now” and “advised” are how often the action is taken in that state, and “rows” is "
            "how often the log has tried each there. Everything else stays as logged.",
        )
        if len(tables.increases) > MAX_OPEN_ROWS:
            yield _tag("p", wording.by_action(tables))
        yield from _long_table(listings.changes, tables, "changes", f"with the largest {gain}")
        yield figure("actions", f"How far each change goes, and its {gain} with an interval")

    yield _tag("h2", f"{measure.capitalize()} from the start")
    yield _table(policies := listings.policies(tables))
    if policies.length > 1:
        yield figure("policies", f"Each policy's {measure} and {gain}, with intervals")
    yield from _notes(wording.remarks(tables))

    yield _tag("h2", f"{measure.capitalize()} of each state")
    yield figure("values", f"The {measure} of the states, with intervals")
    which = "that matter most to the advice" if advised else "with the most rows"
    yield from _long_table(listings.states, tables, "states", which)

    if not tables.has_choices:
        yield _tag("h2", "Transitions")
        yield figure("actions", "The probability of each next state")
        yield from _long_table(listings.transitions, tables, "transitions", "with the most rows")
    elif not advised:
        yield _tag("h2", "What is done now")
        yield figure("actions", "How often the log takes each action in each state")

    yield _tag("h2", "Checks")
    checks = tables.checks.assign(outcome=wording.outcomes(tables))
    yield _definitions(
        (row.check, f"{row.finding} {row.suggestion}", row.outcome)
        for row in checks.sort_values("passed", kind="stable").itertuples()
    )
    yield from _notes(wording.unseen(tables))

    yield _tag("h2", "What was assumed")
    yield _definitions(wording.assumptions(tables).items())
    yield _tag("p", f"Made by dmfp {__version__}.", "note")


def _long_table(
    listing: Callable[[Tables, int], Listing], tables: Tables, name: str, which: str
) -> Iterator[str]:
    first = listing(tables, MAX_OPEN_ROWS)
    yield _table(first)
    if first.length < first.total:
        told = f"These are the {first.length} {name} {which}, of {first.total:,} in {name}.csv."
        yield _tag("p", told, "note")
        whole = listing(tables, MAX_FOLDED_ROWS)
        offer = _tag("summary", f"Show {whole.length:,} {name}")
        yield f"<details>{offer}{_table(whole)}</details>"


def _table(listing: Listing) -> str:
    kinds = ["label" * (place in listing.labels) for place in range(len(listing.columns))]
    headings, columns = zip(*listing.columns, strict=True)

    def row(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(map(_tag, [tag] * len(kinds), cells, kinds))}</tr>"

    body = "\n".join(row("td", cells) for cells in zip(*columns, strict=True))
    table = f"<table><thead>{row('th', headings)}</thead><tbody>\n{body}</tbody></table>"
    return f'<div class="wide">{table}</div>'


def _definitions(entries: Iterable[tuple[str, ...]]) -> str:
    """Each entry is a term, its text and, for a check, the outcome."""
    items = []
    for term, text, *outcome in entries:
        kind = "failed" * (wording.FAILED in outcome)
        items += [_tag("dt", ": ".join([term, *outcome]), kind), _tag("dd", text)]
    return f"<dl>{''.join(items)}</dl>"


def _notes(texts: Iterable[str]) -> Iterator[str]:
    return (_tag("p", text, "note") for text in texts)


def _tag(name: str, text: str, kind: str = "") -> str:
    """All text reaches the page through here, and so stays text."""
    opening = f'{name} class="{kind}"' if kind else name
    return f"<{opening}>{escape(printable(text), quote=False)}</{name}>"

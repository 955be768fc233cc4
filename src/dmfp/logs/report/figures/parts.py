"""What the figures of a log share: users' labels as plain text, and intervals."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from dmfp.arrays import Floats
from dmfp.logs.report.formats import MAX_LABEL, printable, shortened

ROW_HEIGHT = 0.21  # inches
FONT = "DejaVu Sans"


def label_ticks(
    axis: Axis, places: Any, labels: Iterable[Any], width: int = MAX_LABEL, **style: Any
) -> None:
    """Never as mathtext. A letter that no installed font has is written as its code."""
    texts = list(map(printable, labels))
    fonts = {letter: _font_with(letter) for letter in set("".join(texts))}
    texts = ["".join(c if fonts[c] else ascii(c)[1:-1] for c in text) for text in texts]
    families = [FONT, *sorted({font for font in fonts.values() if font} - {FONT})]
    axis.set_ticks(places, shortened(texts, width), parse_math=False, fontfamily=families, **style)


@cache
def _font_with(letter: str) -> str | None:
    fonts = font_manager.fontManager.ttflist
    installed = {font.name for font in fonts if font.weight == 400 and font.style == "normal"}
    # Matplotlib's own fonts for mathematics, and its placeholders, misuse the codes.
    usable = sorted(name for name in installed if not name.startswith(("cm", "STIX", "Last")))
    for name in (FONT, *usable):
        path = font_manager.findfont(font_manager.FontProperties(family=[name]))
        if font_manager.get_font(path).get_char_index(ord(letter)):
            return name
    return None


def as_numbers(labels: Iterable[Any]) -> Floats | None:
    """The labels as a rising scale, if they are one."""
    try:
        numbers = np.array([float(label) for label in labels])
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() and (np.diff(numbers) > 0).all() else None


def intervals(
    axes: Axes, rows: Floats, table: pd.DataFrame, colour: str, label: str | None = None
) -> None:
    """A mark and a bar on each of the `rows`. The table's columns are a mean and its two ends."""
    mean, low, high = table.to_numpy(float).T
    axes.hlines(rows, low, high, color=colour, linewidth=1.6)
    axes.plot(mean, rows, "o", color=colour, markersize=4.5, label=label)


def as_rows(axes: Axes, count: int) -> None:
    """Lay out finished axes with a row for each label, from the top down."""
    axes.set_ylim(count - 0.5, -0.5)
    axes.set_xlim(*resolvable(*axes.get_xlim()))
    axes.locator_params(axis="x", nbins=4)
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.grid(axis="y", color="0.93")
    axes.set_axisbelow(True)


def resolvable(low: float, high: float) -> tuple[float, float]:
    """Limits wide enough that rounding error does not look like a difference."""
    size = max(abs(low), abs(high))
    return (low, high) if high - low > 1e-6 * size else (low - size / 20, high + size / 20)


def margin_notes(axes: Axes, heading: str, notes: list[str]) -> None:
    """A column of text to the right of the rows."""
    for row, note in enumerate(notes):
        axes.text(1.03, row, note, transform=axes.get_yaxis_transform(), va="center")
    axes.text(1.03, 1, heading, transform=axes.transAxes, va="bottom", color="0.35")

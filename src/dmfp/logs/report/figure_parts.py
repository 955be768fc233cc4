"""What the figures of a log share: users' labels as plain text, and intervals."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import xarray as xr
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from dmfp.arrays import Floats

MAX_ROWS = 40  # that can each have a label
ROW_HEIGHT = 0.19  # inches
LONGEST_LABEL = 30  # characters
FONT = "DejaVu Sans"
# The probabilities below the ends of each interval, and a normal law's half-width in sd.
INTERVALS = {"90% interval": (0.05, 0.95, 1.6449), "50% interval": (0.25, 0.75, 0.6745)}


def label_ticks(axis: Axis, places: Any, labels: Sequence[Any], **style: Any) -> None:
    """Never as mathtext. A letter that no installed font has is written as its code."""
    texts = [" ".join(str(label).splitlines()) for label in labels]
    fonts = {letter: _font_with(letter) for letter in set("".join(texts))}
    texts = ["".join(c if fonts[c] else ascii(c)[1:-1] for c in text) for text in texts]
    families = [FONT, *sorted({font for font in fonts.values() if font} - {FONT})]
    axis.set_ticks(places, _shortened(texts), parse_math=False, fontfamily=families, **style)


def _shortened(texts: list[str]) -> list[str]:
    """Cut long labels where that leaves the most of them different."""

    def cut(head: int) -> list[str]:
        tail = LONGEST_LABEL - 1 - head
        return [t if len(t) <= LONGEST_LABEL else f"{t[:head]}…{t[len(t) - tail :]}" for t in texts]

    heads = (LONGEST_LABEL // 2, LONGEST_LABEL - 1, 0)
    return max(map(cut, heads), key=lambda short: len(set(short)))


@cache
def _font_with(letter: str) -> str | None:
    installed = {font.name for font in font_manager.fontManager.ttflist if font.weight == 400}
    # Matplotlib's own fonts for mathematics, and its placeholders, misuse the codes.
    usable = sorted(name for name in installed if not name.startswith(("cm", "STIX", "Last")))
    for name in (FONT, *usable) if letter.isprintable() else ():
        path = font_manager.findfont(font_manager.FontProperties(family=[name]))
        if font_manager.get_font(path).get_char_index(ord(letter)):
            return name
    return None


def as_numbers(labels: Sequence[Any]) -> Floats | None:
    """The labels as a rising scale, if they are one."""
    try:
        numbers = np.array([float(label) for label in labels])
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() and (np.diff(numbers) > 0).all() else None


def intervals(data: xr.Dataset, mean: str, sd: str, quantile: str) -> dict[str, list[Floats]]:
    """From the quantiles; an approximation has none, and gets those of a normal law."""
    if quantile in data:
        ends = data[quantile]
        return {name: list(ends.sel(quantile=list(p[:2])).values) for name, p in INTERVALS.items()}
    centre, spread = data[mean].values, data[sd].values
    return {name: [centre - p[2] * spread, centre + p[2] * spread] for name, p in INTERVALS.items()}


def bars(axes: Axes, mean: Floats, spans: dict[str, list[Floats]], colour: str) -> None:
    """A row for each mean, from the top down."""
    rows = np.arange(len(mean))
    for (name, (low, high)), width in zip(spans.items(), (1.0, 3.2), strict=True):
        axes.hlines(rows, low, high, color=colour, linewidth=width, label=name)
    axes.plot(mean, rows, "o", color=colour, markerfacecolor="white", markersize=5, label="mean")
    axes.set_ylim(len(mean) - 0.5, -0.5)
    axes.locator_params(axis="x", nbins=5)
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.grid(axis="y", color="0.93")
    axes.set_axisbelow(True)

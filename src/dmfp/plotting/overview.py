"""The figure of a user's study that has no `draw` of its own."""

from itertools import product
from textwrap import fill

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dmfp.errors import InputError
from dmfp.plotting.style import PALETTE, legend_above, panels, plain_text, points

MAX_PANELS = 12
MAX_LINES = len(PALETTE)
MARKERS = "os^Dv"  # tell lines apart once the colours repeat
LABEL_WIDTH = 32  # characters


def overview(data: xr.Dataset) -> Figure:
    """A panel for each numeric variable along its first dimension, with bars from its `_se`."""
    errors = {f"{name}_se" for name in data}
    names = [name for name in data if name not in errors and data[name].dtype.kind in "biuf"]
    if not names:
        raise InputError("the study has no numbers to draw; give its module a draw(data)")
    columns = min(len(names), 3)
    figure, grid = panels(-(-min(len(names), MAX_PANELS) // columns), columns)
    for axes in grid[len(names) :]:
        axes.remove()
    lines: dict[str, int] = {}
    for axes, name in zip(grid, names, strict=False):
        _panel(axes, data[name], data.get(f"{name}_se", np.nan * data[name]), lines)
    if len(names) > MAX_PANELS:
        figure.supxlabel(f"the first {MAX_PANELS} of {len(names)} variables", fontsize="medium")
    if any(lines):
        legend_above(figure, 3)
    return figure


def _panel(axes: Axes, values: xr.DataArray, se: xr.DataArray, lines: dict[str, int]) -> None:
    if not values.dims:
        values, se = (each.expand_dims({" ": [""]}) for each in (values, se))
    first, *others = values.dims
    cells = list(product(*(range(values.sizes[dim]) for dim in others)))
    x, ordered = values[first].values, values[first].dtype.kind in "iuf"
    for cell in cells[:MAX_LINES]:
        at = dict(zip(others, cell, strict=True))
        label = plain_text(", ".join(f"{dim} {values[dim].values[n]}" for dim, n in at.items()))
        turn, colour = divmod(lines.setdefault(label, len(lines)), len(PALETTE))
        style = {"color": PALETTE[colour], "marker": MARKERS[turn % len(MARKERS)], "label": label}
        line, bars = values.isel(at).astype(float), se.broadcast_like(values).isel(at)
        places = x if ordered else list(map(plain_text, x))
        points(axes, places, line, bars, linestyle="-" if ordered else "none", **style)
    if len(cells) > MAX_LINES:
        axes.set_title(f"the first {MAX_LINES} of {len(cells)} lines")
    axes.set_xlabel(fill(plain_text(values[first].attrs.get("long_name", first)), LABEL_WIDTH))
    axes.set_ylabel(fill(plain_text(values.attrs.get("long_name", values.name)), LABEL_WIDTH))

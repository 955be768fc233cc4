"""The advised changes. Where there are none, the logged actions, or else the transitions."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from dmfp.logs.report.figures.parts import (
    ROW_HEIGHT,
    as_rows,
    intervals,
    label_ticks,
    margin_notes,
)
from dmfp.logs.report.formats import shortened
from dmfp.logs.report.painter import Charts
from dmfp.plotting.style import BLUE, GREY, legend_above, panels

MAX_NUMBERED_CELLS = 100
MAX_ROW_LABEL = 42  # characters
NEVER_LOGGED = "0.92"


def draw(charts: Charts) -> Figure:
    return _changes(charts) if charts.total_changes else _grid(charts)


def _changes(charts: Charts) -> Figure:
    table = charts.changes
    rows = np.arange(float(len(table)))
    figure, (share, gain) = panels(1, 2, 0.85 + ROW_HEIGHT * max(len(table), 2), sharey=True)
    now, advised = (100 * table[f"{name}_probability"] for name in ("logged", "advised"))
    share.hlines(rows, now, advised, color="0.75", linewidth=1)
    share.plot(now, rows, "o", color=GREY, markersize=4.5, label="as logged")
    share.plot(advised, rows, ">", color=BLUE, markersize=5.5, label="advised")
    which = f"The first {len(table)} of {charts.total_changes:,}"
    share.set_title(f"(a) {which if len(table) < charts.total_changes else 'Changes'}")
    share.set(xlabel="% of the state's visits", ylabel="state: action", xlim=(-4, 104))

    gain.axvline(0, color=GREY, linewidth=0.8)
    intervals(gain, rows, table[["gain", "gain_q05", "gain_q95"]], BLUE)
    gain.set_title(f"(b) {charts.gain.capitalize()}, with 90% interval")
    gain.set_xlabel(f"{charts.gain} from the start states")
    margin_notes(gain, "rows", [f"{visits:,.0f}" for visits in table["visits"]])

    actions = shortened(list(map(str, table["action"])), MAX_ROW_LABEL // 2)
    states = shortened(list(map(str, table["state"])), MAX_ROW_LABEL - 2 - max(map(len, actions)))
    label_ticks(share.yaxis, rows, map("{}: {}".format, states, actions), width=MAX_ROW_LABEL)
    for axes in (share, gain):
        as_rows(axes, len(table))
    legend_above(figure)
    return figure


def _grid(charts: Charts) -> Figure:
    grid = charts.grid.to_numpy(float)
    labels = list(map(str, charts.grid.columns))
    longest = min(max(map(len, labels), default=0), 30)
    crowded = longest * len(labels) > 50
    height = 0.8 + ROW_HEIGHT * max(len(grid), 5) + crowded * 0.05 * longest
    figure, (axes,) = panels(1, 1, height)
    colours = mpl.colormaps["Blues"].with_extremes(bad=NEVER_LOGGED)
    if grid.size:
        image = axes.imshow(grid, colours, vmin=0, vmax=1, aspect="auto", interpolation="none")
    if grid.size > MAX_NUMBERED_CELLS:
        figure.colorbar(image, aspect=30, pad=0.02)
    else:
        for row, column in np.argwhere(~np.isnan(grid)):
            share = grid[row, column]
            colour = "white" if share > 0.6 else "black"
            axes.text(column, row, f"{share:.2f}", color=colour, ha="center", va="center")
    slant: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    )
    label_ticks(axes.xaxis, range(len(labels)), labels, **slant)
    label_ticks(axes.yaxis, range(len(grid)), charts.grid.index)
    count, target = (
        charts.states["rank"].max() + 1,
        "action" if charts.has_choices else "next state",
    )
    axes.set_title(
        f"Probability of each {target}, as logged" + " (grey: never)" * bool(np.isnan(grid).any())
    )
    axes.set_xlabel(target)
    axes.set_ylabel(
        "state" if len(grid) == count else f"the {len(grid)} busiest of {count:,} states"
    )
    return figure

"""Value, entropy and occupancy against temperature."""

from typing import Any

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from dmfp.arrays import Floats
from dmfp.io.netcdf import settings_of
from dmfp.plotting.style import BLACK, GREEN, ORANGE, PINK, legend_above, panels

TEMPERATURE = r"temperature $\varepsilon$"


def draw(data: xr.Dataset) -> Figure:
    figure, (value, entropy, river, *maps) = panels(2, 3, height=2.15)
    for name, colour in zip(data.environment.values, (GREEN, ORANGE, PINK), strict=True):
        row = data.sel(environment=name)
        value.plot(row.temperature, row.soft_value / row.hard_value, color=colour, label=name)
        value.plot(row.temperature, row.earned / row.hard_value, "--", color=colour)
        entropy.plot(row.temperature, row.entropy, color=colour)
    value.plot([], [], color=BLACK, label="soft value, in (a)")
    value.plot([], [], "--", color=BLACK, label="reward earned, in (a)")
    value.set(title="(a) Value", ylabel=r"share of the optimum at $\varepsilon = 0$", ylim=(0, 2))
    entropy.set(title="(b) Entropy", ylabel=r"mean entropy / ln $A$")

    swim = data.occupancy.sel(environment="RiverSwim").dropna("state")
    colours = {
        "cmap": mpl.colormaps["viridis"].with_extremes(bad="white"),
        "norm": LogNorm(1e-3, 1),
    }
    edges = np.arange(swim.sizes["state"] + 1) - 0.5
    ratio = float(swim.temperature[1] / swim.temperature[0]) ** 0.5
    bounds = np.append(swim.temperature / ratio, swim.temperature[-1] * ratio)
    river.pcolormesh(bounds, edges, (swim / swim.sum("state")).T, rasterized=True, **colours)
    river.set(title="(c) RiverSwim", ylabel="state")
    last = swim.sizes["state"] - 1
    river.set_yticks([0, last], ["0, start", f"{last}, goal"], rotation=90, va="center")
    for axes in (value, entropy, river):
        axes.set(xscale="log", xlabel=TEMPERATURE, xlim=(bounds[0], bounds[-1]))

    walk, side = data.sel(environment="grid"), settings_of(data)["grid_side"]
    shown = np.linspace(0, 0.6 * (walk.sizes["temperature"] - 1), len(maps)).round().astype(int)
    for axes, letter, index in zip(maps, "def", shown, strict=True):
        time_spent = walk.occupancy[index].where(walk.terminal == 0)[: side * side]
        share = np.maximum(time_spent / time_spent.sum(), 1e-9).values.reshape(side, side)
        image = axes.imshow(share, **colours)
        title = rf"({letter}) Grid, $\varepsilon = {float(walk.temperature[index]):.2g}$"
        axes.set(title=title, xlabel="column", ylabel="row")
        axes.locator_params(integer=True)
        _mark_cells(axes, walk.terminal.values[: side * side].reshape(side, side))
    figure.colorbar(image, ax=[river, maps[-1]], label="share of the occupancy", extend="min")
    legend_above(figure, columns=4)
    return figure


def _mark_cells(axes: Axes, terminal: Floats) -> None:
    """The start is the first cell, the goal is the last, and other terminal cells are holes."""
    rows, columns = np.nonzero(terminal)
    style: dict[str, Any] = {"color": BLACK, "linestyle": "none", "markersize": 6}
    axes.plot(0, 0, marker="o", markerfacecolor="white", label="start", **style)
    axes.plot(columns[-1], rows[-1], marker="*", label="goal", **style)
    axes.plot(columns[:-1], rows[:-1], marker="x", label="hole", **style)

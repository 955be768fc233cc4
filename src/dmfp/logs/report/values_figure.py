"""The optimal value of each state of a log, beside how often the log was there."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dmfp.logs.report.figure_parts import (
    MAX_ROWS,
    ROW_HEIGHT,
    as_numbers,
    bars,
    intervals,
    label_ticks,
)
from dmfp.plotting.style import BLUE, GREY, legend_above, panels

VALUE, VISITS = "optimal value V*", "transitions logged"
TITLE = "(a) Optimum of each drawn MDP: on a thin log,\nfar above what any policy earns"
MAX_MARKS = 300  # along an axis; more states are averaged in groups


def draw(posterior: xr.Dataset, policies: xr.Dataset) -> Figure:
    acting = posterior.isel(state=policies["recommended"].values.any(axis=-1))
    figure = _named(acting) if acting.sizes["state"] <= MAX_ROWS else _along_a_scale(acting)
    legend_above(figure)
    return figure


def _named(data: xr.Dataset) -> Figure:
    rows = np.arange(data.sizes["state"])
    height = 1.15 + ROW_HEIGHT * max(len(rows), 4)
    figure, (value, visits) = panels(1, 2, height, sharey=True, width_ratios=[3, 1])
    visits.barh(rows, data["visits"].sum("action"), 0.6, color=GREY)
    bars(value, data["v_mean"].values, intervals(data, "v_mean", "v_sd", "v_quantile"), BLUE)
    label_ticks(value.yaxis, rows, data["state"].values.tolist())
    value.set(title=TITLE, xlabel=VALUE, ylabel="state")
    visits.set(title="(b) Data", xlabel=VISITS)
    visits.locator_params(axis="x", nbins=3, integer=True)
    return figure


def _along_a_scale(data: xr.Dataset) -> Figure:
    """Numbered states keep their order; others are ranked."""
    scale, name = as_numbers(data["state"].values.tolist()), "state"
    if scale is None:
        data = data.sortby("v_mean")
        scale, name = np.arange(1.0, data.sizes["state"] + 1), "states, ranked by their mean value"
    group = -(-len(scale) // MAX_MARKS)
    name += f" (averages of {group} neighbours)" if group > 1 else ""
    groups = np.arange(len(scale)) // group

    def averaged(values: np.ndarray) -> np.ndarray:
        return np.bincount(groups, values) / np.bincount(groups)

    x = averaged(scale)
    figure, (value, visits) = panels(2, 1, 2.0, sharex=True, height_ratios=[5, 2])
    spans = intervals(data, "v_mean", "v_sd", "v_quantile")
    for (label, ends), alpha in zip(spans.items(), (0.18, 0.35), strict=True):
        value.fill_between(x, *map(averaged, ends), color=BLUE, alpha=alpha, lw=0, label=label)
    value.plot(x, averaged(data["v_mean"].values), color=BLUE, label="mean")
    value.ticklabel_format(axis="y", useOffset=False)
    value.set(title=TITLE, ylabel=VALUE)
    counts = averaged(data["visits"].sum("action").values)
    visits.fill_between(x, 0.7, counts, step="mid", color=GREY, linewidth=0)
    visits.set(title="(b) Data", xlabel=name, ylabel=VISITS.replace(" ", "\n"), yscale="log")
    visits.set_ylim(0.7, max(10, 1.5 * counts.max()))
    return figure

"""Correlations between Q-values and across iterations, and their distance from a Gaussian."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dmfp.io.netcdf import settings_of
from dmfp.plotting.style import GREEN, METHODS, ORANGE, legend_above, panels, points
from dmfp.studies.shared.size_figure import (
    STATES,
    THEORY_WIDTH,
    inverse_guide,
    line_key,
    sampled_and_predicted,
)

STYLES = ({"color": GREEN, "marker": "o"}, {"color": ORANGE, "marker": "s"})
PAPER = METHODS["dmfp"] | {"label": "the paper's limit"}


def draw(data: xr.Dataset) -> Figure:
    figure, (pairs, memory, skewness, kurtosis) = panels(2, 2, height=2.2)
    for problem, style, nudge in zip(data.problem.values, STYLES, (0.97, 1.03), strict=True):
        row = data.sel(problem=problem)
        sampled_and_predicted(pairs, row, "correlation", label=problem, **style)
        for axes, name in ((skewness, "skewness"), (kurtosis, "kurtosis")):
            points(axes, row.states * nudge, row[name], row[f"{name}_se"], **style)
    line_key(pairs, data)
    inverse_guide(pairs, data.states, 1.6 * float(data.correlation.isel(states=-1).max()))
    pairs.set(title="(a) Between pairs", ylabel="correlation of two Q-values", yscale="log")
    _across_iterations(memory, data)
    skewness.set(title="(c) Asymmetry", xlabel=STATES, ylabel="skewness of $Q$", xscale="log")
    kurtosis.set(title="(d) Tails", xlabel=STATES, ylabel="excess kurtosis of $Q$", xscale="log")
    for axes in (memory, skewness, kurtosis):
        axes.axhline(0, **PAPER)
    legend_above(figure)
    return figure


def _across_iterations(axes: Axes, data: xr.Dataset) -> None:
    shown = data.sel(iteration=np.unique(np.geomspace(1, data.iteration[-1], 16).round()))
    points(axes, shown.iteration, shown.memory, shown.memory_se, **STYLES[0])
    axes.plot(data.iteration, data.memory_theory, color=STYLES[0]["color"], linewidth=THEORY_WIDTH)
    second = float(data.memory.sel(iteration=2))
    axes.annotate(f"{second:.3f}", (2, second), (0, -12), textcoords="offset points", ha="center")
    axes.set(
        title=f"(b) Across iterations, $N = {settings_of(data)['iterated_states']}$",
        xlabel="iteration $k$",
        ylabel="correlation of $Q^1$ and $Q^k$",
        xscale="log",
    )
    ticks = [k for k in (1, 2, 5, 10, 20, 40, 100, 1000) if k <= data.iteration[-1]]
    axes.set_xticks(ticks, map(str, ticks))
    axes.set_xticks([], minor=True)

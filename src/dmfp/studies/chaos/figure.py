"""Correlations between Q-values and across iterations, and their distance from a Gaussian."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.io.netcdf import settings_of
from dmfp.plotting.style import GREEN, METHODS, ORANGE, band, legend_above, panels, points
from dmfp.studies.shared.sweep_figure import STATES, line_key, sampled_and_predicted

STYLES = ({"color": GREEN, "marker": "o"}, {"color": ORANGE, "marker": "s"})
PAPER = METHODS["dmfp"] | {"label": "the paper's limit"}


def draw(data: xr.Dataset) -> Figure:
    figure, (pairs, memory, skewness, kurtosis) = panels(2, 2, height=2.2)
    for problem, style in zip(data.problem.values, STYLES, strict=True):
        row = data.sel(problem=problem)
        sampled_and_predicted(pairs, row, "correlation", label=problem, **style)
        for axes, name in ((skewness, "skewness"), (kurtosis, "kurtosis")):
            points(axes, row.states, row[name], row[f"{name}_se"], **style)
    line_key(pairs)
    pairs.set(title="(a) Between pairs", ylabel="correlation of two Q-values", yscale="log")

    band(
        memory, data.iteration, data.memory, data.memory_se, linestyle="", markevery=2, **STYLES[0]
    )
    memory.plot(data.iteration, data.memory_theory, color=STYLES[0]["color"], linewidth=0.9)
    memory.set(
        title=f"(b) Across iterations, $N = {settings_of(data)['iterated_states']}$",
        xlabel="iteration $k$",
        ylabel="correlation of $Q^1$ and $Q^k$",
    )
    skewness.set(title="(c) Asymmetry", xlabel=STATES, ylabel="skewness of $Q$", xscale="log")
    kurtosis.set(title="(d) Tails", xlabel=STATES, ylabel="excess kurtosis of $Q$", xscale="log")
    for axes in (memory, skewness, kurtosis):
        axes.axhline(0, **PAPER)
    legend_above(figure)
    return figure

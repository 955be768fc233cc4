"""The error of soft Q-learning against samples."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.io.netcdf import settings_of
from dmfp.plotting.style import BLACK, ERRORS, GREY, band, legend_above, panels


def draw(data: xr.Dataset) -> Figure:
    figure, (axes,) = panels(1, 1, height=3.0)
    for function in data.function.values:
        row = data.sel(function=function)
        band(axes, row.samples, row.error, row.error_se, label=function)
    seeds = settings_of(data)["seeds"]
    shading = f"±{ERRORS} standard errors, {seeds} seeds"
    axes.fill([], [], color=GREY, alpha=0.25, linewidth=0, label=shading)
    late = data.samples[-max(2, data.sizes["samples"] // 4) :]
    guide = 0.7 * data.error[:, -1].min() * (late / late[-1]) ** -0.5
    axes.plot(late, guide, ":", color=BLACK, label=r"slope $-1/2$")
    axes.axhline(float(data.hard_gap), linestyle="--", color=GREY, label="hard maximum's Q")
    axes.set(xscale="log", yscale="log", xlabel="transitions seen")
    axes.set_ylabel("RMS distance from the exact soft Q")
    legend_above(figure, columns=4)
    return figure

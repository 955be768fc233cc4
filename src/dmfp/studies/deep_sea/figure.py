"""Regret on DeepSea: a row of panels for each size."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import BLACK, legend_above, panels
from dmfp.studies.shared.exploration_figure import draw_courses, draw_totals

COVER = {"color": BLACK, "linewidth": 0.6, "zorder": 0}


def draw(data: xr.Dataset) -> Figure:
    figure, axes = panels(data.sizes["size"], 2, height=2.8)
    for size, (course, total) in zip(data["size"].values, axes.reshape(-1, 2), strict=True):
        sea = data.sel(size=size)
        draw_courses(course, sea)
        draw_totals(total, sea)
        course.axhline(sea.cover, label="trying every pair once", **COVER)
        total.axvline(sea.cover, **COVER)
        course.set(xscale="log", yscale="log", ylim=(1, None), xlim=(1, None))
        course.set(ylabel="episodes without the treasure", title=f"DeepSea, $L = {size}$")
        total.set_xscale("log")
    legend_above(figure)
    return figure

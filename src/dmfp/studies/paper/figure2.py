"""Figure 2 of the paper: the variance of one Q-value, for several discounts."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import BLACK, decimal_log_axis, legend_above, panels, points, shades
from dmfp.studies.paper.panels import over_iterations, path_styles, setting
from dmfp.studies.paper.shown import shown_pair

BARS = 6  # on each sampled curve; those of different discounts take turns, and so never overlap


def draw(data: xr.Dataset) -> Figure:
    pair = shown_pair(data)
    figure, (axes,) = panels(1, 1, height=3.3)
    count, colours = pair.sizes["discount"], shades(pair.sizes["discount"])
    for estimator, style in path_styles(data).items():
        paths = pair.q_var.sel(estimator=estimator)
        if estimator == "plugin":  # it has no variance
            continue
        if count > 1 and np.allclose(paths, paths.isel(discount=0), atol=0):
            axes.plot(pair.iteration, paths.isel(discount=0), **style)
            continue
        axes.plot([], [], **(style | {"color": BLACK}))
        for path, colour in zip(paths, colours, strict=True):
            axes.plot(pair.iteration, path, color=colour, linestyle=style["linestyle"])
    turns = np.linspace(0, pair.sizes["iteration"] - 1, BARS * count + 2)[1:-1].round().astype(int)
    for index, colour in enumerate(colours):
        bars = pair.sel(estimator="sampling").isel(discount=index, iteration=turns[index::count])
        label = rf"$\beta$ = {bars.discount.item():g}"
        points(axes, bars.iteration, bars.q_var, bars.q_var_se, color=colour, label=label)
    over_iterations(axes, "variance")
    if (pair.q_var.sel(estimator="sampling") > 0).all():
        decimal_log_axis(axes)
    figure.supxlabel(setting(data, pair), fontsize="medium")
    legend_above(figure, columns=4)
    return figure

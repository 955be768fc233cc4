"""Figure 2 of the paper: the variance of one Q-value, for several discounts."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import legend_above, panels
from dmfp.studies.paper.panels import draw_path, shown_pair


def draw(data: xr.Dataset) -> Figure:
    pair, symbol = shown_pair(data)
    figure, (axes,) = panels(1, 1, height=3.2)
    for discount in pair.discount.values:
        path = pair.sel(discount=discount)
        draw_path(axes, path, "q_var", "sampling")
        draw_path(axes, path, "q_var", "isotropic")
        axes.annotate(
            rf"$\beta = {discount:g}$",
            (1, float(path.q_var.sel(estimator="sampling")[-1])),
            xycoords=("axes fraction", "data"),
            xytext=(4, 0),
            textcoords="offset points",
            va="center",
        )
    draw_path(axes, path, "q_var", "dmfp")
    axes.set(ylabel=f"posterior variance of {symbol}", yscale="log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("{x:g}")
    legend_above(figure)
    return figure

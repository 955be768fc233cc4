"""Figure 1 of the paper: the mean and variance of one Q-value over the iterations."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import legend_above, panels
from dmfp.studies.paper.panels import draw_path, shown_pair


def draw(data: xr.Dataset) -> Figure:
    pair, symbol = shown_pair(data)
    figure, (mean, variance) = panels(1, 2)
    for estimator in ("sampling", "dmfp", "plugin"):
        draw_path(mean, pair, "q_mean", estimator)
    for estimator in ("sampling", "dmfp", "isotropic"):
        draw_path(variance, pair, "q_var", estimator)
    variance.annotate(
        "variance of the mean reward",
        (0.98, float(pair.reward_sd) ** 2),
        xycoords=("axes fraction", "data"),
        xytext=(0, -4),
        textcoords="offset points",
        ha="right",
        va="top",
    )
    mean.set(title="(a) Mean", ylabel=f"posterior mean of {symbol}")
    variance.set(title="(b) Variance", ylabel=f"posterior variance of {symbol}", ylim=(0, None))
    legend_above(figure)
    return figure

"""What dependence between pairs does to the variance, the correlation and the mean."""

from itertools import cycle

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import BLACK, GREEN, GREY, ORANGE, PINK, SKY, legend_above, panels
from dmfp.studies.shared.size_figure import line_key, sampled_and_predicted

COLOURS = (BLACK, SKY, GREEN, ORANGE, PINK, GREY)


def draw(data: xr.Dataset) -> Figure:
    figure, (variance, correlation, mean) = panels(1, 3, height=2.7)
    for case, colour, marker in zip(data.dependence.values, cycle(COLOURS), cycle("os^vD")):
        row, style = data.sel(dependence=case), {"color": colour, "marker": marker, "label": case}
        sampled_and_predicted(variance, row, "excess_variance", **style)
        sampled_and_predicted(correlation, row, "correlation", **style)
        sampled_and_predicted(mean, row, "paired_error", "mean_error_theory", **style)
    line_key(mean, data)
    variance.set(title="(a) Variance", ylabel=r"Var $Q - \sigma^2$", yscale="log")
    correlation.set(title="(b) Correlation", ylabel="correlation of two Q-values", ylim=(0, 1.03))
    mean.set(title="(c) Mean", ylabel=r"E $Q$ $-$ DMFP mean")
    legend_above(figure, columns=3)
    return figure

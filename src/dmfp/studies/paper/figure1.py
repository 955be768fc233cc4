"""Figure 1 of the paper: the mean and variance of one Q-value over the iterations."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.io.netcdf import settings_of
from dmfp.plotting.style import band, legend_above, panels
from dmfp.studies.paper.panels import over_iterations, path_styles, setting
from dmfp.studies.paper.shown import shown_pair

# The plug-in has no variance, and the closed form's mean would hide DMFP's.
LEFT_OUT = {("plugin", "q_var"), ("isotropic", "q_mean")}


def draw(data: xr.Dataset) -> Figure:
    pair = shown_pair(data)
    figure, (mean, variance) = panels(1, 2, height=2.7)
    for estimator, style in path_styles(data).items():
        path = pair.sel(estimator=estimator)
        for axes, moment in ((mean, "q_mean"), (variance, "q_var")):
            if (estimator, moment) not in LEFT_OUT:
                band(axes, path.iteration, path[moment], path[f"{moment}_se"], **style)
    over_iterations(mean, "mean")
    over_iterations(variance, "variance")
    mean.set(title="(a) Mean")
    variance.set(title="(b) Variance", ylim=(0, None))
    (discount,) = settings_of(data)["discounts"]
    figure.supxlabel(rf"$\beta$ = {discount:g}; {setting(data, pair)}", fontsize="medium")
    legend_above(figure, columns=4)
    return figure

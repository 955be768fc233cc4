"""DMFP's errors against the number of states."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.io.netcdf import settings_of
from dmfp.plotting.style import METHODS, legend_above, panels, points
from dmfp.studies.shared.size_figure import SAMPLED, STATES

PANELS = (
    ("excess_variance", "excess_variance_theory", "(a) Variance", r"Var $Q - \sigma^2$"),
    ("paired_error", "mean_error_theory", "(b) Mean", r"E $Q$ $-$ DMFP mean"),
)


def draw(data: xr.Dataset) -> Figure:
    figure, all_axes = panels(1, 2)
    for axes, (name, theory, title, label) in zip(all_axes, PANELS, strict=True):
        points(axes, data.states, data[name], data[f"{name}_se"], **SAMPLED)
        if data[theory].notnull().any():
            axes.plot(data.states, data[theory], **METHODS["isotropic"])
        slope, se = float(data[f"{name}_slope"]), float(data[f"{name}_slope_se"])
        fit = (
            rf"slope for $N \geq {settings_of(data)['fit_from']}$: ${slope:.3f}$"
            f"\nstandard error {se:.3f}"
        )
        axes.text(0.97, 0.97, fit, transform=axes.transAxes, ha="right", va="top")
        axes.set(title=title, xlabel=STATES, ylabel=label, xscale="log")
        axes.set_yscale("log" if (data[name] > 0).all() else "linear")
    legend_above(figure)
    return figure

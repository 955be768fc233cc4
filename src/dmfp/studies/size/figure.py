"""DMFP's errors against the number of states."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import ERRORS, METHODS, legend_above, panels, points
from dmfp.studies.shared.sweep_figure import STATES

PANELS = (
    ("excess_variance", "excess_variance_theory", "(a) Variance", r"Var $Q - \sigma^2$"),
    ("paired_error", "mean_error_theory", "(b) Mean", r"E $Q$ $-$ DMFP mean"),
)


def draw(data: xr.Dataset) -> Figure:
    figure, all_axes = panels(1, 2)
    for axes, (name, theory, title, label) in zip(all_axes, PANELS, strict=True):
        style = METHODS["sampling"] | {"linestyle": "none"}
        points(axes, data.states, data[name], data[f"{name}_se"], **style)
        axes.plot(data.states, data[theory], **METHODS["isotropic"])
        slope, se = float(data[f"{name}_slope"]), float(data[f"{name}_slope_se"])
        fit = rf"fitted slope ${slope:.3f} \pm {ERRORS * se:.3f}$"
        axes.text(0.97, 0.93, fit, transform=axes.transAxes, ha="right")
        axes.set(title=title, xlabel=STATES, ylabel=label, xscale="log", yscale="log")
    legend_above(figure)
    return figure

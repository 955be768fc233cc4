"""DMFP against sampling for each law of the mean rewards."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import BLACK, GREEN, ORANGE, PINK, SKY, legend_above, panels, points
from dmfp.studies.shared.sweep_figure import STATES

STYLES = {
    "gaussian": {"label": "Gaussian", "color": BLACK, "marker": "o"},
    "uniform": {"label": "uniform", "color": SKY, "marker": "s"},
    "beta": {"label": "Beta", "color": GREEN, "marker": "^"},
    "exponential": {"label": "exponential", "color": ORANGE, "marker": "v"},
    "laplace": {"label": "Laplace", "color": PINK, "marker": "D"},
}
THEORY = {"linestyle": "--", "linewidth": 0.9}


def draw(data: xr.Dataset) -> Figure:
    figure, (gap, mean, variance, kurtosis) = panels(2, 2, height=2.3)
    laws = [law for law in STYLES if law in data.law.values]
    for law, nudge in zip(laws, 1.05 ** (np.arange(len(laws)) - len(laws) // 2), strict=True):
        row, style = data.sel(law=law), STYLES[law]
        points(gap, data.actions, row.gap, row.gap_se, **style)
        gap.plot(data.actions, row.gap_dmfp, color=style["color"], **THEORY)
        kurtosis.axhline(float(row.law_kurtosis), color=style["color"], **THEORY)
        shown = {"mean_error": mean, "excess_variance": variance, "kurtosis": kurtosis}
        for name, panel in shown.items():
            points(panel, data.states * nudge, row[name], row[f"{name}_se"], **style)
            panel.set(xscale="log", xlabel=STATES)
    for panel in (mean, variance):
        panel.axhline(0, color=BLACK, **THEORY)
    kurtosis.plot([], [], color=BLACK, label="DMFP", **THEORY)
    gap.set(title="(a) Gain over the plug-in", ylabel="E $Q$ $-$ plug-in", xscale="log")
    gap.set_xlabel("number of actions $A$")
    gap.set_xticks(data.actions.values, map(str, data.actions.values))
    gap.minorticks_off()
    mean.set(title="(b) Mean", ylabel="E $Q$ $-$ DMFP mean")
    variance.set(title="(c) Variance", ylabel=r"Var $Q - \sigma^2$")
    kurtosis.set(title="(d) Shape", ylabel="excess kurtosis of $Q$")
    legend_above(figure, columns=6)
    return figure

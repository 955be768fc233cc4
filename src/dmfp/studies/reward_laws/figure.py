"""DMFP against sampling for each law of the mean rewards."""

from itertools import cycle

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import (
    BLACK,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    SKY,
    legend_above,
    panels,
    points,
)
from dmfp.studies.shared.size_figure import STATES, THEORY_WIDTH, inverse_guide

NAMES = {"gaussian": "Gaussian", "beta": "Beta", "laplace": "Laplace"}
COLOURS = (GREEN, ORANGE, BLACK, PINK, SKY, GREY)
DMFP = {"linestyle": "--", "linewidth": THEORY_WIDTH}


def draw(data: xr.Dataset) -> Figure:
    figure, (gap, mean, variance, kurtosis) = panels(2, 2, height=2.3)
    laws = data.law.values
    nudges = 1.05 ** (np.arange(len(laws)) - len(laws) // 2)
    for law, nudge, colour, marker in zip(laws, nudges, cycle(COLOURS), cycle("^voDs")):
        row = data.sel(law=law)
        style = {"label": NAMES.get(law, law), "color": colour, "marker": marker}
        points(gap, data.actions, row.gap, row.gap_se, **style)
        gap.plot(data.actions, row.gap_dmfp, color=colour, **DMFP)
        for name, panel in (("paired_error", mean), ("excess_variance", variance)):
            points(panel, data.states, row[name], row[f"{name}_se"], **style)
        points(kurtosis, data.states * nudge, row.kurtosis, row.kurtosis_se, **style)
        kurtosis.axhline(float(row.law_kurtosis), color=colour, **DMFP)
    for name, panel in (("paired_error", mean), ("excess_variance", variance)):
        if (data[name] > 0).all():
            inverse_guide(panel, data.states, 1.5 * float(data[name].isel(states=-1).max()))
            panel.set_yscale("log")
    for panel in (mean, variance, kurtosis):
        panel.set(xscale="log", xlabel=STATES)
    kurtosis.plot([], [], color=BLACK, label="DMFP", **DMFP)
    gap.set(title="(a) Gain over the plug-in", ylabel="E $Q$ $-$ plug-in", xscale="log")
    gap.set_xlabel("number of actions $A$")
    gap.set_xticks(data.actions.values, map(str, data.actions.values))
    gap.minorticks_off()
    mean.set(title="(b) Mean", ylabel="E $Q$ $-$ DMFP mean")
    variance.set(title="(c) Variance", ylabel=r"Var $Q - \sigma^2$")
    kurtosis.set(title="(d) Shape", ylabel="excess kurtosis of $Q$")
    legend_above(figure, columns=7)
    return figure

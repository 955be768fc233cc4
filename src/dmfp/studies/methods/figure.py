"""Each method's error in the posterior standard deviation, against its CPU time."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from dmfp.plotting.style import legend_above, panels
from dmfp.studies.shared.accuracy_figure import draw_measure, shade_noise

OBJECTIVES = {"optimal": "optimal values", "greedy": "plug-in's greedy policy"}
SAMPLERS = ("exact_ube", "floored_ube", "sampling")


def draw(data: xr.Dataset) -> Figure:
    figure, axes = panels(2, data.sizes["belief"], height=2.4, sharex=True, sharey=True)
    times = 1e3 * data.cpu_seconds
    span = np.array([max(float(times.min()), 0.1) / 1.5, max(float(times.max()), 1) * 1.5])
    for row, (objective, words) in zip(axes.reshape(2, -1), OBJECTIVES.items(), strict=True):
        for panel, belief in zip(row, data.belief.values, strict=True):
            own = data.sel(belief=belief, objective=objective)
            for estimator in own.estimator.values:
                drawn = own if estimator in SAMPLERS else own.isel(draws=[0])
                time = 1e3 * drawn.cpu_seconds.sel(estimator=estimator)
                style = {} if estimator in SAMPLERS else {"linestyle": "none", "zorder": 3}
                draw_measure(panel, time, drawn, "sd_error", estimator, **style)
            panel.set_title(f"{belief}\n{_verdict(own)}", fontsize=8)
            panel.set(xscale="log", xlim=span)
            panel.xaxis.set_minor_locator(NullLocator())
        row[0].set_ylabel(f"{words}:\nRMS relative error of the sd")
    foot = float(data.sd_error_floor.min()) / 3
    floors = data.sd_error_floor.transpose("objective", "belief").values.ravel()
    for panel, floor in zip(axes, floors, strict=True):
        shade_noise(panel, span, [floor] * 2, foot)
    figure.supxlabel("CPU time (ms)", fontsize="medium")
    legend_above(figure, columns=4)
    return figure


def _verdict(own: xr.Dataset) -> str:
    """The closure's error over the best rival's."""
    ratio = float(own.error_ratio)
    return "no solution" if np.isnan(ratio) else f"ours ÷ rival: {ratio:.2g}"

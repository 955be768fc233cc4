"""Each method's error in the posterior standard deviation, against its CPU time."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from dmfp.plotting.style import legend_above, panels, plain_text
from dmfp.studies.shared.accuracy_figure import STYLES, draw_measure, shade_noise

OBJECTIVES = {"optimal": "optimal values", "greedy": "plug-in's greedy policy"}
SAMPLERS = ("exact_ube", "floored_ube", "sampling")
OFF_SCALE = 2.0  # larger errors are drawn here
TICK = 1e-6  # seconds; a coarse clock can read 0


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
                if (error := drawn.sd_error.sel(estimator=estimator).min()) > OFF_SCALE:
                    _off_scale(panel, float(time[0]), float(error), estimator)
                else:
                    draw_measure(panel, time, drawn, "sd_error", estimator, **style)
            panel.set_title(f"{plain_text(belief)}\n{_verdict(own)}", fontsize=8)
            panel.set(xscale="log", xlim=span)
            panel.xaxis.set_minor_locator(NullLocator())
        row[0].set_ylabel(f"{words}:\nRMS relative error of the sd")
    foot = float(data.sd_error_floor.min()) / 3
    floors = data.sd_error_floor.transpose("objective", "belief").values.ravel()
    for panel, floor in zip(axes, floors, strict=True):
        shade_noise(panel, span, [floor] * 2, foot)
        panel.set_ylim(top=1.5 * OFF_SCALE)
    figure.supxlabel(
        "CPU time (ms). Titles divide the closure's error by a rival's; above 1 it loses.",
        fontsize="medium",
    )
    legend_above(figure, columns=4)
    return figure


def _off_scale(panel: Axes, time: float, error: float, estimator: str) -> None:
    """Put an error that would squeeze all the others at the top of the axis, with its value."""
    style = STYLES[estimator].copy()
    style["linestyle"] = "none"
    panel.plot(time, OFF_SCALE, **style)
    panel.annotate(
        f"↑ {error:.0f}", (time, OFF_SCALE), (5, 0), textcoords="offset points", va="center", size=7
    )


def _verdict(own: xr.Dataset) -> str:
    """The closure's error over the best equation's, and over sampling's for equal time."""
    closure, sampling = own.sel(estimator="closure").isel(draws=0), own.sel(estimator="sampling")
    if closure.sd_error.isnull():
        return "the closure has\nno solution"
    times = np.log(np.maximum.accumulate(sampling.cpu_seconds.values) + TICK)
    rival = np.exp(np.interp(np.log(closure.cpu_seconds + TICK), times, np.log(sampling.sd_error)))
    return f"÷ best UBE: {own.error_ratio:.2g}\n÷ sampling: {closure.sd_error / rival:.2g}"

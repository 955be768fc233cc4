"""What each policy is worth from the start states, and its gain over the logged one."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dmfp.logs.report.figure_parts import bars, intervals, label_ticks
from dmfp.plotting.style import BLUE, GREY, legend_above, panels


def draw(posterior: xr.Dataset, policies: xr.Dataset) -> Figure:
    names = policies["policy"].values
    figure, (value, gain) = panels(1, 2, 0.9 + 0.3 * len(names), sharey=True)
    bars(value, policies["mean"].values, intervals(policies, "mean", "sd", "value_quantile"), BLUE)
    rivals = policies.drop_dims(["state", "action"]).where(policies["policy"] != "logged")
    spans = intervals(rivals, "gain_mean", "gain_sd", "gain_quantile")
    gain.axvline(0, color=GREY, linewidth=0.8)
    bars(gain, rivals["gain_mean"].values, spans, BLUE)
    label_ticks(value.yaxis, np.arange(len(names)), names.tolist())
    value.set(title="(a) Value", xlabel="value from the start states")
    gain.set(title="(b) Gain", xlabel="value minus that of the logged policy")
    chances = gain.secondary_yaxis("right")
    beats = rivals["prob_beats_logged"].values[1:]
    words = ["< 0.01" if p < 0.01 else "> 0.99" if p > 0.99 else f"= {p:.2f}" for p in beats]
    chances.set_ticks(np.arange(1, len(names)), [f"P(gain > 0) {word}" for word in words])
    chances.tick_params(length=0)
    chances.spines["right"].set_visible(False)
    legend_above(figure)
    return figure

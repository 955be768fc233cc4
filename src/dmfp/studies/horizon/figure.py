"""The collapse of the variance on (effective horizon)² / N, and the tails at long horizons."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import BLACK, GREEN, METHODS, ORANGE, PINK, panels, points, shades

KINDS = {0: ("o", "discounted"), 1: ("s", "finite horizon")}


def draw(data: xr.Dataset) -> Figure:
    figure, (collapse, shape, tails) = panels(1, 3, height=3.0, width_ratios=[1.3, 1, 1])
    load = data.effective_horizon**2 / data.states
    for states, colour in zip(data.states.values, shades(data.sizes["states"]), strict=True):
        collapse.fill([], [], color=colour, label=f"$N = {states}$")
        for finite, (marker, _) in KINDS.items():
            cases = (
                data.assign(scaled=load).sel(states=states).isel(case=data.finite.values == finite)
            )
            style = {
                "color": colour,
                "marker": marker,
                "markerfacecolor": "none" if finite else colour,
            }
            points(collapse, cases.scaled, cases.excess_variance, cases.excess_variance_se, **style)
    for finite, (marker, label) in KINDS.items():
        face = "none" if finite else BLACK
        collapse.plot([], [], marker, color=BLACK, markerfacecolor=face, label=label)
    ends = np.array([load.min(), load.max()])
    leading = METHODS["isotropic"] | {"label": r"$\bar v H^2 / N$ (ours)"}
    collapse.plot(ends, float(data.best_variance.mean()) * ends, **leading)
    collapse.set(title="(a) Collapse", xlabel="$H^2 / N$", ylabel=r"Var $Q - \sigma^2$")
    collapse.set(xscale="log", yscale="log")

    moments = (("skewness", GREEN, "o", "skewness"), ("kurtosis", ORANGE, "s", "excess kurtosis"))
    for name, colour, marker, label in moments:
        values, se = data[f"tail_{name}"], data[f"tail_{name}_se"]
        points(shape, data.tail_states, values, se, color=colour, marker=marker, label=label)
    gaussian = METHODS["dmfp"] | {"label": "Gaussian"}
    shape.axhline(0, **gaussian)
    shape.set(title="(b) Shape at $H = N$", xlabel="$N$", ylabel="standardised cumulant of $Q$")
    shape.set_xscale("log")
    shape.set_xticks(data.tail_states, data.tail_states.values)
    shape.set_xticks([], minor=True)

    for index, colour, marker in ((0, PINK, "^"), (-1, BLACK, "o")):
        row = data.isel(tail_states=index)
        label = f"$N = {int(row.tail_states)}$"
        points(
            tails, row.threshold, row["tail"], row.tail_se, color=colour, marker=marker, label=label
        )
    tails.plot(data.threshold, data.tail_gaussian, **gaussian)
    tails.set(title="(c) Tails at $H = N$", xlabel="standard deviations $z$", yscale="log")
    tails.set_ylabel(r"Pr($|Q - \mathrm{E}Q| > z$ sd)")
    for axes, columns in ((collapse, 2), (shape, 1), (tails, 1)):
        axes.legend(
            loc="upper center", bbox_to_anchor=(0.45, -0.24), ncols=columns, columnspacing=0.8
        )
    return figure

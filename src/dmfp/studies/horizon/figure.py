"""The collapse of the variance on (effective horizon)² / N, and the tails at long horizons."""

from itertools import cycle
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure, SubFigure

from dmfp.plotting.style import (
    BLACK,
    ERRORS,
    GREEN,
    METHODS,
    ORANGE,
    PINK,
    SKY,
    panels,
    points,
    shades,
)
from dmfp.studies.shared.size_figure import THEORY_WIDTH

KINDS = {0: ("o", "discounted"), 1: ("s", "finite horizon")}
GAUSSIAN: dict[str, Any] = METHODS["dmfp"] | {"label": "Gaussian"}
COLOURS = (BLACK, ORANGE, GREEN, PINK, SKY)
LOAD = "$H^2 / N$"


def draw(data: xr.Dataset) -> Figure:
    figure, _ = panels(2, 1, height=2.6)
    figure.clear()
    grid = figure.add_gridspec(2, 1)
    for row, fill in enumerate((_variances, _tails)):
        part = figure.add_subfigure(grid[row])
        fill(part, data)
        part.legend(*part.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure


def _variances(part: SubFigure, data: xr.Dataset) -> None:
    """The ratio's unit is the leading term v̄H²/N, with v̄ = 1 where the closed form gives none."""
    collapse, ratio = part.subplots(1, 2)
    load, known = data.effective_horizon**2 / data.states, data.best_variance.notnull().all()
    data = data.assign(scaled=load, unit=load * data.best_variance.fillna(1.0))
    count = data.sizes["states"]
    nudges = 1.07 ** (np.arange(count) - count // 2)
    for states, colour, nudge in zip(data.states.values, shades(count), nudges, strict=True):
        collapse.fill([], [], color=colour, label=f"$N = {states}$")
        for finite, (marker, _) in KINDS.items():
            row = data.sel(states=states).isel(case=data.finite.values == finite)
            style = {"color": colour, "marker": marker, "mfc": "none" if finite else colour}
            points(collapse, row.scaled, row.excess_variance, row.excess_variance_se, **style)
            share = (
                row[["excess_variance", "excess_variance_se", "excess_variance_theory"]] / row.unit
            )
            apart = row.effective_horizon * nudge
            points(ratio, apart, share.excess_variance, share.excess_variance_se, **style)
            ratio.plot(apart, share.excess_variance_theory, color=colour, lw=THEORY_WIDTH)
    for finite, (marker, label) in KINDS.items():
        collapse.plot([], [], marker, color=BLACK, mfc="none" if finite else BLACK, label=label)
    if known:
        ends = np.array([load.min(), load.max()])
        leading: dict[str, Any] = METHODS["isotropic"] | {"label": r"leading term $\bar v H^2 / N$"}
        collapse.plot(ends, float(data.best_variance.mean()) * ends, **leading)
        ratio.axhline(1, **leading)
    collapse.set(title="(a) Collapse", xlabel=LOAD, ylabel=r"Var $Q - \sigma^2$")
    collapse.set(xscale="log", yscale="log")
    ratio.set(title="(b) Departure from it", xlabel="effective horizon $H$", xscale="log")
    ratio.set_ylabel(r"(Var $Q - \sigma^2$) / " + (r"($\bar v H^2 / N$)" if known else f"({LOAD})"))


def _tails(part: SubFigure, data: xr.Dataset) -> None:
    by_horizon, joint, tails = part.subplots(1, 3)
    size = int(data.tail_states[-1])
    for rows, colour, marker in zip(data.rows.values, cycle(COLOURS), cycle("os^vD")):
        style: dict[str, Any] = {"color": colour, "marker": marker, "label": rows}
        style |= {"linestyle": "-", "linewidth": THEORY_WIDTH}
        row = data.sel(rows=rows)
        largest, diagonal = row.sel(tail_states=size), row.sel(steps=row.tail_states)
        for axes, cells in ((by_horizon, largest), (joint, diagonal)):
            points(axes, cells.steps, cells.kurtosis_by_rows, cells.kurtosis_by_rows_se, **style)
        seen = largest.where(largest.tail_by_rows > ERRORS * largest.tail_by_rows_se)
        points(tails, seen.threshold, seen.tail_by_rows, seen.tail_by_rows_se, **style)
    by_horizon.set(title=f"(c) $N = {size}$", xlabel="horizon $H$")
    joint.set(title="(d) $H = N$", xlabel="$N$")
    joint.sharey(by_horizon)
    for axes in (by_horizon, joint):
        axes.axhline(0, **GAUSSIAN)
        axes.set(xscale="log", ylabel="excess kurtosis of $Q$")
        axes.set_xticks(data.tail_states, data.tail_states.values)
        axes.set_xticks([], minor=True)
    tails.set(title=f"(e) $H = N = {size}$", xlabel="standard deviations $z$", yscale="log")
    tails.set(ylabel=r"Pr($|Q - \mathrm{E}Q| > z$ sd)", ylim=(tails.get_ylim()[0], 1))
    tails.plot(data.threshold, data.tail_gaussian, **GAUSSIAN)

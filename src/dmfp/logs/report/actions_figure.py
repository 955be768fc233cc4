"""The recommended action in each state of a log, and how sure it is to be the best."""

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dmfp.arrays import Floats, Integers
from dmfp.logs.report.figure_parts import MAX_ROWS, ROW_HEIGHT, as_numbers, label_ticks
from dmfp.plotting.style import BLUE, ORANGE, legend_above, panels

MAX_NUMBERED = 160  # states that can be told apart when only some need a label
BUSIEST = 25
NEVER_LOGGED = "0.8"


def draw(posterior: xr.Dataset, policies: xr.Dataset) -> Figure:
    data = posterior.assign(recommended=policies["recommended"])
    data = data.isel(state=data["recommended"].values.any(axis=-1))
    states, choices = data.sizes["state"], (data["visits"].values > 0).sum(axis=-1) > 1
    numbered = states <= MAX_NUMBERED and as_numbers(data["state"].values.tolist()) is not None
    part, name = data, "state"
    if states > MAX_ROWS and not numbered:
        part = data.isel(state=_busiest(data["visits"].values.sum(axis=-1) * (choices + 1e-9)))
        name = f"the {BUSIEST} busiest of {states:,} states"
    sampled = "prob_optimal" in data
    overview = sampled and part is not data and bool(choices.any())
    height = 1.4 + ROW_HEIGHT * np.clip(part.sizes["state"], 7, MAX_ROWS * 0.7)
    figure, axes = panels(1, 1 + overview, height, width_ratios=[2, 1][: 1 + overview])
    _grid(axes[0], part, sampled)
    axes[0].set_ylabel(name)
    if overview:
        axes[0].set_title("(a) Where most of the log is")
        sure = data["prob_optimal"].values[np.arange(states), data["recommended"].values.argmax(-1)]
        axes[1].hist(sure[choices].clip(0, 1), np.linspace(0, 1, 11), color=BLUE, edgecolor="white")
        axes[1].set(
            title="(b) All states",
            xlabel="probability that the\nrecommended action is best",
            ylabel="states with a choice",
        )
    legend_above(figure)
    return figure


def _grid(axes: Axes, data: xr.Dataset, sampled: bool) -> None:
    actions, name = data.sizes["action"], "action"
    if actions > BUSIEST:
        visits = data["visits"].values.sum(axis=0)
        data = data.isel(action=_busiest(data["recommended"].values.sum(0) + visits / visits.sum()))
        name = f"{BUSIEST} of {actions:,} actions"
    shade = data["prob_optimal" if sampled else "recommended"].where(data["visits"] > 0).values
    colours = mpl.colormaps["Blues"].with_extremes(bad=NEVER_LOGGED)
    image = axes.imshow(shade, colours, vmin=0, vmax=1, aspect="auto", interpolation="none")
    meaning = "the action is best" if sampled else "the policy takes the action"
    axes.figure.colorbar(image, label=f"probability that {meaning}", aspect=30, pad=0.02)
    chosen = data["recommended"].values
    rows, columns = np.nonzero((chosen == chosen.max(axis=-1, keepdims=True)) & (chosen > 0))
    size = 5 if len(shade) <= MAX_ROWS else 3
    axes.plot(columns, rows, "o", color=ORANGE, markersize=size, label="recommended")
    if np.isnan(shade).any():
        axes.plot([], [], "s", color=NEVER_LOGGED, markersize=7, label="never logged")
    labelled = np.arange(0, len(shade), 1 if len(shade) <= MAX_ROWS else 5)
    label_ticks(axes.yaxis, labelled, data["state"].values[labelled].tolist())
    labels = data["action"].values.tolist()
    crowded = max(len(str(label)) for label in labels) * len(labels) > 40
    slant = {"rotation": 90 if len(labels) > 12 else 40, "ha": "right", "va": "center"}
    style = {**slant, "rotation_mode": "anchor"} if crowded else {}
    label_ticks(axes.xaxis, np.arange(len(labels)), labels, **style)
    axes.set_xlabel(name)


def _busiest(weights: Floats) -> Integers:
    return np.sort(np.argsort(-weights, kind="stable")[:BUSIEST])

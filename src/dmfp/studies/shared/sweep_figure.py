"""Sampled points with their predicted line, along the number of states."""

from typing import Any

import xarray as xr
from matplotlib.axes import Axes

from dmfp.plotting.style import METHODS, points

STATES = "number of states $N$"


def sampled_and_predicted(axes: Axes, data: xr.Dataset, name: str, **style: Any) -> None:
    """`name` as points in the given style, and its `_theory` as a line of their colour."""
    points(axes, data.states, data[name], data[f"{name}_se"], **style)
    axes.plot(data.states, data[f"{name}_theory"], color=style["color"], linewidth=0.9)
    axes.set(xscale="log", xlabel=STATES)


def line_key(axes: Axes) -> None:
    """Tell the legend what the lines are."""
    axes.plot([], [], color="black", linewidth=0.9, label=METHODS["isotropic"]["label"])

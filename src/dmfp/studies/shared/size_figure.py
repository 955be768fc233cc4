"""Marks that the figures over the number of states share."""

from typing import Any

import xarray as xr
from matplotlib.axes import Axes

from dmfp.plotting.style import BLACK, ERRORS, METHODS, points

STATES = "number of states $N$"
SAMPLED = METHODS["sampling"] | {
    "label": f"sampling, ±{ERRORS} standard errors",
    "linestyle": "none",
    "zorder": 3,
}
THEORY_WIDTH = 0.9


def sampled_and_predicted(
    axes: Axes, data: xr.Dataset, name: str, theory: str = "", **style: Any
) -> None:
    """`name` as points in the given style, and `theory` (`<name>_theory`) as a line."""
    points(axes, data.states, data[name], data[f"{name}_se"], **style)
    predicted = data[theory or f"{name}_theory"]
    axes.plot(data.states, predicted, color=style["color"], linewidth=THEORY_WIDTH)
    axes.set(xscale="log", xlabel=STATES)


def line_key(axes: Axes, data: xr.Dataset) -> None:
    """Tell the legend what the lines are, if the closed form applies to the data's belief."""
    if data.correlation_theory.notnull().any():
        axes.plot([], [], color=BLACK, linewidth=THEORY_WIDTH, label=METHODS["isotropic"]["label"])


def inverse_guide(axes: Axes, states: xr.DataArray, last: float) -> None:
    """A dotted line of slope -1 over the largest sizes, which ends at the height `last`."""
    large = states[-3:]
    axes.plot(large, last * large[-1] / large, ":", color=BLACK, label=r"$\propto 1/N$")

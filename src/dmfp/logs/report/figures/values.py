"""The value of each state under the logged policy, and under the advice."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Transform

from dmfp.logs.report.figures.parts import (
    ROW_HEIGHT,
    as_numbers,
    as_rows,
    intervals,
    label_ticks,
    margin_notes,
    resolvable,
)
from dmfp.logs.report.painter import Charts
from dmfp.plotting.style import BLUE, GREY, ORANGE, legend_above, panels

MAX_NAMED = 30  # states; of more than that, only the first few are named, below an overview
FEW_NAMED = 12
MAX_MARKS = 200  # along the overview; more states are averaged in groups
OVERVIEW_HEIGHT = 1.7  # inches
POLICIES = {"logged": (GREY, "as logged"), "recommended": (BLUE, "advised")}
ENDS = ["mean", "q05", "q95"]


def draw(charts: Charts) -> Figure:
    table = charts.states
    count = table["rank"].max() + 1
    if count <= MAX_NAMED:
        figure, (named,) = panels(1, 1, 0.8 + ROW_HEIGHT * max(count, 3))
        named.set_title(f"{charts.measure.capitalize()} of each state, with 90% interval")
    else:
        heights = [OVERVIEW_HEIGHT, ROW_HEIGHT * FEW_NAMED]
        figure, (overview, named) = panels(2, 1, 0.6 + sum(heights) / 2, height_ratios=heights)
        _overview(overview, table)
        overview.set(title=f"(a) All {count:,} states, with 90% intervals", ylabel=charts.measure)
        which = "matter most to the advice" if charts.total_changes else "have the most rows"
        named.set_title(f"(b) The {FEW_NAMED} states that {which}")
        table = table[table["rank"] < FEW_NAMED]
    _named(named, table)
    named.set_xlabel(f"{charts.measure} from that state")
    if charts.total_changes:
        legend_above(figure)
    return figure


def _named(axes: Axes, table: pd.DataFrame) -> None:
    logged, paired = table[table["policy"] == "logged"], table["policy"].nunique() > 1
    rows = np.arange(float(len(logged)))
    for (name, (colour, label)), shift in zip(POLICIES.items(), (-0.16, 0.16), strict=True):
        if len(part := table[table["policy"] == name]):
            intervals(axes, rows + shift * paired, part[ENDS], colour, label)
    if len(changed := rows[logged["changed"]]):
        _mark_changes(axes, 0 * changed + 0.012, changed, axes.get_yaxis_transform())
    label_ticks(axes.yaxis, rows, logged["state"])
    margin_notes(axes, "rows", [f"{visits:,.0f}" for visits in logged["visits"]])
    as_rows(axes, len(rows))


def _overview(axes: Axes, table: pd.DataFrame) -> None:
    """States are ranked, unless they are numbers on a scale, such as a mileage."""
    logged = table[table["policy"] == "logged"]
    means = logged["mean"].to_numpy()
    scale, order, name = as_numbers(logged["state"]), np.arange(len(logged)), "state"
    # Neighbours on a scale are alike. Those among mere identifiers differ by about an sd.
    if scale is None or np.abs(np.diff(means)).mean() > means.std() / 2:
        scale, order = order + 1.0, np.argsort(means, kind="stable")
        name = "states, ranked as logged"
    size = -(-len(scale) // MAX_MARKS)
    groups = np.arange(len(scale)) // size
    x = pd.Series(scale).groupby(groups).mean()
    for policy, (colour, _) in POLICIES.items():
        if len(part := table[table["policy"] == policy]):
            mean, low, high = part[ENDS].iloc[order].groupby(groups).mean().to_numpy().T
            axes.fill_between(x, low, high, color=colour, alpha=0.22, linewidth=0)
            axes.plot(x, mean, color=colour, linewidth=1)
    axes.set_ylim(*resolvable(*axes.get_ylim()))
    if size == 1 and len(changed := scale[logged["changed"].to_numpy()[order]]):
        _mark_changes(axes, changed, 0 * changed + 0.03, axes.get_xaxis_transform())
    axes.ticklabel_format(useOffset=False)
    axes.set_xlabel(name + f" (averages of {size} neighbours)" * (size > 1))


def _mark_changes(axes: Axes, x: np.ndarray, y: np.ndarray, transform: Transform) -> None:
    style: dict[str, Any] = {
        "color": ORANGE,
        "markersize": 3.5,
        "label": "the advice changes this state",
    }
    axes.plot(x, y, "D", transform=transform, scalex=False, scaley=False, **style)

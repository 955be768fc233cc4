"""What uncertainty adds to the soft values, against temperature."""

from string import ascii_lowercase

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import (
    BLACK,
    GREEN,
    METHODS,
    ORANGE,
    decimal_log_axis,
    legend_above,
    panels,
    plain_text,
    points,
)

TITLES = {"flat": "Flat belief", "garnet": "Learned on a Garnet"}
MARKERS = "os^Dv"


def draw(data: xr.Dataset) -> Figure:
    figure, (*columns, missed) = panels(1, data.sizes["belief"] + 1, height=2.5, sharex=True)
    temperature = data.temperature
    for index, (name, axes) in enumerate(zip(data.belief.values, columns, strict=True)):
        cell, title = data.sel(belief=name), plain_text(TITLES.get(name, name))
        sampled = {
            "color": BLACK,
            "marker": MARKERS[index % len(MARKERS)],
            "markerfacecolor": "white" if index % 2 else BLACK,
        }
        axes.plot(temperature, cell.gap_dmfp, **METHODS["dmfp"])
        axes.axhline(
            float(cell.gap_cold), color=GREEN, linewidth=0.8, label=r"DMFP at $\epsilon=0$"
        )
        points(axes, temperature, cell.gap, cell.gap_se, **sampled)
        decimal_log_axis(axes)
        axes.set(title=f"({ascii_lowercase[index]}) {title}", ylim=axes.get_ylim())
        hot = {"color": ORANGE, "linewidth": 0.8, "linestyle": "-.", "zorder": 1}
        axes.plot(temperature, cell.gap_hot, label=r"DMFP to first order in $1/\epsilon$", **hot)
        label = f"sampling, ({ascii_lowercase[index]})"
        points(missed, temperature, cell.gap - cell.gap_dmfp, cell.gap_se, label=label, **sampled)
    columns[0].set_ylabel("E $Q$ $-$ plug-in")
    missed.axhline(0, **METHODS["dmfp"])
    missed.set(xscale="log", ylabel="E $Q$ $-$ DMFP mean")
    missed.set_title(f"({ascii_lowercase[len(columns)]}) What DMFP misses")
    figure.supxlabel(r"temperature $\epsilon$", fontsize="medium")
    legend_above(figure)
    return figure

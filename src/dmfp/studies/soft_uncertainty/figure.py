"""What uncertainty adds to the soft values, against temperature."""

import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from dmfp.plotting.style import GREEN, METHODS, ORANGE, legend_above, panels, points

TITLES = {"flat": "Flat belief", "garnet": "Learned on a Garnet MDP"}
SAMPLED = METHODS["sampling"] | {"linestyle": "none"}


def draw(data: xr.Dataset) -> Figure:
    figure, axes = panels(2, 2, height=2.0, sharex=True, height_ratios=(3, 2))
    columns = axes.reshape(2, 2).T
    for name, (gap, error), letters in zip(TITLES, columns, ("ac", "bd"), strict=True):
        cell, temperature = data.sel(belief=name), data.temperature
        points(gap, temperature, cell.gap, cell.gap_se, **SAMPLED)
        gap.plot(temperature, cell.gap_dmfp, **METHODS["dmfp"])
        gap.axhline(float(cell.gap_cold), color=GREEN, linewidth=0.8, label=r"DMFP at $\epsilon=0$")
        gap.set(xscale="log", yscale="log", ylabel="E $Q$ $-$ plug-in")
        gap.set(title=f"({letters[0]}) {TITLES[name]}", ylim=gap.get_ylim())
        gap.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}")
        gap.tick_params(which="minor", labelleft=False)
        hot = {"color": ORANGE, "linewidth": 0.8, "linestyle": "-.", "zorder": 1}
        gap.plot(temperature, cell.gap_hot, label=r"DMFP to first order in $1/\epsilon$", **hot)
        points(error, temperature, cell.gap - cell.gap_dmfp, cell.gap_se, **SAMPLED)
        error.axhline(0, **METHODS["dmfp"])
        error.set(xlabel=r"temperature $\epsilon$", ylabel="E $Q$ $-$ DMFP mean")
        error.set_title(f"({letters[1]}) What DMFP misses")
    legend_above(figure)
    return figure

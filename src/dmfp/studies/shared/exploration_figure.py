"""What the figures of exploring agents share."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

from dmfp.plotting.style import BLACK, ERRORS, METHODS, PAGE_WIDTH, SKY, band

COLUMNS = 4  # of small panels
PANEL_HEIGHT, ROW_HEIGHT = 1.0, 0.19  # inches: of an agent's small panel, and of its row of dots
LABELS = {
    "epsilon_greedy": "ε-greedy",
    "psrl": "PSRL",
    "rmax": "R-max",
    "ucbvi": "UCBVI",
    "pombu": "POMBU",
    "exact_ube": "exact UBE",
    "paper": "the paper's agent",
    "dmfp_everywhere": "DMFP, all states",
    "dmfp": "DMFP variant (ours)",
    "closure": "closure (ours)",
    "pombu_published": "POMBU as published",
}


def agent_style(run: xr.Dataset) -> tuple[str, Any]:
    """An agent's label and colour. Rules that no other figure shows are black."""
    name, rule = str(run.agent.item()), str(run.rule.item())
    other = SKY if rule in ("paper", "dmfp_everywhere") else BLACK
    label = LABELS.get(name, name.replace("_", " ").replace("$", r"\$"))
    return label, METHODS.get(rule, {"color": other})["color"]


def ranked(data: xr.Dataset) -> xr.Dataset:
    """The agents from the least regret to the most."""
    return data.sortby(data.running_regret.isel(episode=-1, drop=True))


def draw_regrets(cases: dict[str, xr.Dataset], meaning: str) -> tuple[Figure, list[Axes]]:
    """For each titled case, every agent's course and then their totals, whose axes are returned."""
    agents = next(iter(cases.values())).sizes["agent"]
    heights = [-(-agents // COLUMNS) * PANEL_HEIGHT + 0.6, agents * ROW_HEIGHT + 0.7]
    figure = Figure(figsize=(PAGE_WIDTH, len(cases) * sum(heights)), layout="constrained")
    parts: Any = figure.subfigures(2 * len(cases), height_ratios=heights * len(cases))
    totals = []
    for number, (title, case) in enumerate(cases.items()):
        above, below = parts[2 * number : 2 * number + 2]
        first, second = (f"({chr(ord('a') + 2 * number + n)})" for n in (0, 1))
        above.suptitle(f"{first} {title}: regret so far", x=0.01, ha="left", fontsize=9)
        _draw_courses(above, ranked(case), meaning)
        totals.append(below.subplots())
        below.suptitle(f"{second} {title}: total regret", x=0.01, ha="left", fontsize=9)
        draw_totals(totals[-1], ranked(case))
        totals[-1].set_xlabel(f"{meaning} in {case.sizes['episode']:,} episodes")
    return figure, totals


def _draw_courses(figure: SubFigure, data: xr.Dataset, meaning: str) -> None:
    """A small panel for each agent, so that no curve hides another. The others are grey."""
    agents = data.sizes["agent"]
    grid = figure.subplots(-(-agents // COLUMNS), COLUMNS, sharex=True, sharey=True, squeeze=False)
    for axes, agent in zip(grid.flat, data.agent, strict=False):
        run = data.sel(agent=agent)
        label, colour = agent_style(run)
        axes.plot(data.episode, data.running_regret.T, color="0.85", linewidth=0.6)
        band(axes, run.episode, run.running_regret, run.running_regret_se, color=colour)
        axes.set_title(label, fontsize=8)
    for axes in grid.flat[agents:]:
        axes.set_axis_off()
    for axes in grid.flat[max(0, agents - COLUMNS) : agents]:
        axes.tick_params(labelbottom=True)
    grid[0, 0].set(xscale="log", yscale="log", xlim=(1, None), ylim=(1, None))
    grid[0, 0].yaxis.set_major_locator(LogLocator(numticks=6))
    grid[0, 0].minorticks_off()
    figure.supxlabel("episode", fontsize=8.5)
    figure.supylabel(meaning, fontsize=8.5)


def draw_totals(axes: Axes, data: xr.Dataset) -> None:
    """A row for each agent: the regret of each seed, and their mean with its error."""
    last = data.isel(episode=-1)
    for row, agent in enumerate(data.agent):
        regret = data.regret.sel(agent=agent).values
        axes.plot(regret, np.full(len(regret), row), "|", color="0.7", alpha=0.5, markersize=6)
    draw_means(axes, last, last.running_regret, last.running_regret_se, digits=1)


def draw_means(
    axes: Axes, data: xr.Dataset, mean: xr.DataArray, se: xr.DataArray, digits: int | None = None
) -> None:
    """A dot and an error bar for each agent on a logarithmic axis, and with `digits` its number."""
    labels, colours = zip(*(agent_style(data.sel(agent=a)) for a in data.agent), strict=True)
    for row, colour in enumerate(colours):
        axes.errorbar(mean[row], row, xerr=ERRORS * se[row], fmt="o", color=colour, lw=1, zorder=3)
        if digits is not None:
            text = f"{mean[row]:,.{digits}f} ± {se[row]:,.{digits}f}"
            axes.text(1.01, row, text, transform=axes.get_yaxis_transform(), va="center", size=7.5)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(ylim=(len(labels) - 0.5, -0.5), xscale="log")
    axes.grid(axis="y", color="0.93", linewidth=0.6)
    axes.set_axisbelow(True)
    low, high = axes.get_xlim()
    wide = LogLocator(subs=(1, 2, 5) if high < 40 * low else (1, 3))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]) if high < 5 * low else wide)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axes.minorticks_off()

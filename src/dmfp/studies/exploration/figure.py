"""Regret over the suite of tasks: against the best rival, and task by task."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import BLACK, PAGE_WIDTH
from dmfp.studies.shared.exploration_figure import ROW_HEIGHT, agent_style, draw_means

COLUMNS = 3
TITLES = {
    "noisy_deep_sea": "noisy DeepSea",
    "river_swim": "RiverSwim",
    "garnet": "Garnet",
    "noisy_garnet": "noisy Garnet",
}


def draw(data: xr.Dataset) -> Figure:
    episodes, data = data.sizes["episode"], data.sortby("ratio").isel(episode=-1)
    rows, height = -(-data.sizes["task"] // COLUMNS), 0.8 * ROW_HEIGHT * data.sizes["agent"] + 0.6
    figure = Figure(figsize=(PAGE_WIDTH, (rows + 1.1) * height), layout="constrained")
    above, below = figure.subfigures(2, height_ratios=[1.1, rows], squeeze=False).ravel()

    overall = above.subplots()
    draw_means(overall, data, data.ratio, data.ratio_se, digits=2)
    overall.axvline(1, color=BLACK, linewidth=0.6)
    rival, _ = agent_style(data.sel(agent=data.best_rival.item()))
    overall.set(title="(a) geometric mean over tasks", xlabel=f"regret ÷ that of {rival}")

    grid = below.subplots(rows, COLUMNS, sharey=True, squeeze=False).ravel()
    for number, (axes, task) in enumerate(zip(grid, data.task.values, strict=False)):
        case = data.sel(task=task)
        draw_means(axes, case, case.running_regret, case.running_regret_se)
        axes.set_title(f"({chr(ord('b') + number)}) {TITLES.get(task, task.replace('_', ' '))}")
    for axes in grid[data.sizes["task"] :]:
        axes.set_axis_off()
    below.supxlabel(f"expected reward lost in {episodes:,} episodes", fontsize=8.5)
    return figure

"""Coverage and width of the 90% intervals from a log, against its visits."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, NullLocator

from dmfp.plotting.style import BLACK, BLUE, GREEN, GREY, ORANGE, RED, legend_above, panels, points

NOMINAL, MIN_COVERAGE, MAX_RATIO = 0.9, 0.85, 1.3
TITLES = {
    "garnet": "Garnet",
    "grid": "Episodic grid",
    "replacement": "Replacement chain",
    "river_swim": "RiverSwim",
}
POLICIES = {
    "logged": ("logged policy", BLUE, "o"),
    "given": ("given policy", ORANGE, "s"),
    "recommended": ("recommended, as scored", GREEN, "^"),
    "gain": ("its gain over logged", RED, "D"),
}
# variable, prior, axis label
ROWS = (
    ("coverage", "default", "coverage,\ndefault belief"),
    ("sd_ratio", "default", "sd ÷ true error,\ndefault belief"),
    ("coverage", "flat", "coverage,\nflat prior"),
    ("sd_ratio", "flat", "sd ÷ true error,\nflat prior"),
)


def draw(dataset: xr.Dataset) -> Figure:
    environments, visits = dataset["environment"].values, dataset["visits"].values
    figure, flat = panels(len(ROWS), len(environments), height=1.55, sharex=True, sharey="row")
    grid = flat.reshape(len(ROWS), -1)
    for row, (variable, prior, label) in zip(grid, ROWS, strict=True):
        ideal, target = (NOMINAL, MIN_COVERAGE) if variable == "coverage" else (1, MAX_RATIO)
        for axes, environment in zip(row, environments, strict=True):
            cells = dataset.sel(environment=environment, prior=prior)
            axes.axhline(ideal, color=BLACK, linewidth=0.7, label="calibrated")
            axes.axhline(target, color=GREY, linewidth=0.9, linestyle=":", label="tolerated")
            nudges = np.geomspace(0.88, 1 / 0.88, len(POLICIES))  # so that no bar hides another
            for nudge, (policy, (name, color, marker)) in zip(
                nudges, POLICIES.items(), strict=True
            ):
                line = cells.sel(policy=policy)
                style = {"color": color, "marker": marker, "linestyle": "-", "linewidth": 0.7}
                x, se = line["median_visits"] * nudge, line[f"{variable}_se"]
                points(axes, x, line[variable], se, label=name, markersize=3, **style)
            axes.set_xscale("log")
            axes.set_xticks(visits, map(str, visits))
            axes.xaxis.set_minor_locator(NullLocator())
        row[0].set_ylabel(label)
        if variable == "coverage":
            row[0].set_ylim(-0.04 if prior == "flat" else None, 1.02)
        else:
            ratios = np.append(dataset[variable].sel(prior=prior), [ideal, target])
            ratios = ratios[np.isfinite(ratios) & (ratios > 0)]
            row[0].set_yscale("log", base=10 if prior == "flat" else 2)
            row[0].set_ylim(ratios.min() / 1.3, ratios.max() * 1.3)
            row[0].yaxis.set_major_formatter(FormatStrFormatter("%g"))
            row[0].yaxis.set_minor_locator(NullLocator())
    for axes, environment in zip(grid[0], environments, strict=True):
        axes.set_title(TITLES[environment])
    figure.supxlabel("median visits a pair", fontsize="medium")
    legend_above(figure, columns=3)
    return figure

"""Coverage of the 90% intervals from a log, on Markov logs and on panels that are not."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike

from dmfp.arrays import Floats
from dmfp.plotting.style import BLACK, BLUE, ERRORS, GREEN, GREY, ORANGE, PAGE_WIDTH, PINK, RED

NOMINAL, MIN_COVERAGE = 0.9, 0.85
NOMINAL_CLAIMS, MAX_CLAIMS = 0.05, 0.07
TITLES = {
    "garnet": "Garnet",
    "grid": "Episodic grid",
    "replacement": "Replacement",
    "river_swim": "RiverSwim",
}
# The prior and the policy of each line, then its label, colour and marker.
LINES = (
    ("default", "logged", "logged", BLUE, "o"),
    ("default", "given", "given", ORANGE, "s"),
    ("default", "gain", "gain of the recommended", GREEN, "^"),
    ("flat", "logged", "logged, with the flat prior", GREY, "x"),
)
INTERVALS = {
    "dmfp": ("dmfp", BLUE, "o"),
    "episode_bootstrap": ("episode bootstrap", PINK, "s"),
    "model_bootstrap": ("model-based bootstrap", RED, "D"),
}
CLAIMANTS = {"recommended": ("recommended", GREEN, "^"), "given": ("given", ORANGE, "s")}


def draw(dataset: xr.Dataset) -> Figure:
    figure = Figure(figsize=(PAGE_WIDTH, 5.9), layout="constrained")
    cells = figure.add_gridspec(2, 1, height_ratios=(2.5, 3.2))
    upper, lower = figure.add_subfigure(cells[0]), figure.add_subfigure(cells[1])
    environments = dataset["environment"].values
    row = upper.subplots(1, len(environments), sharey=True, squeeze=False)[0]
    letters = iter("abcdefg")
    for axes, environment in zip(row, environments, strict=True):
        _markov(axes, dataset.sel(environment=environment))
        axes.set_title(f"({next(letters)}) {TITLES[environment]}")
    row[0].set_ylabel("coverage of the 90% interval")
    upper.supxlabel("median visits a pair", fontsize="medium")
    upper.legend(*row[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)

    panels = dataset.isel(episodes=0)
    coverage, width, claims = row = lower.subplots(1, 3, sharey=True)
    logs, places = panels["panel_logs"].values, np.arange(panels.sizes["panel"])
    for nudge, (name, (label, color, marker)) in zip(
        (-0.22, 0, 0.22), INTERVALS.items(), strict=True
    ):
        style = {"color": color, "marker": marker, "linestyle": "none", "elinewidth": 0.8}
        share = panels["panel_coverage"].sel(interval=name).values
        coverage.errorbar(share, places + nudge, xerr=_wilson(share, logs), label=label, **style)
        ratio = panels["panel_width"].sel(interval=name) / panels["panel_width"].sel(
            interval="episode_bootstrap"
        )
        width.errorbar(ratio, places + nudge, **style)
    for nudge, (name, (label, color, marker)) in zip((-0.15, 0.15), CLAIMANTS.items(), strict=True):
        share = panels["gain_claimed"].sel(claimant=name).where(panels["true_gain"] == 0).values
        style = {"color": color, "marker": marker, "linestyle": "none", "elinewidth": 0.8}
        claims.errorbar(share, places + nudge, xerr=_wilson(share, logs), label=label, **style)
    for axes, ideal, tolerated in (
        (coverage, NOMINAL, MIN_COVERAGE),
        (claims, NOMINAL_CLAIMS, MAX_CLAIMS),
    ):
        axes.axvline(ideal, color=BLACK, linewidth=0.7)
        axes.axvline(tolerated, color=GREY, linewidth=0.9, linestyle=":")
    coverage.set_yticks(places, [name.replace("_", " ") for name in panels["panel"].values])
    coverage.invert_yaxis()
    titles = (f"Panels of {panels['episodes'].item()} episodes", "Width", "False gains")
    labels = (
        "coverage, logged policy",
        "÷ the episode bootstrap's",
        "share of logs that claim one",
    )
    for axes, title, label in zip(row, titles, labels, strict=True):
        axes.set(title=f"({next(letters)}) {title}", xlabel=label)
    lower.legend(loc="outside lower center", ncols=5)
    return figure


def _markov(axes: Axes, cells: xr.Dataset) -> None:
    axes.axhline(NOMINAL, color=BLACK, linewidth=0.7)
    axes.axhline(MIN_COVERAGE, color=GREY, linewidth=0.9, linestyle=":")
    nudges = np.geomspace(0.85, 1 / 0.85, len(LINES))  # so that no bar hides another
    for nudge, (prior, policy, label, color, marker) in zip(nudges, LINES, strict=True):
        line = cells.sel(prior=prior, policy=policy)
        share = line["coverage"].values
        style: dict[str, Any] = {"color": color, "marker": marker, "linewidth": 0.7, "label": label}
        axes.errorbar(line["visits"] * nudge, share, _wilson(share, line["valued_logs"]), **style)
    axes.set(xscale="log", ylim=(-0.03, 1.03))
    axes.set_xticks(cells["visits"].values, map(str, cells["visits"].values))
    axes.xaxis.set_minor_locator(NullLocator())


def _wilson(share: Floats, trials: ArrayLike) -> Floats:
    """The distances [2, ...] from a share to the ends of Wilson's interval."""
    weight = ERRORS**2 / np.maximum(trials, 1)
    centre = (share + weight / 2) / (1 + weight)
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return np.maximum([share - centre + half, centre + half - share], 0)

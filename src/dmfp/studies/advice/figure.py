"""The gain and the safety of each advisor, over the suite and in each world."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dmfp.arrays import Floats
from dmfp.plotting import style
from dmfp.studies.advice import summary

RULES = {
    "plugin": ("plug-in", style.GREY, "x"),
    "usual": ("always the usual action", style.GREY, "+"),
    "ramdp": ("RaMDP", style.BLUE, "s"),
    "lower_spibb": ("Lower-SPIBB", style.SKY, "v"),
    "lower_soft_spibb": ("Lower-Soft-SPIBB", style.GREEN, "^"),
    "duipi": ("DUIPI", style.ORANGE, "D"),
}
OURS: dict[str, Any] = {"label": "dmfp.recommend", "color": style.RED, "marker": "o"}
TUNED: dict[str, Any] = {
    "label": "best rival for each world and size",
    "color": style.BLACK,
    "marker": "*",
}
LABELS = ("mean score", "mean of the worst 5%", "logs made worse")
LOWEST = -0.5  # of the scores that are drawn


def draw(data: xr.Dataset) -> Figure:
    parts = summary.parts(data)
    halves = [name for name in parts if name != "all"]
    figure = Figure(figsize=(style.PAGE_WIDTH, 8.2), layout="constrained")
    layout = [halves, *([measure] * len(halves) for measure in summary.MEASURES)]
    axes = figure.subplot_mosaic(layout, height_ratios=[2, 1, 1.1, 0.8])  # type: ignore[arg-type]
    letters = iter("abcde")
    for name in halves:
        _frontier(axes[name], data, name, parts[name])
        axes[name].set_title(f"({next(letters)}) {name} worlds, at each setting")

    scored, rivals = summary.scored_worlds(data), summary.is_rival(data)
    cells = summary.measures(parts["all"])
    best = summary.best_rival(cells, rivals)
    ours, single, tuned = summary.entrants(cells, rivals, best)
    name, colour, marker = RULES[str(data["rule"].values[best])]
    rival = {"label": name, "color": colour, "marker": marker}
    worlds = np.arange(scored.sizes["world"])
    for row, (measure, label) in enumerate(zip(summary.MEASURES, LABELS, strict=True)):
        panel = axes[measure]
        for entrant, look in [(tuned, TUNED), (single, rival), (ours, OURS)][measure == "harmed" :]:
            _by_world(panel, entrant[row], look)
        for world in np.flatnonzero(scored["blind"].values):
            panel.axvspan(world - 0.5, world + 0.5, color="0.93", linewidth=0, zorder=0)
        panel.set(xticks=worlds, xticklabels=[], xlim=(-0.5, len(worlds) - 0.5))
        panel.set_title(f"({next(letters)}) {label}")
    setting = f"{name} at {data['setting'].values[best]:g}"
    axes["mean"].set_title(
        f"small, medium and large logs; {setting}; blind worlds shaded", loc="right"
    )
    axes["harmed"].yaxis.set_major_formatter("{x:.0%}")
    names = [str(world).replace("_", " ") for world in scored["world"].values]
    axes["harmed"].set_xticklabels(names, rotation=30, horizontalalignment="right")
    style.legend_above(figure, columns=4)
    return figure


def _frontier(axes: Axes, data: xr.Dataset, part: str, scores: Floats) -> None:
    mean, tail, _ = summary.measures(scores).mean(axis=(1, 2))
    rules, settings = data["rule"].values, data["setting"].values
    for rule, (label, colour, marker) in RULES.items():
        own = rules == rule
        line = "-" if own.sum() > 1 else "none"
        look: dict[str, Any] = {
            "label": label,
            "color": colour,
            "marker": marker,
            "linestyle": line,
        }
        axes.plot(mean[own], np.maximum(tail[own], LOWEST), linewidth=0.8, **look)
    own = np.flatnonzero(rules == summary.OURS)
    own = own[np.argsort(settings[own])]
    axes.plot(mean[own], tail[own], color=style.RED, marker=".", linewidth=0.8)
    for entrant, look in (("ours", OURS), ("tuned_rivals", TUNED)):
        point = data.sel(part=part, entrant=entrant, measure=["mean", "tail"])
        (x, y), (dx, dy) = point["standing"].values, style.ERRORS * point["standing_se"].values
        axes.errorbar(x, y, dy, dx, markersize=6, elinewidth=0.8, linestyle="none", **look)
    axes.axhline(0, color=style.GREY, linewidth=0.5)
    axes.set(xlabel=LABELS[0], ylabel=f"{LABELS[1]} (cut at {LOWEST:g})".replace("-", "−"))


def _by_world(axes: Axes, values: Floats, look: dict[str, Any]) -> None:
    """A short line for each world, across its sizes. A gap parts it from the next."""
    x = np.arange(len(values))[:, None] + np.array([-0.28, 0, 0.28, np.nan])
    y = np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan)
    axes.plot(x.ravel(), y.ravel(), linewidth=0.8, markersize=3, **look)

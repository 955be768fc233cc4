"""The expected maxima against the number of actions, and the DMFP means that they give."""

from typing import Any

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import (
    GREEN,
    METHODS,
    ORANGE,
    PINK,
    RED,
    SKY,
    legend_above,
    panels,
    points,
)

STYLES: dict[str, dict[str, Any]] = {
    "exact": METHODS["dmfp"] | {"label": "exact"},
    "clark": {"label": "Clark", "color": GREEN, "linestyle": "-"},
    "gumbel": {"label": "Gumbel", "color": ORANGE, "linestyle": "-."},
    "penultimate": {"label": "penultimate", "color": RED, "linestyle": (0, (4, 1, 1, 1, 1, 1))},
    "aven": {"label": "Aven bound", "color": SKY, "linestyle": "-"},
    "bertsimas": {"label": "Bertsimas bound", "color": PINK, "linestyle": (0, (2, 2))},
    "jensen": METHODS["plugin"] | {"label": "Jensen bound (plug-in)"},
}
APPROXIMATIONS = ("exact", "clark", "gumbel", "penultimate")
SAMPLED = METHODS["sampling"] | {"linestyle": "none", "zorder": 3, "markersize": 2.5}


def draw(data: xr.Dataset) -> Figure:
    figure, axes = panels(2, 3, height=2.3, sharex=True)
    for case, row, letters in zip(
        data.rewards.values, axes.reshape(2, 3), ("abc", "def"), strict=True
    ):
        cell = data.sel(rewards=case)
        sampled, exact = cell.sel(estimator="sampling"), cell.sel(estimator="exact")
        views = (
            ("expected_max", 0, tuple(STYLES), "expected maximum"),
            ("expected_max", exact.expected_max, APPROXIMATIONS, "expected maximum $-$ exact"),
            ("q_mean", exact.q_mean, APPROXIMATIONS, "mean $Q$ $-$ exact DMFP"),
        )
        for panel, letter, (name, base, shown, label) in zip(row, letters, views, strict=True):
            for method in shown:
                panel.plot(data.actions, cell[name].sel(estimator=method) - base, **STYLES[method])
            points(panel, data.actions, sampled[name] - base, sampled[f"{name}_se"], **SAMPLED)
            panel.set(xscale="log", ylabel=label, title=f"({letter}) {case.capitalize()} rewards")
        row[0].set_yscale("symlog", linthresh=1, linscale=0.6)
        row[0].set_yticks([0, 1, 3, 10, 30], ["0", "1", "3", "10", "30"])
        row[0].set_ylim(bottom=-0.1)
    for panel in axes[3:]:
        panel.set_xlabel("number of actions $A$")
    legend_above(figure, columns=4)
    return figure

"""The expected maxima against the number of actions, and each approximation's error."""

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
from dmfp.studies.shared.size_figure import SAMPLED

STYLES: dict[str, dict[str, Any]] = {
    "exact": METHODS["dmfp"] | {"label": "exact (quadrature)"},
    "clark": {"label": "Clark", "color": GREEN, "linestyle": "-"},
    "gumbel": {"label": "Gumbel", "color": ORANGE, "linestyle": "-."},
    "penultimate": {"label": "penultimate", "color": RED, "linestyle": (0, (4, 1, 1, 1, 1, 1))},
    "aven": {"label": "Aven bound", "color": SKY, "linestyle": "-"},
    "bertsimas": {"label": "Bertsimas bound", "color": PINK, "linestyle": (0, (2, 2))},
    "jensen": METHODS["plugin"] | {"label": "Jensen bound (plug-in)"},
}
BOUNDS = ("exact", "aven", "bertsimas", "jensen")
APPROXIMATIONS = ("exact", "clark", "gumbel", "penultimate")


def draw(data: xr.Dataset) -> Figure:
    figure, axes = panels(2, 2, height=2.3, sharex=True)
    letters = iter("abcd")
    for case, (bounds, errors) in zip(data.rewards.values, axes.reshape(2, 2), strict=True):
        cell = data.sel(rewards=case)
        sampled, exact = cell.sel(estimator="sampling"), cell.expected_max.sel(estimator="exact")
        views = (
            (bounds, 0 * exact, BOUNDS, "Bounds", "expected maximum"),
            (errors, exact, APPROXIMATIONS, "Approximations", "expected maximum $-$ exact"),
        )
        for panel, base, methods, title, label in views:
            for method in methods:
                predicted = cell.expected_max.sel(estimator=method)
                panel.plot(data.actions, predicted - base, **STYLES[method])
            values, se = sampled.expected_max - base, sampled.expected_max_se
            points(panel, data.actions, values, se, markersize=2.5, **SAMPLED)
            panel.set(
                xscale="log", ylabel=label, title=f"({next(letters)}) {title}, {case} rewards"
            )
        bounds.set_ylim(-0.3, 2.5 * float(exact.max()))  # the upper bounds grow as √A, and leave
    for panel in axes[2:]:
        panel.set_xlabel("number of actions $A$ (log scale)")
    legend_above(figure, columns=4)
    return figure

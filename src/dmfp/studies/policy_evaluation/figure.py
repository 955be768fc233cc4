"""A given policy's moments against the discount, and the errors of DMFP and of weak coupling."""

from typing import Any

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dmfp.plotting.style import (
    METHODS,
    ORANGE,
    decimal_log_axis,
    legend_above,
    panels,
    points,
    shades,
)
from dmfp.studies.shared.size_figure import SAMPLED, STATES, THEORY_WIDTH

STYLES: dict[str, dict[str, Any]] = {
    "dmfp": METHODS["dmfp"],
    "weak_coupling": {"label": "weak coupling, second order", "color": ORANGE, "linestyle": "-."},
    "weak_noise": METHODS["weak_noise"],
}
DISCOUNT = r"discount $\beta$"


def draw(data: xr.Dataset) -> Figure:
    figure, _ = panels(2, 1, height=2.5)
    figure.clear()
    axes = figure.subplot_mosaic("aabbcc;dddeee")
    _moment(axes["a"], data, "q_mean", ("dmfp", "weak_coupling"))
    axes["a"].set(title="(a) Mean", ylabel="mean of $Q$")
    _moment(axes["b"], data, "q_var", tuple(STYLES))
    axes["b"].set(title="(b) Variance", ylabel="variance of $Q$")
    decimal_log_axis(axes["b"])

    flat = axes["c"]
    points(flat, data.flat_states, data.flat_error, data.flat_error_se, **SAMPLED)
    flat.plot(data.flat_states, data.flat_error_theory, **STYLES["weak_coupling"])
    flat.set(title="(c) Flat prior", xlabel=STATES, xscale="log", yscale="log")
    flat.set_ylabel("DMFP's error / excess reward")
    flat.set_xticks(data.flat_states, data.flat_states.values)
    flat.set_xticks([], minor=True)
    legend_above(figure)

    for letter, moment, word in (("d", "mean", "mean"), ("e", "var", "variance")):
        _series_errors(axes[letter], data.sel(moment=moment))
        axes[letter].set(title=f"({letter}) Weak-coupling series", ylabel=f"error in the {word}")
    return figure


def _moment(axes: Axes, data: xr.Dataset, name: str, estimators: tuple[str, ...]) -> None:
    sampled = data.sel(estimator="sampling")
    points(axes, data.discount, sampled[name], sampled[f"{name}_se"], **SAMPLED)
    for estimator in estimators:
        axes.plot(data.discount, data[name].sel(estimator=estimator), **STYLES[estimator])
    axes.set_xlabel(DISCOUNT)


def _series_errors(axes: Axes, data: xr.Dataset) -> None:
    """The error of the series to each order, with the curve that was fitted to it."""
    for order, colour, marker in zip(data.order.values, shades(3), "os^", strict=True):
        cell = data.sel(order=order)
        label = (
            rf"to $\beta^{order}$: {float(cell.error_order):.2f} ({float(cell.error_order_se):.2f})"
        )
        style = {"color": colour, "marker": marker, "label": label}
        points(axes, data.discount, abs(cell.series_error), cell.series_error_se, **style)
        axes.plot(data.discount, cell.series_error_fit, color=colour, linewidth=THEORY_WIDTH)
    axes.set(xscale="log", yscale="log", xlabel=DISCOUNT)
    title = "fitted power\n(standard error)"
    axes.legend(title=title, title_fontsize=7, loc="lower right", fontsize=7, handletextpad=0)

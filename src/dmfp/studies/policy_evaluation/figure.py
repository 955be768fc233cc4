"""A given policy's moments against the discount, and the error of the weak-coupling series."""

from typing import Any

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import (
    ERRORS,
    GREEN,
    METHODS,
    ORANGE,
    legend_above,
    panels,
    points,
    shades,
)

STYLES: dict[str, dict[str, Any]] = METHODS | {
    "plugin": METHODS["plugin"] | {"linewidth": 3},
    "weak_coupling": {"label": "weak coupling, second order", "color": ORANGE, "linestyle": "-."},
    "weak_noise": {"label": "weak noise", "color": GREEN, "linestyle": "-"},
}
SHOWN = {
    "mean": ("mean", "ac", ("plugin", "dmfp", "weak_coupling")),
    "var": ("variance", "bd", ("dmfp", "weak_coupling", "weak_noise")),
}
DISCOUNT = r"discount $\beta$"


def draw(data: xr.Dataset) -> Figure:
    figure, axes = panels(2, 2, height=2.4)
    sampled, discount = data.sel(estimator="sampling"), data.discount
    keys = []
    for (moment, (word, letters, estimators)), (top, bottom) in zip(
        SHOWN.items(), axes.reshape(2, 2).T, strict=True
    ):
        name, style = f"q_{moment}", STYLES["sampling"] | {"linestyle": "none", "zorder": 3}
        points(top, discount, sampled[name], sampled[f"{name}_se"], **style)
        for estimator in estimators:
            top.plot(discount, data[name].sel(estimator=estimator), **STYLES[estimator])
        top.set(title=f"({letters[0]}) {word.capitalize()}", xlabel=DISCOUNT)
        top.set(ylabel=f"{word} of $Q$", yscale="log" if moment == "var" else "linear")
        entries = {}
        for order, colour, marker in zip(data.order.values, shades(3), "os^", strict=True):
            cell = data.sel(moment=moment, order=order)
            error, look = abs(cell.series_error), {"color": colour, "marker": marker}
            points(bottom, discount, error, cell.series_error_se, **look)
            power = error[1] * (discount / discount[1]) ** (order + 1)
            bottom.plot(discount, power, color=colour, linewidth=0.8)
            fitted = f"{float(cell.error_order):.2f} ± {ERRORS * float(cell.error_order_se):.2f}"
            entries[rf"to $\beta^{order}$: {fitted}"] = bottom.containers[-1]
        bottom.set(xscale="log", yscale="log", xlabel=DISCOUNT, ylabel=f"error in the {word}")
        bottom.set_title(f"({letters[1]}) Weak-coupling error")
        keys.append((bottom, entries))
    legend_above(figure)
    for panel, entries in keys:
        panel.legend(
            entries.values(),
            entries,
            title="fitted power",
            title_fontsize=7,
            loc="lower right",
            fontsize=7,
            handletextpad=0,
        )
    return figure

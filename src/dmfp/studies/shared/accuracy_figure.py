"""What the figures of accuracy share."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from dmfp.plotting.style import BLACK, METHODS, points

MARKERS = {
    "sampling": ".",
    "plugin": "v",
    "dmfp": "s",
    "closure": "o",
    "ube": "X",
    "pombu": "D",
    "exact_ube": "^",
}
STYLES = {name: METHODS[name] | {"marker": marker} for name, marker in MARKERS.items()}
STYLES["floored_ube"] = STYLES["exact_ube"] | {
    "label": "exact UBE, floor 0",
    "markerfacecolor": "white",
    "linestyle": ":",
}


def draw_measure(
    axes: Axes, x: ArrayLike, data: xr.Dataset, measure: str, estimator: str, **changes: Any
) -> None:
    """One method's measure, with bars for its sampling error."""
    own = data.sel(estimator=estimator)
    points(axes, x, own[measure], own[f"{measure}_se"], **(STYLES[estimator] | changes))


def shade_noise(
    axes: Axes, x: ArrayLike, floor: ArrayLike, foot: float = 0.0, **options: Any
) -> None:
    """Shade, down to the foot of a logarithmic axis, the errors that sampling cannot resolve."""
    axes.set_yscale("log")
    style = {"color": BLACK, "alpha": 0.1, "linewidth": 0, "label": "sampling noise", **options}
    floor = np.asarray(floor)
    if (floor > 0).any():
        foot = foot or floor[floor > 0].min() / 3
        axes.fill_between(x, floor, foot, **style)
        axes.set_ylim(bottom=foot)

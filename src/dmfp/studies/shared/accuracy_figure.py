"""What the figures of accuracy share."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from dmfp.plotting.style import BLACK, method_styles, points

MARKERS = {
    "sampling": ".",
    "plugin": "v",
    "dmfp": "s",
    "closure": "o",
    "cavity": "H",
    "ube": "X",
    "pombu": "D",
    "exact_ube": "^",
    "isotropic": "d",
    "weak_noise": "P",
}
OWN_MARKERS = "*<>ph"


def marked_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Each method's style, with a marker of its own."""
    spare, styles = cycle(OWN_MARKERS), method_styles(names)
    return {name: styles[name] | {"marker": MARKERS.get(name) or next(spare)} for name in styles}


STYLES = marked_styles(MARKERS)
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

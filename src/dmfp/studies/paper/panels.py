"""What Figures 1 and 2 share: one Q-value's moments over the iterations."""

from typing import Any

import xarray as xr
from matplotlib.axes import Axes

from dmfp.io.netcdf import settings_of
from dmfp.plotting.style import ERRORS, METHODS, band

SAMPLED = f"sampling, ±{ERRORS} standard errors"


def shown_pair(data: xr.Dataset) -> tuple[xr.Dataset, str]:
    """The data of the pair to show, and its symbol."""
    settings = settings_of(data)
    state, action = settings["shown_state"], settings["shown_action"]
    return data.sel(state=state, action=action), f"$Q^k_{{{state},{action}}}$"


def draw_path(axes: Axes, pair: xr.Dataset, moment: str, estimator: str, **changes: Any) -> None:
    path, style = pair.sel(estimator=estimator), METHODS[estimator]
    if estimator == "sampling":
        style = style | {"label": SAMPLED} | changes
        band(axes, path.iteration, path[moment], path[f"{moment}_se"], **style)
    else:
        axes.plot(path.iteration, path[moment], **(style | changes))
    axes.set_xlabel("iteration $k$")
    axes.margins(x=0)

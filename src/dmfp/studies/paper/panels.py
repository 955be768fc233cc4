"""What Figures 1 and 2 share: one Q-value's moments over the iterations."""

from typing import Any

import xarray as xr
from matplotlib.axes import Axes

from dmfp.io.netcdf import settings_of
from dmfp.plotting.style import ERRORS, method_styles, plain_text
from dmfp.studies.shared.method_settings import short_name


def path_styles(data: xr.Dataset) -> dict[str, dict[str, Any]]:
    styles = method_styles(data.estimator.values)
    styles["sampling"]["label"] = f"sampling, ±{ERRORS} standard errors"
    if (maximum := settings_of(data).get("maximum", "exact")) != "exact":
        styles["dmfp"]["label"] = plain_text(f"DMFP, maximum by {short_name(maximum)}")
    return styles


def setting(data: xr.Dataset, pair: xr.Dataset) -> str:
    """The belief, its size and the pair that is shown."""
    belief = settings_of(data).get("belief", {"kind": "isotropic"})
    name = belief.get("name") or belief.get("id") or belief["kind"].replace("_", " ")
    words = [plain_text(name), f"$N$ = {data.sizes['state']:,}", f"$A$ = {data.sizes['action']:,}"]
    if "alpha" in belief:
        words.append(rf"$\alpha$ = {belief['alpha']:g}")
    if belief.get("reward_law"):
        words.append(plain_text(f"{short_name(belief['reward_law'])} rewards"))
    return ", ".join(words) + plain_text(
        f"; state {pair.state.item()}, action {pair.action.item()}"
    )


def over_iterations(axes: Axes, moment: str) -> None:
    axes.set(xlabel="iteration $k$", ylabel=f"posterior {moment} of $Q^k$")
    axes.margins(x=0)

"""Whether a log is Markov, as far as its rows can show."""

import numpy as np
import xarray as xr

from dmfp.api.arguments import checked_objective, described, require_log
from dmfp.io.netcdf import provenance
from dmfp.logs.baseline import Baseline
from dmfp.logs.checks.findings import UNSEEN
from dmfp.models.belief import Belief

LONG_NAMES = {
    "passed": "whether the rows show no fault of this kind that is large enough to matter",
    "p_value": "chance of so strong a sign in a Markov log; NaN where it could not be checked",
    "size": "ratio of variances (episode), gap in sd (observed return), else share of variance",
    "finding": "what the rows show",
    "suggestion": "what to try",
}


def check(
    belief: Belief, *, discount: float, horizon: int | None = None, temperature: float = 0.0
) -> xr.Dataset:
    """Check whether a log's outcomes depend on more than the state and the action.

    `compare`, `posterior` and `recommend` run these checks themselves, and allow for what fails.

    Parameters
    ----------
    belief
        From `Belief.from_log`.
    discount, horizon, temperature
        As in `solve`. They set what an outcome is: the reward plus the next state's value.

    Returns
    -------
    xarray.Dataset
        `passed`, `p_value`, `size`, `finding` and `suggestion`, for each `check`: "episode",
        "previous step", "time", "column NAME" for each unused column, and "observed return". The
        attribute `unseen` says what no check can see.

    Examples
    --------
    Every other shop sells more, whatever it does:

    >>> import dmfp, numpy as np, pandas as pd
    >>> shop = np.arange(400) // 20
    >>> sales = 10 * (shop % 2) + np.random.default_rng(0).normal(size=400)
    >>> rows = pd.DataFrame({"episode": shop, "state": "open", "action": "sell", "reward": sales})
    >>> belief = dmfp.Belief.from_log(rows.assign(next_state="open"))
    >>> bool(dmfp.check(belief, discount=0.9).passed.sel(check="episode"))
    False
    """
    log = require_log(belief, "check")
    objective = checked_objective(log, discount, horizon, None, temperature)
    checks = Baseline.of(log, objective).checks
    variables = {}
    for name, text in LONG_NAMES.items():
        column = [getattr(each, name) for each in checks]
        kind = object if isinstance(column[0], str) else None
        variables[name] = ("check", np.array(column, kind), {"long_name": text})
    names = np.array([each.name for each in checks], object)
    coords = {"check": ("check", names, {"long_name": "what the outcomes might depend on"})}
    return xr.Dataset(
        variables, coords, provenance(described(objective), None) | {"unseen": UNSEEN}
    )

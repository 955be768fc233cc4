"""The findings of a log as flat tables."""

import numpy as np
import pandas as pd
import xarray as xr

from dmfp.arrays import Booleans

LEVELS = {"q05": 0.05, "q50": 0.5, "q95": 0.95}


def values_table(posterior: xr.Dataset) -> pd.DataFrame:
    """A row for each logged pair, which repeats the V of its state."""
    columns = {"visits": posterior["visits"]}
    for value in "qv":
        for name in (f"{value}_mean", f"{value}_sd", f"{value}_mean_se"):
            if name in posterior:
                columns[name] = posterior[name]
        for name, level in LEVELS.items() if f"{value}_quantile" in posterior else ():
            columns[f"{value}_{name}"] = posterior[f"{value}_quantile"].sel(quantile=level)
    if "prob_optimal" in posterior:
        columns["prob_optimal"] = posterior["prob_optimal"]
    return _by_pair(posterior, posterior["q_mean"].notnull().values, columns)


def policy_table(posterior: xr.Dataset, policies: xr.Dataset) -> pd.DataFrame:
    """A row for each action that the recommended policy takes."""
    chosen = policies["recommended"]
    evidence = {name: posterior[name] for name in ("prob_optimal", "visits") if name in posterior}
    return _by_pair(posterior, chosen.values > 0, {"probability": chosen, **evidence})


def policies_table(policies: xr.Dataset) -> pd.DataFrame:
    value, gain = policies["value_quantile"], policies["gain_quantile"]
    rivals = policies["policy"] != "logged"
    columns = {
        "policy": policies["policy"],
        "mean": policies["mean"],
        "sd": policies["sd"],
        "q05": value.sel(quantile=0.05),
        "q95": value.sel(quantile=0.95),
        "mean_se": policies["mean_se"],
        "plugin": policies["plugin"],
        "prob_beats_logged": policies["prob_beats_logged"].where(rivals),
        "gain_mean": policies["gain_mean"].where(rivals),
        "gain_q05": gain.sel(quantile=0.05).where(rivals),
        "gain_q95": gain.sel(quantile=0.95).where(rivals),
    }
    return pd.DataFrame({name: column.values for name, column in columns.items()})


def _by_pair(
    posterior: xr.Dataset, chosen: Booleans, columns: dict[str, xr.DataArray]
) -> pd.DataFrame:
    places = dict(zip(("state", "action"), np.nonzero(chosen), strict=True))
    columns = {"state": posterior["state"], "action": posterior["action"], **columns}
    return pd.DataFrame(
        {
            name: column.values[tuple(places[str(dim)] for dim in column.dims)]
            for name, column in columns.items()
        }
    )

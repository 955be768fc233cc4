"""What studies share: independent random streams, and names for their variables."""

import hashlib
from collections.abc import Mapping, Sequence

import numpy as np
import xarray as xr

from dmfp.sampling.variates import generator

AXES = {
    "actions": "number of actions",
    "discount": "discount factor",
    "estimator": "how the posterior was computed",
    "states": "number of states",
    "temperature": "temperature",
}


def seed_for(seed: int, *labels: str | float) -> int:
    """A seed of its own for each tuple of labels, so that adding a cell changes no other."""
    text = "/".join(map(str, (seed, *labels)))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:7])


def rng_for(seed: int, *labels: str | float) -> np.random.Generator:
    return generator(seed_for(seed, *labels))


def named(dataset: xr.Dataset, long_names: Mapping[str, str]) -> xr.Dataset:
    """Give variables and coordinates their `long_name`, which every written file needs."""
    dataset = dataset.copy()
    long_names = {**AXES, **long_names}
    for name in long_names.keys() & dataset.variables.keys():
        dataset[name].attrs = {"long_name": long_names[name]}
    return dataset


def along(dim: str, labels: Sequence[str | float], datasets: Sequence[xr.Dataset]) -> xr.Dataset:
    """Stack datasets on a new dimension. What one of them lacks is NaN."""
    stacked = xr.concat(
        datasets, xr.DataArray(list(labels), dims=dim), data_vars="all", join="outer"
    )
    return named(stacked, {})

"""Turn arrays of values into labelled datasets."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from dmfp.api.tails import QUANTILES, Levels, sampled_tails
from dmfp.arrays import Floats
from dmfp.io.netcdf import provenance
from dmfp.models.space import Space
from dmfp.sampling.tally import Moments

_SUBJECTS = {"q": "action value Q", "v": "state value V"}
_STATISTICS = {
    "": "{}",
    "_mean": "posterior mean of the {}",
    "_var": "posterior variance of the {}",
    "_sd": "posterior standard deviation of the {}",
    "_mean_se": "Monte Carlo standard error of the mean of the {}",
    "_var_se": "Monte Carlo standard error of the variance of the {}",
    "_quantile": "posterior quantile of the {}",
    "_tail_mean": "posterior mean of the {} below its quantile",
    "_draws": "{} of each drawn MDP",
}
LONG_NAMES = {
    **{
        subject + suffix: template.format(words)
        for subject, words in _SUBJECTS.items()
        for suffix, template in _STATISTICS.items()
    },
    "policy": "probability of taking the action",
    "prob_optimal": "probability that the action has the highest Q",
    "change": "share of the state's visits that is moved to the action",
    "gain": "the change's expected part of the gain from the start states",
    "gain_sd": "posterior standard deviation of that part",
    "visits": "rows of the log with this state and action",
    "alpha": "Dirichlet parameter of every next state",
    "reward_mean": "posterior mean of the mean reward",
    "reward_sd": "posterior standard deviation of the mean reward",
    "state": "state",
    "action": "action",
    "step": "steps taken",
    "iteration": "Bellman iteration",
    "quantile": "probability below the quantile",
}
# 0 at unavailable pairs, where others are NaN
_COUNTED = ("visits", "policy", "prob_optimal", "change", "gain", "gain_sd")
_LEADING = {"_quantile": ("quantile",), "_tail_mean": ("quantile",), "_draws": ("draw",)}


def labelled(
    space: Space,
    arrays: Mapping[str, Floats],
    settings: Mapping[str, Any],
    iterations: range | None = None,
) -> xr.Dataset:
    """Arrays named v… end in [state], and all others in [state, action], NaN where unavailable.

    Quantiles are at the levels of `settings["quantiles"]`, or else the default ones.
    """
    filled = {}
    for name, array in arrays.items():
        if _by_step(name, array.shape):  # it is 0 where unavailable, and may not be in memory
            filled[name] = array
            continue
        if _by_action(name) and not space.available.all():
            array = np.where(space.available, array, 0 if name in _COUNTED else np.nan)
        filled[name] = np.require(array, requirements=["W"])
    shapes = tuple((name, array.shape) for name, array in filled.items())
    levels = tuple(settings.get("quantiles", QUANTILES))
    result = _blank(_Labels(space), iterations, shapes, levels).copy(data=filled)
    result.attrs = provenance(settings, settings.get("seed"))
    return result


class _Labels:
    """A space's labels as a key, which models that differ only in their numbers share."""

    def __init__(self, space: Space) -> None:
        self.states, self.actions = space.states, space.actions

    def __hash__(self) -> int:
        return hash((len(self.states), len(self.actions)))

    def __eq__(self, other: Any) -> bool:
        pairs = ((self.states, other.states), (self.actions, other.actions))
        return all(a is b or (a.dtype == b.dtype and np.array_equal(a, b)) for a, b in pairs)


@lru_cache(maxsize=2)  # building a dataset takes as long as solving a thousand states
def _blank(
    space: _Labels,
    iterations: range | None,
    shapes: tuple[tuple[str, tuple[int, ...]], ...],
    levels: Levels,
) -> xr.Dataset:
    labels: dict[str, Any] = {"state": space.states, "action": space.actions}
    if iterations is not None:
        labels["iteration"] = np.array(iterations)
    variables = {}
    for name, shape in shapes:
        dims = (*_LEADING.get(name[1:], ()), *(("iteration",) if iterations else ()), "state")
        dims += ("action",) * _by_action(name)
        if _by_step(name, shape):
            dims, labels["step"] = ("step", *dims), pd.RangeIndex(shape[0])
        variables[name] = (dims, np.broadcast_to(0.0, shape), _named(name))
    if "q_quantile" in variables:
        labels["quantile"] = np.array(levels)
    coords = {name: (name, values, _named(name)) for name, values in labels.items()}
    return xr.Dataset(variables, coords)


def _by_step(name: str, shape: tuple[int, ...]) -> bool:
    return name == "policy" and len(shape) == 3


def _by_action(name: str) -> bool:
    return name.split("_")[0] != "v"


def sampled_arrays(
    moments: Mapping[str, Moments], levels: Levels = (), keep_draws: bool = False
) -> dict[str, Floats]:
    """The named arrays of a result, such as `q_mean` and `v_var_se`, from sampled `moments`."""
    arrays: dict[str, Floats] = {}
    for name in (name for name in _SUBJECTS if name in moments):
        sampled = moments[name]
        arrays |= {
            f"{name}_mean": sampled.mean,
            f"{name}_var": sampled.variance,
            f"{name}_mean_se": sampled.mean_se,
            f"{name}_var_se": sampled.variance_se,
        }
        if levels:
            arrays |= sampled_tails(name, sampled, levels)
        if keep_draws:
            arrays[f"{name}_draws"] = sampled.sample
    return arrays


def _named(name: str) -> dict[str, str]:
    return {"long_name": LONG_NAMES[name]}

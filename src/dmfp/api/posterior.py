"""The posterior of the values under a belief."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from dmfp.api.arguments import checked_objective, checked_sampling, described, require_kind
from dmfp.api.control import mean_field_control
from dmfp.api.methods import checked_method, method_settings
from dmfp.api.own_method import OwnMethod
from dmfp.api.results import labelled, sampled_arrays
from dmfp.api.tails import QUANTILES, Levels, checked_levels, keeping_tails, normal_tails
from dmfp.arrays import Floats
from dmfp.logs.belief import LogBelief
from dmfp.logs.valuation import LogValuation
from dmfp.models.belief import Belief
from dmfp.sampling.blocks import Progress
from dmfp.sampling.tally import Moments
from dmfp.sampling.values import calibrated, value_experiment

DEFAULT_DRAWS = 2000


def posterior(
    belief: Belief,
    *,
    discount: float,
    horizon: int | None = None,
    policy: Any = None,
    temperature: float = 0.0,
    method: str | OwnMethod = "sampling",
    quantiles: Sequence[float] | None = None,
    draws: int = DEFAULT_DRAWS,
    seed: int = 0,
    keep_draws: bool = False,
    control_variate: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> xr.Dataset:
    """Return the posterior mean, variance and standard deviation of Q and V.

    The values are optimal, or those of `policy`, which may be "logged". Other policies,
    `horizon` and `temperature` are as in `solve`. Sampling adds standard errors, quantiles,
    `prob_optimal` and, with `keep_draws`, the values of each draw. Its result depends on `seed`,
    not on `threads`. It calls `progress` with each number of draws done. `control_variate` makes
    the two means far more precise, where the transitions are fairly well known or evenly spread.

    The other methods are "plugin", "dmfp", "isotropic", "weak_noise", "closure", and the
    uncertainty Bellman equations "ube", "pombu" and "exact_ube". Without a `policy`, those three
    evaluate the plug-in's greedy policy. "exact_ube" also uses `draws` and `seed`. A method may
    also be a function `f(belief, *, discount, **settings)` that returns `q_mean` and `q_var`.
    `options` go to the method, such as DMFP's `maximum`: a name, or a function `f(mean, sd)`.

    `quantiles` are the levels of `q_quantile`, and of `q_tail_mean`, the mean below each quantile.
    Methods that do not sample give those only when asked, from a normal law.
    """
    require_kind(belief, Belief, "posterior")
    objective = checked_objective(belief, discount, horizon, policy, temperature)
    approximation = checked_method(method, objective, options)
    settings = described(objective) | method_settings(method, options)
    levels = checked_levels(quantiles)
    if quantiles is not None:
        settings["quantiles"] = levels
    if approximation is None or approximation.samples:
        draws, seed, threads = checked_sampling(draws, seed, threads)
        settings |= {"draws": draws, "seed": seed}
        options |= {"draws": draws, "seed": seed, "threads": threads, "progress": progress}
    if approximation is not None:
        seen = belief if approximation.own else calibrated(belief, objective)
        moments = approximation.moments(seen, objective, **options)
        logged = isinstance(belief, LogBelief)
        possible = LogValuation(belief, objective).range if logged else (-np.inf, np.inf)
        means = {name: np.clip(getattr(moments, name), *possible) for name in ("q_mean", "v_mean")}
        arrays = moments._asdict() | means
        for name in ("q", "v") if quantiles is not None else ():
            tails = normal_tails(name, arrays[f"{name}_mean"], arrays[f"{name}_var"], levels)
            arrays |= {key: np.clip(values, *possible) for key, values in tails.items()}
        return posterior_dataset(belief, arrays, settings)
    control = None
    if control_variate:
        control, settings["control_variate"] = mean_field_control(belief, objective), True
    experiment = value_experiment(belief, objective, draws, seed, keep_draws, control)
    sampled = keeping_tails(experiment, levels).run(threads, progress)
    return posterior_dataset(belief, sampled_posterior(sampled, keep_draws, levels), settings)


def sampled_posterior(
    sampled: Mapping[str, Moments], keep_draws: bool = False, levels: Levels = QUANTILES
) -> dict[str, Floats]:
    arrays = sampled_arrays(sampled, levels, keep_draws)
    for name in ("q", "v"):
        if controlled := sampled.get(f"{name}_controlled"):
            mean, se = f"{name}_mean", f"{name}_mean_se"
            better = controlled.mean_se < arrays[se]
            arrays[mean] = np.where(better, controlled.mean, arrays[mean])
            arrays[se] = np.where(better, controlled.mean_se, arrays[se])
    return arrays | {"prob_optimal": sampled["best"].mean}


def posterior_dataset(
    belief: Belief, arrays: dict[str, Floats], settings: Mapping[str, Any]
) -> xr.Dataset:
    arrays = arrays | {f"{name}_sd": np.sqrt(arrays[f"{name}_var"]) for name in ("q", "v")}
    if isinstance(belief, LogBelief):
        arrays["visits"] = belief.evidence.visits
    return labelled(belief.space, arrays, settings)

"""The posterior of the values under a belief."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from dmfp.api.aliases import BeliefPolicy, ByState, Discount, StartLike
from dmfp.api.arguments import (
    checked_objective,
    checked_sampling,
    checked_terminal_value,
    checked_threads,
    described,
    is_average,
    require_kind,
)
from dmfp.api.average import average_posterior, require_unused
from dmfp.api.control import mean_field_control
from dmfp.api.methods import checked_method, method_settings
from dmfp.api.of_logs import calibrated, checked_recommendation, checked_start, is_recommended
from dmfp.api.own_method import OwnMethod
from dmfp.api.results import labelled, sampled_arrays
from dmfp.api.tails import QUANTILES, Levels, checked_levels, keeping_tails, normal_tails
from dmfp.arrays import Floats
from dmfp.errors import InputError
from dmfp.logs.advice import DEFAULT_CAUTION
from dmfp.logs.baseline import Baseline
from dmfp.logs.belief import LogBelief
from dmfp.logs.comparison import Candidate
from dmfp.logs.posterior import LogPosterior
from dmfp.logs.uncertainty.pair_errors import value_range
from dmfp.models.belief import Belief
from dmfp.sampling.blocks import Progress
from dmfp.sampling.tally import Moments
from dmfp.sampling.values import value_experiment

DEFAULT_DRAWS = 2000


def posterior(
    belief: Belief,
    *,
    discount: Discount,
    horizon: int | None = None,
    terminal_value: ByState | None = None,
    policy: BeliefPolicy | None = None,
    temperature: float = 0.0,
    method: str | OwnMethod = "sampling",
    quantiles: Sequence[float] | None = None,
    draws: int = DEFAULT_DRAWS,
    seed: int = 0,
    keep_draws: bool = False,
    control_variate: bool = False,
    start: StartLike | None = None,
    caution: float = DEFAULT_CAUTION,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: object,
) -> xr.Dataset:
    """Return the posterior mean, variance and standard deviation of Q and V.

    Parameters
    ----------
    belief
        What is known of the MDP.
    discount, horizon, temperature
        As in `solve`. discount="average" needs sampling, and adds `gain_mean`, `gain_sd` and the
        like on state. For a log it takes the rows as independent, and applies no `check`.
    terminal_value
        As in `solve`; for sampling a belief that is not a log's.
    policy
        As in `solve`. By default the values are each drawn MDP's optimum, which no one policy
        earns. A log also has "logged" and "recommended", and a policy is as logged in the states
        that it leaves out.
    method
        "sampling", or an approximation: "plugin", "dmfp", "isotropic", "weak_noise", "closure",
        "cavity" (for large sparse models), or the uncertainty Bellman equations "ube", "pombu" and
        "exact_ube", which without a `policy` evaluate the plug-in's greedy one. "closure" and
        "cavity" raise `ConvergenceError` where they can tell that they are far off. It may also be
        a function `f(belief, *, discount, **settings)` that returns `q_mean` and `q_var`. Only
        sampling corrects for a log that fails a check.
    quantiles
        The levels of `q_quantile`, and of `q_tail_mean`, the mean below each quantile. Methods that
        do not sample give those only when asked, from a normal law.
    draws
        How many MDPs to draw.
    seed
        Of the random numbers. The result does not depend on `threads`.
    keep_draws
        Also return the values of each draw.
    control_variate
        Make the two means far more precise, where the transitions are fairly well known or evenly
        spread.
    start, caution
        For a log, as in `recommend`. They set the advice behind "recommended" and `prob_optimal`.
    threads
        How many to use; by default, one for each core.
    progress
        Is called with each further number of draws that are done.
    **options
        Go to the method, such as DMFP's `maximum`: a name, or a function `f(mean, sd)`.

    Returns
    -------
    xarray.Dataset
        `q_mean`, `q_var` and `q_sd` on (state, action), and the same for `v` on state. Sampling
        adds Monte Carlo errors (`q_mean_se`, `q_var_se`), quantiles, and `prob_optimal`, the chance
        that an action has the highest Q. A log adds `visits`.

    Warns
    -----
    DataWarning
        If a log fails a check; see `check`.

    Examples
    --------
    >>> import dmfp
    >>> belief = dmfp.Belief.from_arrays(alpha=1, reward_mean=[[1.0]], reward_sd=0.1)
    >>> result = dmfp.posterior(belief, discount=0.5)
    >>> round(result.v_mean.item(), 1), round(result.v_sd.item(), 1)
    (2.0, 0.2)
    """
    require_kind(belief, Belief, "posterior")
    if is_average(discount):
        unused = {"temperature": temperature or None, "control_variate": control_variate or None}
        require_unused(horizon=horizon, terminal_value=terminal_value, **unused, **options)
        sampling = (draws, seed, threads)
        return average_posterior(belief, policy, method, quantiles, keep_draws, sampling, progress)
    advised = is_recommended(policy)
    objective = checked_objective(
        belief, discount, horizon, None if advised else policy, temperature
    )
    weights, recommendation = checked_start(start, belief), None
    if advised or (isinstance(belief, LogBelief) and policy is None):
        recommendation = checked_recommendation(belief, objective, weights, caution, seed)
        objective = recommendation.policy.objective if advised else objective
    approximation = checked_method(method, objective, options)
    settings = described(objective) | method_settings(method, options)
    if advised:
        settings |= {"policy": "recommended", "caution": caution}
    if terminal_value is not None:
        if approximation is not None or isinstance(belief, LogBelief):
            raise InputError("terminal_value is for solve, and for sampling a belief from arrays")
        final = checked_terminal_value(terminal_value, belief.mean_mdp, objective.horizon)
        objective, settings["terminal_value"] = replace(objective, terminal_value=final), "given"
    levels = checked_levels(quantiles)
    if quantiles is not None:
        settings["quantiles"] = levels
    if approximation is None or approximation.samples:
        draws, seed, threads = checked_sampling(draws, seed, threads)
        settings |= {"draws": draws, "seed": seed}
        options |= {"draws": draws, "seed": seed, "threads": threads, "progress": progress}
    elif approximation.threaded:
        options["threads"] = checked_threads(threads)
    baseline = Baseline.of(belief, objective) if isinstance(belief, LogBelief) else None
    if baseline is not None:
        baseline.warn()
    if approximation is not None:
        seen = belief if approximation.own else calibrated(belief, objective)
        moments = approximation.moments(seen, objective, **options)
        possible = value_range(baseline.belief, objective) if baseline else (-np.inf, np.inf)
        means = {name: np.clip(getattr(moments, name), *possible) for name in ("q_mean", "v_mean")}
        arrays = moments._asdict() | means
        for name in ("q", "v") if quantiles is not None else ():
            tails = normal_tails(name, arrays[f"{name}_mean"], arrays[f"{name}_var"], levels)
            arrays |= {key: np.clip(values, *possible) for key, values in tails.items()}
        return posterior_dataset(belief, arrays, settings)
    control = None
    if control_variate:
        control, settings["control_variate"] = mean_field_control(belief, objective), True
    if baseline is None:
        experiment = value_experiment(belief, objective, draws, seed, keep_draws, control)
    else:
        asked = recommendation if recommendation and advised else objective
        values = LogPosterior(baseline, Candidate.of(baseline, asked, weights), weights)
        experiment = values.experiment(draws, seed, keep_draws, control)
    arrays = sampled_posterior(
        keeping_tails(experiment, levels).run(threads, progress), keep_draws, levels
    )
    if recommendation and not advised:
        # By its own rows alone, a pair that was lucky once would seem surely best.
        arrays["prob_optimal"] = recommendation.advice.prob_optimal
    return posterior_dataset(belief, arrays, settings)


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

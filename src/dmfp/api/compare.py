"""The values of named policies from the start states, and the chance that one beats another."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from dmfp.api.arguments import (
    checked_objective,
    checked_sampling,
    described,
    require_kind,
    start_weights,
)
from dmfp.api.posterior import DEFAULT_DRAWS
from dmfp.api.results import LONG_NAMES
from dmfp.api.tails import QUANTILES, Levels, checked_levels, keeping_tails, sampled_tails
from dmfp.errors import InputError
from dmfp.io.netcdf import provenance
from dmfp.logs.belief import LogBelief
from dmfp.logs.reading.policies import POLICY, read_policy
from dmfp.models.alignment import positions
from dmfp.models.belief import Belief
from dmfp.models.space import Space
from dmfp.models.transitions import reciprocal
from dmfp.sampling.blocks import Progress
from dmfp.sampling.comparison import Contender, Contest, Start, comparison_experiment
from dmfp.sampling.tally import Moments


def compare(
    belief: Belief,
    policies: Mapping[str, Any],
    *,
    discount: float,
    start: Any = None,
    horizon: int | None = None,
    temperature: float = 0.0,
    quantiles: Sequence[float] | None = None,
    draws: int = DEFAULT_DRAWS,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> xr.Dataset:
    """Return the posterior of each policy's value from `start`, and of its gain over each rival.

    `policies` maps names to probabilities [state, action], a mapping {state: action}, a CSV path or
    DataFrame with rows of state, action[, probability], "logged", or None for each drawn MDP's
    own optimum, which no one policy earns. All are valued on the same draws, so `prob_beats` is
    sharper than their separate intervals suggest. A policy chosen on a log looks too good on that
    same log; `dmfp analyse` scores its recommendation on other rows.

    `start` is a state, a list of text labels, a mapping from states to weights, or floats [state].
    By default it is the log's own, or else every state that is not terminal.

    `quantiles` are the levels of the quantiles, and of the means below them (`value_tail_mean`).
    """
    require_kind(belief, Belief, "compare")
    contest = checked_contest(belief, policies, discount, start, horizon, temperature)
    draws, seed, threads = checked_sampling(draws, seed, threads)
    levels = checked_levels(quantiles)
    sampled = keeping_tails(comparison_experiment(contest, draws, seed), levels).run(
        threads, progress
    )
    settings = described(contest.contenders[0].valuation.objective, draws=draws, seed=seed)
    settings |= {"policy": list(policies), "start": start_rule(belief, start)}
    result = comparison_dataset(list(policies), sampled, levels)
    return result.assign_attrs(provenance(settings, seed))


def checked_contest(
    belief: Belief,
    policies: Mapping[str, Any],
    discount: float,
    start: Any,
    horizon: int | None,
    temperature: float,
) -> Contest:
    if not (isinstance(policies, Mapping) and {type(name) for name in policies} == {str}):
        raise InputError('policies must map names to policies, such as {"now": "logged"}')
    checked_objective(belief, discount, horizon, None, temperature)
    contenders = []
    for name, policy in policies.items():
        try:
            if _is_table(policy, belief.space):
                policy, _ = read_policy(policy, belief.space)
            objective = checked_objective(belief, discount, horizon, policy, temperature)
            contenders.append(Contender.of(belief, objective))
        except InputError as error:
            raise type(error)(f"policy {name!r}: {error}") from None
    return Contest(belief, contenders, checked_start(start, belief))


def _is_table(policy: Any, space: Space) -> bool:
    """A path, or a DataFrame that lists states and actions rather than one column per action."""
    if isinstance(policy, pd.DataFrame):
        header = [str(name) for name in (*policy.index.names, *policy.columns)]
        listing = POLICY.candidates(header, {}).keys() >= {*POLICY.required}
        return listing and bool((positions(policy.columns, space.actions) < 0).any())
    return isinstance(policy, str | os.PathLike) and policy != "logged"


def checked_start(start: Any, belief: Belief) -> Start:
    if start is None and isinstance(belief, LogBelief):
        return Start(belief.evidence.start_counts, estimated=True)
    return Start(start_weights(start, belief.space))


def start_rule(belief: Belief, start: Any) -> str:
    if start is not None:
        return "given"
    return belief.evidence.coverage.start_rule if isinstance(belief, LogBelief) else "uniform"


def comparison_dataset(
    names: list[str], sampled: Mapping[str, Moments], levels: Levels = QUANTILES
) -> xr.Dataset:
    value, gain = sampled["value"], sampled["gain"]
    sd, one, two = np.sqrt(value.variance), ("policy",), ("policy", "rival")
    tails = sampled_tails("value", value, levels) | sampled_tails("gain", gain, levels)
    variables = {
        "mean": (one, value.mean, "posterior mean of the value from the start states"),
        "sd": (one, sd, "posterior standard deviation of the value from the start states"),
        "mean_se": (one, value.mean_se, "Monte Carlo standard error of the mean"),
        "sd_se": (one, value.variance_se * reciprocal(2 * sd), "Monte Carlo standard error of sd"),
        "value_quantile": (
            ("quantile", *one),
            tails["value_quantile"],
            "posterior quantile of the value from the start states",
        ),
        "value_tail_mean": (
            ("quantile", *one),
            tails["value_tail_mean"],
            "posterior mean of the value below its quantile",
        ),
        "plugin": (one, value.centre, "value from the start states in the plug-in model"),
        "prob_beats": (two, sampled["beats"].mean, "probability that the policy beats the rival"),
        "gain_mean": (two, gain.mean, "posterior mean of the gain over the rival"),
        "gain_sd": (two, np.sqrt(gain.variance), "posterior standard deviation of the gain"),
        "gain_quantile": (
            ("quantile", *two),
            tails["gain_quantile"],
            "posterior quantile of the gain",
        ),
        "gain_tail_mean": (
            ("quantile", *two),
            tails["gain_tail_mean"],
            "posterior mean of the gain below its quantile",
        ),
    }
    coords = {
        "policy": (one, np.array(names, object), "policy"),
        "rival": (("rival",), np.array(names, object), "policy compared with"),
        "quantile": (("quantile",), np.array(levels), LONG_NAMES["quantile"]),
    }
    named = [
        {name: (dims, values, {"long_name": text}) for name, (dims, values, text) in group.items()}
        for group in (variables, coords)
    ]
    return xr.Dataset(*named)

"""The values of named policies from the start states, and the chance that one beats another."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
import xarray as xr

from dmfp.api.aliases import PolicySource, StartLike
from dmfp.api.arguments import (
    checked_objective,
    checked_sampling,
    described,
    require_kind,
)
from dmfp.api.of_logs import (
    checked_recommendation,
    checked_start,
    is_recommended,
    start_rule,
    with_policy,
)
from dmfp.api.posterior import DEFAULT_DRAWS
from dmfp.api.results import LONG_NAMES
from dmfp.api.tails import QUANTILES, Levels, checked_levels, keeping_tails, sampled_tails
from dmfp.errors import InputError
from dmfp.io.netcdf import provenance
from dmfp.logs.advice import DEFAULT_CAUTION
from dmfp.logs.baseline import Baseline
from dmfp.logs.belief import LogBelief
from dmfp.logs.comparison import Candidate, LogComparison
from dmfp.logs.reading.policies import POLICY, own_columns, read_policy
from dmfp.logs.recommendation import Recommendation
from dmfp.models.alignment import positions
from dmfp.models.belief import Belief
from dmfp.models.transitions import reciprocal
from dmfp.sampling.blocks import Progress
from dmfp.sampling.comparison import PairedEvaluation, StartValues, comparison_experiment
from dmfp.sampling.tally import Moments
from dmfp.sampling.values import Valuation
from dmfp.solvers.objective import Objective

T = TypeVar("T")


def compare(
    belief: Belief,
    policies: Mapping[str, PolicySource | None],
    *,
    discount: float,
    start: StartLike | None = None,
    horizon: int | None = None,
    temperature: float = 0.0,
    caution: float = DEFAULT_CAUTION,
    quantiles: Sequence[float] | None = None,
    draws: int = DEFAULT_DRAWS,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> xr.Dataset:
    """Return the posterior of each policy's value from `start`, and of its gain over each rival.

    All policies share their draws, so a gain can be sure where two intervals overlap.

    Parameters
    ----------
    belief
        What is known of the MDP.
    policies
        Names for policies. Each is a policy as in `solve`, a policy table (a path or a DataFrame
        with rows of state, action and, if wanted, probability), or None for each drawn MDP's own
        optimum, which no one policy earns. A log also has "logged" and "recommended", and a policy
        is as logged in the states that it leaves out. Only "recommended" is corrected for having
        been chosen on this log; a policy that you chose on it will look too good.
    discount, horizon, temperature
        As in `solve`.
    start
        A state, a list of states, {state: weight}, or weights [state]. By default it is the log's
        own start, or else every state that is not terminal.
    caution
        Of the recommended policy, as in `recommend`.
    quantiles
        The levels of the quantiles, and of the means below them.
    draws, seed, threads, progress
        As in `posterior`.

    Returns
    -------
    xarray.Dataset
        On `policy`: `mean`, `sd`, their Monte Carlo errors `mean_se` and `sd_se`,
        `value_quantile`, `value_tail_mean` and `plugin`. On `policy` and `rival`: `prob_beats`,
        `gain_mean`, `gain_sd`, `gain_quantile` and `gain_tail_mean`. For a log, `remark` says in
        words where a check changed a policy's figure.

    Warns
    -----
    DataWarning
        If a log fails a check; see `check`.

    Examples
    --------
    >>> import dmfp
    >>> belief = dmfp.Belief.from_arrays(alpha=1, reward_mean=[[1.0, 0.0]], reward_sd=0.1)
    >>> result = dmfp.compare(belief, {"first": [[1, 0]], "second": [[0, 1]]}, discount=0.5)
    >>> round(float(result.gain_mean.sel(policy="first", rival="second")), 1)
    2.0
    """
    require_kind(belief, Belief, "compare")
    if not (isinstance(policies, Mapping) and {type(name) for name in policies} == {str}):
        raise InputError('policies must map names to policies, such as {"now": "logged"}')
    objective = checked_objective(belief, discount, horizon, None, temperature)
    draws, seed, threads = checked_sampling(draws, seed, threads)
    levels, weights = checked_levels(quantiles), checked_start(start, belief)
    settings = described(objective, draws=draws, seed=seed)
    settings |= {"policy": list(policies), "start": start_rule(belief, start)}

    def asked(policy: Any) -> Objective | Recommendation:
        if is_recommended(policy):
            settings["caution"] = caution
            return checked_recommendation(belief, objective, weights, caution, seed)
        if is_policy_table(policy, belief):
            policy, _ = read_policy(policy, belief)
        return with_policy(belief, objective, policy)

    values: StartValues
    if isinstance(belief, LogBelief):
        baseline = Baseline.of(belief, objective)
        candidates = _each(policies, lambda policy: Candidate.of(baseline, asked(policy), weights))
        values = LogComparison(baseline, candidates, weights)
        baseline.warn()
    else:
        valuations = _each(
            policies, lambda policy: Valuation(belief, cast(Objective, asked(policy)))
        )
        values = PairedEvaluation(belief, valuations, weights.mean)
    experiment = keeping_tails(comparison_experiment(values, draws, seed), levels)
    result = comparison_dataset(list(policies), experiment.run(threads, progress), levels)
    if isinstance(values, LogComparison):
        text = {"long_name": "how a check of the log changed the figure; empty if none did"}
        result["remark"] = "policy", np.array(values.remarks, object), text
    return result.assign_attrs(provenance(settings, seed))


def _each(policies: Mapping[str, Any], prepare: Callable[[Any], T]) -> list[T]:
    """Prepare each policy, and name the one that is at fault."""
    prepared = []
    for name, policy in policies.items():
        try:
            prepared.append(prepare(policy))
        except InputError as error:
            raise type(error)(f"policy {name!r}: {error}") from None
    return prepared


def is_policy_table(policy: Any, belief: Belief) -> bool:
    """A path, or a DataFrame that lists states and actions rather than one column per action."""
    if isinstance(policy, pd.DataFrame):
        header = [str(name) for name in (*policy.index.names, *policy.columns)]
        found = (POLICY.candidates(header, names) for names in ({}, own_columns(belief)))
        listing = any(all(all(each.get(role, [[]])) for role in POLICY.required) for each in found)
        return listing and bool((positions(policy.columns, belief.space.actions) < 0).any())
    return isinstance(policy, str | os.PathLike) and policy != "logged"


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

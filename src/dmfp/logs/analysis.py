"""`dmfp.analyse`: everything that is computed from one log, by the other public functions."""

import json
import os
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from dmfp.api.aliases import PolicySource, StartLike
from dmfp.api.arguments import checked_objective, checked_sampling
from dmfp.api.check import check
from dmfp.api.compare import compare, is_policy_table
from dmfp.api.methods import checked_method
from dmfp.api.of_logs import checked_start, is_recommended, start_rule
from dmfp.api.posterior import DEFAULT_DRAWS, posterior
from dmfp.api.recommend import recommend
from dmfp.errors import DataWarning, InputError, NeverEndsError
from dmfp.io.tables.columns import listed, shown
from dmfp.io.tables.table import Source
from dmfp.logs.advice import DEFAULT_CAUTION
from dmfp.logs.belief import LogBelief, PriorChoice, logged_policy
from dmfp.logs.findings import Facts, Findings, MethodAccuracy, StartStates
from dmfp.logs.probabilities import transition_probabilities
from dmfp.logs.reading.policies import read_policy
from dmfp.logs.reading.settings import ReadingSettings
from dmfp.logs.report.result import Analysis
from dmfp.logs.settings import OWN_POLICIES
from dmfp.models.belief import Belief
from dmfp.paths import identity, located
from dmfp.sampling.blocks import Progress, one_blas_thread

# Enough to place a 5% quantile within a tenth of an sd. An approximation is checked against this
# many, and a large log's states get no more than fit STATE_SAMPLE_VALUES, down to this many.
FEW_DRAWS = 400
STATE_SAMPLE_VALUES = 4_000_000
PATH = str | os.PathLike


def analyse(
    source: Source | LogBelief,
    *,
    discount: float,
    horizon: int | None = None,
    start: StartLike | None = None,
    policies: Mapping[str, PolicySource] | None = None,
    caution: float = DEFAULT_CAUTION,
    temperature: float = 0.0,
    dead_ends: str | None = None,
    prior: PriorChoice = None,
    method: str = "sampling",
    draws: int = DEFAULT_DRAWS,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Analysis:
    """Value a log's policy, say what to change, check the log, and say how sure all of that is.

    This is what the command `dmfp analyse` computes.

    Parameters
    ----------
    source : path, table or Belief
        The log, in any form that `Belief.from_log` reads, or the belief that it returned.
    discount : float
        From 0 to 1. At 1 the episodes must end, or there must be a horizon.
    horizon : int, optional
        Value this many steps only.
    start : state, list of states or mapping to weights, optional
        Where the policies are valued from. By default, where the log's episodes start.
    policies : mapping, optional
        Policies of your own by name, in the forms that `compare` takes.
    caution : float
        As in `recommend`: more gives fewer and safer changes.
    temperature : float
        Adds this multiple of the policy's entropy to each reward.
    dead_ends, prior : optional
        As in `Belief.from_log`.
    method : str
        How `posterior` computes the optimal values. It does not affect the advice.
    draws, seed : int
        The size of each sample, and its seed.
    threads : int, optional
        By default, one for each core. The result does not depend on it.
    progress : callable, optional
        Told each number of MDPs that are solved, which is `draws` in all when sampling.
    **reading
        `columns`, `bins`, `rewards`, `step`, `date_format`, `decimal` and `encoding`, as in
        `Belief.from_log`.

    Returns
    -------
    Analysis
        It has the `summary`, a DataFrame for each table, such as `changes` and `states`, and
        `save(folder)`. A notebook shows it as the report.

    Warns
    -----
    DataWarning
        For each check that fails, and each thing that may not have been read as it was meant.

    Examples
    --------
    >>> import dmfp
    >>> analysis = dmfp.analyse("dmfp:example.csv", discount=0.95)
    >>> analysis.policies["policy"].tolist()
    ['logged', 'recommended']
    >>> analysis.changes.set_index("state").loc["at risk", "action"]
    'discount'
    """
    supplied = dict(policies or {})
    for name in sorted(supplied.keys() & OWN_POLICIES):
        raise InputError(f"a supplied policy may not be called {name!r}; rename it")
    draws, seed, threads = checked_sampling(draws, seed, threads)
    task: dict[str, Any] = {"discount": discount, "horizon": horizon, "temperature": temperature}
    question: dict[str, Any] = task | {"start": start, "caution": caution}
    sampled: dict[str, Any] = question | {"draws": draws, "seed": seed, "threads": threads}
    assumed: dict[str, Any] = {"dead_ends": dead_ends, "prior": prior}
    settings = {**question, **assumed, **ReadingSettings.checked(reading).model_dump()}
    settings |= {"method": method, "draws": draws, "seed": seed}
    settings = {key: _plain(value) for key, value in settings.items()}
    settings["policies"] = {name: _plain(policy) for name, policy in supplied.items()}
    settings["log"] = identity(source) if isinstance(source, PATH) else None

    # Several of the functions give the same warnings, which are given once below.
    with warnings.catch_warnings(action="ignore", category=DataWarning), one_blas_thread():
        belief = _belief(source, assumed | reading)
        checked_method(method, checked_objective(belief, policy=None, **task), {})
        advice, checks = recommend(belief, **question), check(belief, **task)
        read, notes = _read_policies(supplied, belief, advice, settings["encoding"])
        contenders = {"logged": "logged", "recommended": "recommended", **read}
        scores = compare(belief, contenders, **sampled).sel(rival="logged", drop=True)
        state_values = _state_values(belief, contenders, bool(advice["change"].any()), sampled)
        try:
            optimum, no_optimum = posterior(belief, method=method, progress=progress, **sampled), ""
            accuracy = None if method == "sampling" else _accuracy(belief, optimum, sampled)
        except NeverEndsError as error:
            optimum, accuracy = xr.Dataset({"visits": advice["visits"]}), None
            no_optimum = str(error)

    evidence, starts = belief.evidence, _start_states(belief, start)
    facts = Facts(evidence.log.reading, evidence.coverage, starts, notes, accuracy, no_optimum)
    transitions = transition_probabilities(belief)
    found = Findings(settings, facts, advice, scores, state_values, checks, optimum, transitions)
    for doubt in (*facts.reading.notes, *checks["finding"].values[~checks["passed"].values]):
        warnings.warn(str(doubt), DataWarning, stacklevel=2)
    paths = [located(each) for each in (source, *supplied.values()) if isinstance(each, PATH)]
    return Analysis(found, [path.absolute() for path in paths])


def _belief(source: Source | LogBelief, options: dict[str, Any]) -> LogBelief:
    if not isinstance(source, LogBelief):
        return Belief.from_log(_found(source), **options)
    for key in (key for key, value in options.items() if value is not None):
        raise InputError(f"the belief has been read already; give {key} to Belief.from_log")
    return source


def _found(table: Any) -> Any:
    return located(table) if isinstance(table, PATH) else table


def _read_policies(
    supplied: Mapping[str, PolicySource], belief: LogBelief, advice: xr.Dataset, encoding: str
) -> tuple[dict[str, Any], list[str]]:
    """The policies with each table read, and notes on them."""
    read, notes, logged = dict(supplied), [], logged_policy(belief)[0]
    for name, source in supplied.items():
        if is_policy_table(source, belief) and not is_recommended(source):
            read[name], strangers = read_policy(_found(source), belief, encoding)
            if strangers:
                others = listed(strangers, 3)
                notes.append(f"policy {shown(name)} lists states that have no value here: {others}")
            whole = np.where(read[name].values.any(axis=-1, keepdims=True), read[name], logged)
            again = np.allclose(whole, advice["policy"].fillna(0))
            if again and advice["change"].any():
                notes.append(
                    f"{shown(name)} is the advice again; if this log chose it, it scores too high"
                )
    return read, notes


def _state_values(
    belief: LogBelief, policies: Mapping[str, Any], advised: bool, options: dict[str, Any]
) -> xr.Dataset:
    affordable = max(STATE_SAMPLE_VALUES // belief.space.available.size, FEW_DRAWS)
    options = options | {"draws": min(options["draws"], affordable)}
    values: list[xr.Dataset] = []
    for name, policy in policies.items():
        as_logged = name == "recommended" and not advised
        values.append(values[0] if as_logged else posterior(belief, policy=policy, **options))
    stacked = xr.concat([each[["v_mean", "v_sd", "v_quantile"]] for each in values], "policy")
    return stacked.assign_coords(policy=np.array(list(policies), object))


def _start_states(belief: LogBelief, start: StartLike | None) -> StartStates:
    weights = checked_start(start, belief).mean
    count = int(np.count_nonzero(weights))
    likeliest = np.argsort(-weights, kind="stable")[: min(5, count)]
    return StartStates(start_rule(belief, start), count, belief.space.states[likeliest].tolist())


def _accuracy(
    belief: LogBelief, approximate: xr.Dataset, options: dict[str, Any]
) -> MethodAccuracy:
    draws = min(options["draws"], FEW_DRAWS)
    options = options | {"draws": draws}
    sample = posterior(belief, **options)
    mean, sd = sample["q_mean"].values, sample["q_sd"].values
    unsure = sd > 1e-9 * np.nanmax(np.abs(mean))
    if not unsure.any():
        return MethodAccuracy(draws, 0.0, 1.0)
    errors = (approximate["q_mean"].values - mean)[unsure] / sd[unsure]
    ratios = approximate["q_sd"].values[unsure] / sd[unsure]
    return MethodAccuracy(draws, float(np.sqrt(np.mean(errors**2))), float(np.median(ratios)))


def _plain(argument: object) -> Any:
    """An argument as the settings record it. An array or a table is only said to be given."""

    def scalar(value: Any) -> Any:
        return value.item() if isinstance(value, np.generic) else os.fspath(value)

    try:
        return json.loads(json.dumps(argument, default=scalar))
    except TypeError:
        return "given"

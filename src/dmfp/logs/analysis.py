"""`dmfp.analyse`: everything that is computed from one log."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from dmfp.api.arguments import checked_objective
from dmfp.api.compare import checked_start, compare, comparison_dataset, start_rule
from dmfp.api.methods import checked_method
from dmfp.api.posterior import DEFAULT_DRAWS, posterior
from dmfp.api.results import labelled
from dmfp.errors import InputError
from dmfp.io.tables.columns import listed, shown
from dmfp.io.tables.table import Source
from dmfp.logs import result_folder
from dmfp.logs.belief import LogBelief
from dmfp.logs.findings import ApproximationError, Facts, Findings, StartStates
from dmfp.logs.reading.policies import read_policy
from dmfp.logs.reading.settings import ReadingSettings
from dmfp.logs.report.files import files
from dmfp.logs.report.summary import summary
from dmfp.logs.scoring import Scoring, recommended
from dmfp.logs.settings import OWN_POLICIES
from dmfp.models.belief import Belief
from dmfp.paths import identity, located
from dmfp.sampling.blocks import Progress
from dmfp.sampling.comparison import comparison_experiment
from dmfp.solvers.ending import finite_solver
from dmfp.studies.shared.common import named, rng_for, seed_for

CHECK_DRAWS = 400  # the sample that an approximation is checked against


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Findings):
    """The result of `dmfp.analyse`."""

    inputs: list[Path]

    @cached_property
    def summary(self) -> str:
        """What `dmfp analyse` prints."""
        return summary(self)

    def files(self) -> dict[str, bytes]:
        """The content of each file that `save` writes, by name."""
        return files(self)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the summary, tables and figures into `folder`."""
        folder = Path(folder).expanduser()
        result_folder.require_inputs_safe(folder, self.inputs)
        result_folder.fill(folder, self.files())

    def __repr__(self) -> str:
        return self.summary


def analyse(
    source: Source | LogBelief,
    *,
    discount: float,
    horizon: int | None = None,
    start: Any = None,
    policies: Mapping[str, Any] | None = None,
    temperature: float = 0.0,
    dead_ends: str | None = None,
    prior: str | float | None = None,
    method: str = "sampling",
    draws: int = DEFAULT_DRAWS,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Analysis:
    """Value a log's policy, recommend one, and say how sure that is."""
    supplied = dict(policies or {})
    for name in sorted(supplied.keys() & OWN_POLICIES):
        raise InputError(f"a supplied policy may not be called {name!r}; rename it")
    reading = ReadingSettings.checked(reading).model_dump()
    question: dict[str, Any] = {
        "discount": discount,
        "horizon": horizon,
        "temperature": temperature,
    }
    sampling: dict[str, Any] = {"draws": draws, "seed": seed}
    is_path = isinstance(source, str | os.PathLike)
    settings = {**question, **sampling, **reading, "method": method, "start": _plain(start)}
    settings |= {
        "dead_ends": dead_ends,
        "prior": prior,
        "log": identity(source) if is_path else None,
    }
    settings["policies"] = {name: _plain(policy) for name, policy in supplied.items()}
    inputs = [
        located(each)
        for each in (source, *supplied.values())
        if isinstance(each, str | os.PathLike)
    ]

    belief = (
        source
        if isinstance(source, LogBelief)
        else Belief.from_log(
            located(source) if is_path else source, dead_ends=dead_ends, prior=prior, **reading
        )
    )
    objective = checked_objective(belief, discount, horizon, None, temperature)
    approximate = checked_method(method, objective, {}) is not None
    weights = checked_start(start, belief)
    policy, notes = recommended(belief, objective, weights.mean), []
    for name, given in supplied.items():
        if isinstance(given, str | os.PathLike):
            supplied[name], strangers = read_policy(
                located(given), belief.space, reading["encoding"]
            )
            if strangers:
                notes.append(
                    f"policy {name!r} also lists states with no value here: " + listed(strangers, 3)
                )
            if np.allclose(supplied[name], policy):
                notes.append(
                    f"{shown(name)} is policy.csv again; if this log chose it, it scores too high"
                )
    sampling["threads"] = threads
    whole = compare(belief, {"logged": "logged", **supplied}, start=start, **question, **sampling)
    scoring = Scoring.of(
        belief.evidence.log, belief, objective, weights, prior, rng_for(seed, "halves")
    )
    scored = comparison_experiment(scoring, draws, seed_for(seed, "scoring")).run(threads)
    halved = comparison_dataset(list(OWN_POLICIES), scored)
    rows = [whole.isel(policy=[0]), halved.isel(policy=[1]), whole.isel(policy=slice(1, None))]
    table = xr.concat(
        [row.sel(rival="logged", drop=True) for row in rows], "policy", data_vars="all"
    )
    table = named(
        table.rename(prob_beats="prob_beats_logged"),
        {
            "prob_beats_logged": "probability that the policy beats the logged one",
            "gain_mean": "posterior mean of the gain over the logged policy",
        },
    ).assign(
        recommended=labelled(belief.space, {"policy": policy}, {})["policy"].rename("recommended")
    )

    optimum = posterior(belief, method=method, progress=progress, **question, **sampling)
    error = None
    if approximate:
        sample = posterior(belief, **question, **sampling | {"draws": min(draws, CHECK_DRAWS)})
        error = _approximation_error(method, min(draws, CHECK_DRAWS), optimum, sample)
    starts = int(np.count_nonzero(weights.mean))
    likeliest = np.argsort(-weights.mean, kind="stable")[: min(5, starts)]
    optimised = finite_solver(belief.mean_mdp, objective).mdp.space.live
    facts = Facts(
        belief.evidence.log.reading,
        belief.evidence.coverage,
        StartStates(start_rule(belief, start), starts, belief.space.states[likeliest].tolist()),
        error,
        notes,
        scoring.split,
        scoring.fallback_share,
        int((belief.space.live & ~optimised).sum()),
    )
    return Analysis(settings, facts, table, optimum, inputs)


def _approximation_error(
    method: str, draws: int, approximate: xr.Dataset, sample: xr.Dataset
) -> ApproximationError:
    mean, sd = sample["q_mean"].values, sample["q_sd"].values
    unsure = sd > 1e-9 * np.nanmax(np.abs(mean))
    if not unsure.any():
        return ApproximationError(method, draws, 0.0, 1.0)
    errors = (approximate["q_mean"].values - mean)[unsure] / sd[unsure]
    ratios = approximate["q_sd"].values[unsure] / sd[unsure]
    return ApproximationError(
        method, draws, float(np.sqrt(np.mean(errors**2))), float(np.median(ratios))
    )


def _plain(argument: object) -> Any:
    """An argument as the settings record it. An array or a table is only said to be given."""
    try:
        return json.loads(json.dumps(argument, default=os.fspath))
    except TypeError:
        return "given"

"""The error of the posterior standard deviation against CPU time, for every variance method."""

from functools import partial
from time import process_time
from typing import Any

import numpy as np
import xarray as xr

from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.studies.methods.settings import Settings
from dmfp.studies.shared.accuracy import Reference
from dmfp.studies.shared.belief_settings import AnyBelief
from dmfp.studies.shared.beliefs import described_belief
from dmfp.studies.shared.common import along, named, seed_for
from dmfp.studies.shared.tasks import Task, assemble

# The rivals evaluate the plug-in's greedy policy, so that is the like-for-like comparison.
OBJECTIVES = ("optimal", "greedy")
FORMULAS = ("dmfp", "closure", "ube", "pombu")
SAMPLERS: dict[str, dict[str, Any]] = {
    "exact_ube": {"method": "exact_ube"},
    "floored_ube": {"method": "exact_ube", "u_min": 0.0},
    "sampling": {"method": "sampling"},
}
RIVALS = ["ube", "pombu", "exact_ube", "floored_ube"]

LONG_NAMES = {
    "belief": "belief",
    "estimator": "how the posterior was computed; floored_ube is exact_ube with u_min = 0",
    "objective": "optimal values, or those of the plug-in model's greedy policy",
    "draws": "MDPs drawn; a method that draws none has the same result for each",
    "cpu_seconds": "CPU time of one call, in seconds; it varies between runs",
    "best_rival": "the rival with the least sd_error, at the most draws",
    "error_ratio": "sd_error of the closure over that of the best rival",
    "error_ratio_se": "standard error of the closure's sd_error over that of the best rival",
}


def tasks(settings: Settings) -> list[Task]:
    return [
        Task(
            {"belief": described.name, "objective": objective},
            partial(_compare, settings, described, objective),
        )
        for described in settings.beliefs
        for objective in OBJECTIVES
    ]


def _compare(settings: Settings, described: AnyBelief, objective: str) -> xr.Dataset:
    belief, discount = (
        described_belief(described, settings.seed, described.label),
        described.discount,
    )
    greedy = Solver.of(belief.mean_mdp, Objective(discount)).policy
    policy = None if objective == "optimal" else greedy
    seed = seed_for(settings.seed, described.name, objective)
    reference = Reference(belief, discount, settings.reference_draws, seed, policy)
    results = [
        [_measured(reference, method, settings.repeats)] * len(settings.draws)
        for method in FORMULAS
    ] + [
        [_measured(reference, method, settings.repeats, draws) for draws in settings.draws]
        for method in SAMPLERS
    ]
    by_method = [along("draws", settings.draws, by_draws) for by_draws in results]
    return along("estimator", [*FORMULAS, *SAMPLERS], by_method).assign(reference.noise())


def _measured(reference: Reference, method: str, repeats: int, draws: int = 0) -> xr.Dataset:
    """Errors averaged over the repeats, which differ if the method draws, and the least time."""
    runs, times, arguments = [], [], SAMPLERS.get(method, {"method": method})
    for repeat in range(repeats):
        seed, start = seed_for(reference.seed, method, draws, repeat), process_time()
        estimate = reference.settled(**arguments, draws=draws, seed=seed, threads=1)
        times.append(process_time() - start)
        if draws or not repeat:
            runs.append(reference.errors(estimate))
    result = runs[0][["mean_error", "mean_error_se", "sd_error", "sd_error_se"]]
    for name in ("mean_error", "sd_error") if draws else ():
        errors, se = (np.array([run[key] for run in runs]) for key in (name, f"{name}_se"))
        result[name].values = errors.mean()
        result[f"{name}_se"].values = np.sqrt(np.mean(se**2) + errors.var(ddof=1) / repeats)
    return result.assign(cpu_seconds=min(times))


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    data = assemble(results, "belief", "objective")
    most = data.isel(draws=-1, drop=True)
    best = most.sd_error.sel(estimator=RIVALS).fillna(np.inf).idxmin("estimator")
    ours, rival = (most.sel(estimator=each).reset_coords(drop=True) for each in ("closure", best))
    ratio = ours.sd_error / rival.sd_error
    ratio_se = np.hypot(ours.sd_error_se, ratio * rival.sd_error_se) / rival.sd_error
    return named(
        data.assign(best_rival=best, error_ratio=ratio, error_ratio_se=ratio_se), LONG_NAMES
    )

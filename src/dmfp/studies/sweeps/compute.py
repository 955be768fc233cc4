"""Compare methods with sampling in each cell of a sweep."""

import sys
from functools import cache, partial
from time import process_time
from typing import Any

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.errors import ConvergenceError, InputError
from dmfp.models.belief import Belief
from dmfp.schema import Label
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.studies.shared.accuracy import MEASURES, Reference
from dmfp.studies.shared.beliefs import described_belief
from dmfp.studies.shared.common import along, named, seed_for
from dmfp.studies.shared.method_settings import MethodSpec
from dmfp.studies.shared.tasks import Task, assemble, crossed
from dmfp.studies.sweeps.settings import Cell, Settings

LONG_NAMES = {
    "alpha": "Dirichlet parameter of every next state",
    "branching": "successors of each pair",
    "visits": "visits to each state-action pair",
    "cpu_seconds": "CPU time of one call, in seconds; it varies between runs",
    "failure": "why the method gave no result; empty where it gave one",
}


def tasks(settings: Settings, *stream: str) -> list[Task]:
    """A cell's draws depend on the seed, its own coordinates and any `stream` labels."""
    return [
        Task(
            coords,
            partial(_compare, settings, cell, seed_for(cell.seed, *coords.values(), *stream)),
        )
        for coords, cell in settings.cells()
    ]


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    data = gathered(settings, results)
    for label in data.estimator.values:
        failures = data.failure.sel(estimator=label).values.ravel()
        if (failures != "").all():
            raise InputError(f"method {label} gave no result in any cell: {failures[0]}")
    return data


def gathered(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    """The sweep's cells among the results, on `estimator` and then what was varied."""
    dims = ["belief", *settings.vary] if settings.beliefs else list(settings.vary)
    data = assemble(results, *settings.dims).transpose("estimator", *dims)
    unnamed = {dim: dim.replace("_", " ") for dim in dims if not data[dim].attrs}
    return named(data, unnamed | LONG_NAMES)


def _compare(settings: Settings, cell: Cell, seed: int) -> xr.Dataset:
    belief = described_belief(cell.belief, cell.seed, cell.belief.label)
    policy = _policy(belief, cell)
    reference = Reference(
        belief, cell.discount, cell.draws, seed, policy, cell.horizon, cell.temperature
    )
    noise, axes = reference.noise(), settings.option_axes

    def along_options(method: MethodSpec) -> xr.Dataset:
        """A method that lacks a varied option is run once, and has that result for each value."""
        run = cache(partial(_measured, settings, reference, method))
        own = method.named_options()

        def at(*labels: Label) -> xr.Dataset:
            return run(
                **{key: label for key, label in zip(axes, labels, strict=True) if key in own}
            )

        return assemble([task() for task in crossed(at, **axes)], *axes)

    labels = [method.label for method in settings.methods]
    compared = along("estimator", labels, list(map(along_options, settings.methods)))
    return compared.assign(noise)


def _policy(belief: Belief, cell: Cell) -> Floats | str | None:
    if cell.policy == "greedy":
        objective = Objective(cell.discount, temperature=cell.temperature)
        return Solver.of(belief.mean_mdp, objective).policy
    if cell.policy == "uniform":
        return belief.space.uniform_policy
    return None if cell.policy == "optimal" else cell.policy


def _measured(
    settings: Settings, reference: Reference, method: MethodSpec, /, **varied: Any
) -> xr.Dataset:
    """The errors, averaged over the repeats of a method that draws, and the least time."""
    arguments = method.arguments(**varied)
    runs: list[xr.Dataset] = []
    times, failure = [], ""
    for repeat in range(settings.repeats):
        seed = seed_for(reference.seed, method.label, arguments.get("draws", 0), repeat)
        start = process_time()
        try:
            estimate = reference.estimate(
                **{"draws": reference.draws, **arguments}, seed=seed, threads=1
            )
        except (InputError, ConvergenceError) as error:  # past a method's limits: a result too
            estimate, failure = reference.estimate("plugin") * np.nan, str(error)
        times.append(process_time() - start)
        if "seed" in estimate.attrs or failure or not runs:
            runs.append(reference.errors(estimate))
        if failure:
            print(f"dmfp: a cell has no result for {method.label}: {failure}", file=sys.stderr)
        if failure or not ("seed" in estimate.attrs or settings.timed):
            break
    result = _averaged(runs).assign(failure=np.array(failure, object))
    return result.assign(cpu_seconds=min(times)) if settings.timed else result


def _averaged(runs: list[xr.Dataset]) -> xr.Dataset:
    """The standard errors hold both the reference's noise and the spread of the runs."""
    if len(runs) == 1:
        return runs[0]
    stacked = xr.concat(runs, "run")
    result = stacked.mean("run", skipna=False, keep_attrs=True)
    for name in MEASURES:
        values, se = stacked[name].values, stacked[f"{name}_se"].values
        result[f"{name}_se"].values = np.sqrt(np.mean(se**2) + values.var(ddof=1) / len(runs))
    return result

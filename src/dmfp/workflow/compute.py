"""The job that turns settings and NetCDF files into a NetCDF file.

A module has a `Settings` class, and is either a step or a study:

- a step has `run(settings, *inputs) -> Dataset`;
- a study has `tasks(settings) -> list[Task]`, which the shards share out, and
  `combine(settings, results) -> Dataset`, which stacks their results with `assemble`.
"""

import argparse
from types import ModuleType
from typing import Any

from dmfp.io.netcdf import (
    FINGERPRINT,
    provenance,
    read_dataset,
    read_parts,
    settings_of,
    write_dataset,
    write_parts,
)


def compute(module: ModuleType, job: argparse.Namespace) -> None:
    settings = module.Settings.model_validate_json(job.settings)
    recorded = settings.model_dump(mode="json")

    def attributes() -> dict[str, Any]:
        return provenance(recorded, recorded.get("seed")) | {FINGERPRINT: job.code}

    if job.shard:
        shard, shards = job.shard
        tasks = list(enumerate(module.tasks(settings)))[shard::shards]
        parts = {number: task() for number, task in tasks}
        write_parts(parts, attributes(), job.output[0])
        return
    if hasattr(module, "tasks"):
        dataset = module.combine(settings, read_parts(job.input))
    else:
        inputs = [read_dataset(path) for path in job.input]
        dataset = module.run(settings, *inputs)
        for source in inputs:
            recorded = settings_of(source) | recorded
    dataset.attrs |= attributes()
    write_dataset(dataset, job.output[0])

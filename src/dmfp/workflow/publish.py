"""The job that fills a dataset's folder. A module has `files(posterior, policies)`, by name.

Snakemake empties a job's outputs as it starts. So only this last job writes to the folder, and an
analysis that fails on its input leaves the earlier results as they were.
"""

import argparse
import json
from types import ModuleType

from dmfp.io.atomic import write_whole
from dmfp.io.netcdf import read_dataset, settings_of
from dmfp.workflow.job import run_job
from dmfp.workflow.sources import RECORD


def publish(module: ModuleType, job: argparse.Namespace) -> None:
    posterior, policies = map(read_dataset, job.input)
    record = json.dumps(settings_of(posterior), indent=2) + "\n"
    files = {RECORD: record.encode(), **module.files(posterior, policies)}
    files |= {path.name: path.read_bytes() for path in job.input}
    for path in job.output:
        write_whole(path, files[path.name])


if __name__ == "__main__":
    run_job(publish)

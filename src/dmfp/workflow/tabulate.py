"""The job that turns NetCDF files into tables. A module has `files(*datasets)`, by name."""

import argparse
from types import ModuleType

from dmfp.io.atomic import write_whole
from dmfp.io.netcdf import read_dataset


def tabulate(module: ModuleType, job: argparse.Namespace) -> None:
    files = module.files(*map(read_dataset, job.input))
    for path in job.output:
        write_whole(path, files[path.name])

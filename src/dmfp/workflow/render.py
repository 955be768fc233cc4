"""The job that turns a NetCDF file into a figure. A module has `draw(dataset) -> Figure`."""

import argparse
from types import ModuleType

from dmfp.io.atomic import write_whole
from dmfp.io.netcdf import read_dataset
from dmfp.plotting.style import rendered


def render(module: ModuleType, job: argparse.Namespace) -> None:
    datasets = [read_dataset(path) for path in job.input]
    formats = [path.suffix[1:] for path in job.output]
    for path, image in zip(job.output, rendered(module.draw, datasets, formats), strict=True):
        write_whole(path, image)

"""The job that unpacks a finished analysis into its folder.

It stands apart from the analysis so that one which fails, here or on a cluster, leaves the earlier
results alone: Snakemake removes the outputs of a job that has failed.
"""

import argparse
from types import ModuleType
from zipfile import ZipFile


def publish(module: ModuleType, job: argparse.Namespace) -> None:
    with ZipFile(job.input[0]) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
        if kept := module.fill(job.output[0].parent, files):
            print(module.KEPT.format(kept))

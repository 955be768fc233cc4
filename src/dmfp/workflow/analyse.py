"""The job that analyses a dataset, and packs its files into one archive for `publish`."""

import argparse
import io
from types import ModuleType
from zipfile import ZipFile, ZipInfo

from dmfp.io.atomic import write_whole
from dmfp.logs.settings import DatasetSettings
from dmfp.workflow.datasets import arguments_of


def analyse(module: ModuleType, job: argparse.Namespace) -> None:
    entry = DatasetSettings.model_validate_json(job.settings)
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in module.analyse(**arguments_of(entry)).files().items():
            archive.writestr(ZipInfo(name), content)
    write_whole(job.output[0], packed.getbuffer())

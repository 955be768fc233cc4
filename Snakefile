# Builds results/: see results/README.md for what appears there.

import sys
from pathlib import Path

from snakemake.utils import min_version

from dmfp.errors import InputError
from dmfp.workflow.config import FOLDER, checked_config
from dmfp.workflow.commands import PYTHON, job
from dmfp.workflow.sources import checked_entries

min_version("9.20")


configfile: Path(workflow.basedir) / "config" / "config.yaml"


report: "workflow/report/workflow.rst"


try:
    settings = checked_config(config)
    DATASETS = checked_entries(settings.datasets)
except InputError as error:
    sys.exit(str(error))

# Each rule's `params.job` names its module and holds its settings and a fingerprint of its code.
RUN = "{PYTHON} {params.job} --input {input:q} --output {output:q}"


include: "workflow/rules/paper.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/datasets.smk"


rule all:
    default_target: True
    input:
        figures(PAPER_FIGURES + STUDIES),
        rules.claims.output,
        dataset_summaries,


rule paper:
    input:
        figures(PAPER_FIGURES),


rule studies:
    input:
        figures(STUDIES),


rule datasets:
    input:
        dataset_summaries,

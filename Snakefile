# Builds the results folder: see results/README.md for what appears there.

import sys

from snakemake.utils import min_version

from dmfp.errors import InputError
from dmfp.paths import workflow_root
from dmfp.workflow.commands import job, python, shell_command
from dmfp.workflow.config import checked_config
from dmfp.workflow.datasets import checked_entries
from dmfp.workflow.planning import allow_as_targets, rerun_stale_jobs, results_folder

min_version("9.20")


configfile: workflow_root() / "config" / "config.yaml"


report: "workflow/report/workflow.rst"


try:
    settings = checked_config(config, workflow.configfiles)
    RESULTS = results_folder(workflow, settings.results)  # rules spell it <results>
    DATASETS = checked_entries(settings.datasets, RESULTS)
except InputError as error:
    sys.exit(str(error))

# Each rule's `params.job` names its module and holds its settings and a fingerprint of its code.
RUN = shell_command(RESULTS)
RUN_SHARD = f"{RUN} --shard {{wildcards.shard}} {{wildcards.shards}}"
others = {each.name for each in workflow.rules}  # of a workflow that uses this one as a module


include: "workflow/rules/common.smk"
include: "workflow/rules/paper.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/sweeps.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/datasets.smk"


rule all:
    default_target: True
    input:
        figures=figures(PAPER_FIGURES + STUDIES + SWEEPS),
        claims=rules.claims.output,
        datasets=DATASET_SUMMARIES,


rule paper:
    input:
        figures=figures(PAPER_FIGURES),


rule studies:
    input:
        figures=figures(STUDIES),


rule sweeps:
    input:
        figures=figures(SWEEPS),


rule datasets:
    input:
        summaries=DATASET_SUMMARIES,


ours = [each for each in workflow.rules if each.name not in others]
runners = [each for each in ours if RUN in (each.shellcmd or "")]
for each in runners:
    each.set_params(python=python)
rerun_stale_jobs(workflow, runners, RESULTS)
allow_as_targets(workflow, ours)

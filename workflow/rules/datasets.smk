# Each log under `datasets:` is read once, drawn from in shards, gathered, and published.

from dmfp.logs.settings import AnalysisSettings, DatasetSettings, ReadSettings
from dmfp.workflow.sources import RECORD, RESULTS as PUBLISHED, WORK, folder_name, located, stamp

DATASET_FILES = [RECORD, "posterior.nc", "policies.nc", "summary.txt"]
DATASET_FILES += ["values.csv", "policy.csv", "policies.csv"]
DATASET_FIGURES = ["policies", "values", "actions"]
MAX_THREADS = 8  # for a shard; beyond that, add shards


def dataset_job(entry, module, kind):
    return lambda wildcards: job(entry, module, DATASETS[wildcards.dataset].slice(kind))


def dataset_jobs(wildcards):
    return settings.jobs_of(DATASETS[wildcards.dataset].jobs)


def dataset_log(wildcards):
    """Snakemake cannot take every path as an input; the stamp covers the others."""
    path = str(located(DATASETS[wildcards.dataset].log))
    return [path] if folder_name(path) == path else []


def dataset_stamp(wildcards):
    return stamp(DATASETS[wildcards.dataset])


def dataset_shards(wildcards):
    shards = dataset_jobs(wildcards).shards
    return [f"{WORK}/{wildcards.dataset}/{shard}of{shards}.nc" for shard in range(shards)]


def dataset_summaries(wildcards):
    return [f"{PUBLISHED}/{name}/summary.txt" for name in DATASETS]


wildcard_constraints:
    dataset="[^/]+",


rule dataset_read:
    input:
        dataset_log,
    output:
        f"{WORK}/{{dataset}}/log.nc",
    resources:
        mem_mb=lambda wildcards: dataset_jobs(wildcards).mem_mb,
        runtime=lambda wildcards: dataset_jobs(wildcards).runtime,
    params:
        job=dataset_job("compute", "workflow.read_log", ReadSettings),
        files=dataset_stamp,
    shell:
        "{PYTHON} {params.job} --output {output:q}"


rule dataset_shard:
    input:
        rules.dataset_read.output,
    output:
        f"{WORK}/{{dataset}}/{{shard}}of{{shards}}.nc",
    threads: lambda wildcards: max(1, min(MAX_THREADS, workflow.cores // int(wildcards.shards)))
    resources:
        mem_mb=lambda wildcards: dataset_jobs(wildcards).mem_mb,
        runtime=lambda wildcards: dataset_jobs(wildcards).runtime,
    params:
        job=dataset_job("analyse", "logs.analysis", AnalysisSettings),
    shell:
        RUN + " --shard {wildcards.shard} {wildcards.shards}"


rule dataset_findings:
    input:
        rules.dataset_read.output,
        dataset_shards,
    output:
        f"{WORK}/{{dataset}}/posterior.nc",
        f"{WORK}/{{dataset}}/policies.nc",
    resources:
        mem_mb=lambda wildcards: dataset_jobs(wildcards).mem_mb,
        runtime=lambda wildcards: dataset_jobs(wildcards).runtime,
    params:
        job=dataset_job("analyse", "logs.analysis", AnalysisSettings),
    shell:
        RUN


rule dataset_publish:
    input:
        rules.dataset_findings.output,
    output:
        [f"{PUBLISHED}/{{dataset}}/{name}" for name in DATASET_FILES],
        [f"{PUBLISHED}/{{dataset}}/{name}.pdf" for name in DATASET_FIGURES],
        [
            report(
                f"{PUBLISHED}/{{dataset}}/{name}.png",
                caption=f"../report/dataset_{name}.rst",
                category="Logs",
                labels={"log": "{dataset}", "figure": name},
            )
            for name in DATASET_FIGURES
        ],
    resources:
        mem_mb=lambda wildcards: dataset_jobs(wildcards).mem_mb,
        runtime=lambda wildcards: dataset_jobs(wildcards).runtime,
    params:
        # The settings and the stamp let a change be seen even after the shards were deleted.
        job=dataset_job("publish", "logs.report.files", DatasetSettings),
        files=dataset_stamp,
    shell:
        RUN

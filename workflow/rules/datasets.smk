"""Each log under `datasets:` is read once, drawn from in shards, gathered, and published."""

from dmfp.settings.datasets import AnalysisSettings, ReadSettings
from dmfp.workflow.sources import RECORD, RESULTS, WORK, stamp

DATASET_FILES = [RECORD, "posterior.nc", "policies.nc", "summary.txt"]
DATASET_FILES += ["values.csv", "policy.csv", "policies.csv"]
DATASET_FIGURES = ["policies", "values", "actions"]
MOST_THREADS = 8  # for a shard; beyond that, add shards


def dataset_job(entry, module, kind):
    return lambda wildcards: job(entry, module, DATASETS[wildcards.dataset].slice(kind))


def dataset_jobs(wildcards):
    return settings.jobs_of(DATASETS[wildcards.dataset].jobs)


def dataset_shards(wildcards):
    shards = dataset_jobs(wildcards).shards
    return [f"{WORK}/{wildcards.dataset}/{shard}of{shards}.nc" for shard in range(shards)]


def dataset_summaries(wildcards):
    return [f"{RESULTS}/{name}/summary.txt" for name in DATASETS]


wildcard_constraints:
    dataset="[^/]+",


rule dataset_read:
    output:
        f"{WORK}/{{dataset}}/log.nc",
    resources:
        mem_mb=lambda wildcards: dataset_jobs(wildcards).mem_mb,
        runtime=lambda wildcards: dataset_jobs(wildcards).runtime,
    params:
        job=dataset_job("compute", "studies.datasets.read", ReadSettings),
        # In place of inputs, which may not hold braces, nor be this entry's own policy.csv.
        files=lambda wildcards: stamp(DATASETS[wildcards.dataset]),
    shell:
        RUN


rule dataset_shard:
    input:
        rules.dataset_read.output,
    output:
        f"{WORK}/{{dataset}}/{{shard}}of{{shards}}.nc",
    threads: lambda wildcards: max(1, min(MOST_THREADS, workflow.cores // int(wildcards.shards)))
    resources:
        mem_mb=lambda wildcards: dataset_jobs(wildcards).mem_mb,
        runtime=lambda wildcards: dataset_jobs(wildcards).runtime,
    params:
        job=dataset_job("analyse", "studies.analysis", AnalysisSettings),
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
        job=dataset_job("analyse", "studies.analysis", AnalysisSettings),
    shell:
        RUN


rule dataset_publish:
    input:
        rules.dataset_findings.output,
    output:
        [f"{RESULTS}/{{dataset}}/{name}" for name in DATASET_FILES],
        [f"{RESULTS}/{{dataset}}/{name}.pdf" for name in DATASET_FIGURES],
        [
            report(
                f"{RESULTS}/{{dataset}}/{name}.png",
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
        job=job("publish", "reports.files"),
    shell:
        RUN

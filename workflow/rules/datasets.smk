# Each log under `datasets:` is analysed by the code of `dmfp analyse`, and then published.

from dmfp.logs.result_folder import CHECKSUMS, FILES
from dmfp.workflow.datasets import job_name

DATASET_SUMMARIES = [f"<results>/datasets/{name}/summary.txt" for name in DATASETS]
ANALYSES = {job_name(name): entry for name, entry in DATASETS.items()}


wildcard_constraints:
    analysis="[^/]+",
    dataset="[^/]+",


rule dataset_analyse:
    output:
        archive=temp("<results>/shards/datasets/{analysis}.zip"),
    log:
        "<logs>/dataset_analyse/{analysis}.log",
    benchmark:
        "<benchmarks>/datasets/{analysis}.tsv"
    threads: 8
    resources:
        **resources(lambda wildcards: ANALYSES[wildcards.analysis].jobs),
    params:
        job=lambda wildcards: dataset_job("analyse", "logs.analysis", ANALYSES[wildcards.analysis]),
    shell:
        RUN


rule dataset_publish:
    input:
        archive=lambda wildcards: f"<results>/shards/datasets/{job_name(wildcards.dataset)}.zip",
    output:
        files=[dataset_file(name) for name in (*FILES, CHECKSUMS)],
    log:
        "<logs>/dataset_publish/{dataset}.log",
    localrule: True
    params:
        job=lambda wildcards: dataset_job(
            "publish", "logs.result_folder", DATASETS[wildcards.dataset]
        ),
    shell:
        RUN

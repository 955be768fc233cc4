# Each study runs as shards, which one more job gathers into the study's data.

STUDIES = [name for name, block in settings.studies if block is not None]


def study_job(wildcards):
    study = wildcards.study
    return job("compute", f"studies.{study}.compute", getattr(settings.studies, study))


def study_jobs(wildcards):
    return settings.jobs_of(getattr(settings.jobs, wildcards.study))


def study_shards(wildcards):
    shards = study_jobs(wildcards).shards
    return expand(
        rules.study_shard.output, study=wildcards.study, shard=range(shards), shards=shards
    )


wildcard_constraints:
    study="|".join(STUDIES) or "none",
    shard=r"\d+",
    shards=r"\d+",


rule study_shard:
    output:
        "results/shards/{study}/{shard}of{shards}.nc",
    resources:
        mem_mb=lambda wildcards: study_jobs(wildcards).mem_mb,
        runtime=lambda wildcards: study_jobs(wildcards).runtime,
    params:
        job=study_job,
    shell:
        "{PYTHON} {params.job} --shard {wildcards.shard} {wildcards.shards} --output {output:q}"


rule study_data:
    input:
        study_shards,
    output:
        "results/data/{study}.nc",
    localrule: True
    params:
        job=study_job,
    shell:
        RUN

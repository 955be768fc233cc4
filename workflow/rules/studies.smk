# Each study runs as shards, which one more job gathers into the study's data.


wildcard_constraints:
    study="|".join(STUDIES) or "none",
    shard=r"\d+",
    shards=r"\d+",


rule study_shard:
    output:
        shard="<results>/shards/{study}/{shard}of{shards}.nc",
    log:
        "<logs>/study_shard/{study}/{shard}of{shards}.log",
    benchmark:
        "<benchmarks>/{study}/{shard}of{shards}.tsv"
    resources:
        **resources(study_jobs),
    params:
        job=study_job,
    shell:
        RUN_SHARD


rule study_data:
    input:
        shards=study_shards,
    output:
        data="<results>/data/{study}.nc",
    log:
        "<logs>/study_data/{study}.log",
    localrule: True
    params:
        job=study_job,
    shell:
        RUN

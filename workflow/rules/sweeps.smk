# Each sweep runs as shards, which one more job gathers into the sweep's data.


wildcard_constraints:
    sweep="|".join(SWEEPS) or "none",


rule sweep_shard:
    output:
        shard="<results>/shards/{sweep}/{shard}of{shards}.nc",
    log:
        "<logs>/sweep_shard/{sweep}/{shard}of{shards}.log",
    benchmark:
        "<benchmarks>/{sweep}/{shard}of{shards}.tsv"
    resources:
        **resources(sweep_jobs),
    params:
        job=sweep_job,
    shell:
        RUN_SHARD


rule sweep_data:
    input:
        shards=sweep_shards,
    output:
        data="<results>/data/{sweep}.nc",
    log:
        "<logs>/sweep_data/{sweep}.log",
    localrule: True
    params:
        job=sweep_job,
    shell:
        RUN

# The paper's claims, judged on the data of the studies that the config runs.


rule claims_data:
    input:
        studies=expand("<results>/data/{name}.nc", name=judges()),
    output:
        data="<results>/data/claims.nc",
    log:
        "<logs>/claims_data.log",
    localrule: True
    params:
        job=claims_job,
    shell:
        RUN


rule claims:
    input:
        data=rules.claims_data.output.data,
    output:
        page="<results>/claims.md",
        table=report(
            "<results>/claims.csv",
            caption=caption("claims_table"),
            category="Paper",
            labels={"figure": "claims"},
        ),
    log:
        "<logs>/claims.log",
    localrule: True
    params:
        job=lambda wildcards: job("tabulate", "studies.claims_table.tables"),
    shell:
        RUN

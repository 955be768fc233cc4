# The paper's claims, judged on the data of the studies that the config runs.

from dmfp.studies.claims_table.settings import SOURCES, Settings as ClaimSettings

JUDGED = [name for name in SOURCES if name in PAPER_FIGURES + STUDIES]


rule claims_data:
    input:
        expand("results/data/{name}.nc", name=JUDGED),
    output:
        "results/data/claims.nc",
    localrule: True
    params:
        job=job("compute", "studies.claims_table.compute", ClaimSettings(studies=JUDGED)),
    shell:
        RUN


rule claims:
    input:
        rules.claims_data.output,
    output:
        "results/claims.md",
        report(
            "results/claims.csv",
            caption="../report/claims.rst",
            category="Paper",
            labels={"figure": "claims"},
        ),
    localrule: True
    params:
        job=job("tabulate", "studies.claims_table.tables"),
    shell:
        RUN

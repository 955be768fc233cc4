# The paper's claims, judged on the data of the studies that the config runs.

from dmfp.studies.claims_table.settings import ORDER, Settings as ClaimSettings

judges = {name: f"dmfp.studies.paper.claims:{name}" for name in PAPER_FIGURES} | {
    name: f"dmfp.studies.{name}.claims:claims"
    for name in STUDIES
    if (FOLDER / name / "claims.py").is_file()
}
JUDGED = {name: judges[name] for name in (*ORDER, *judges) if name in judges}


rule claims_data:
    input:
        expand("results/data/{name}.nc", name=JUDGED),
    output:
        "results/data/claims.nc",
    localrule: True
    params:
        job=job(
            "compute",
            "studies.claims_table.compute",
            ClaimSettings(judges=JUDGED),
            JUDGED.values(),
        ),
    shell:
        RUN


rule claims:
    input:
        rules.claims_data.output,
    output:
        "results/claims.md",
        report(
            "results/claims.csv",
            caption=str(FOLDER / "claims_table/caption.rst"),
            category="Paper",
            labels={"figure": "claims"},
        ),
    localrule: True
    params:
        job=job("tabulate", "studies.claims_table.tables"),
    shell:
        RUN

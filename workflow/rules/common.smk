# What the rules ask of the config.

from dmfp.logs.settings import DatasetSettings
from dmfp.references import load
from dmfp.studies.claims_table.settings import ORDER, Settings as ClaimSettings
from dmfp.studies.sweeps.settings import Settings as SweepSettings
from dmfp.workflow.config import STUDIES_FOLDER
from dmfp.workflow.datasets import inputs_of
from dmfp.workflow.own_settings import OwnStudy

PAPER_FIGURES = ["figure1", "figure2"]
STUDIES = [name for name, block in settings.studies if block is not None]
SWEEPS = [name for name, block in settings.sweeps.items() if block is not None]
OWN_CODE = {name: block.code for name, block in settings.studies if isinstance(block, OwnStudy)}


def resources(jobs=lambda wildcards: settings.jobs.default):
    """Memory and time for a job that may go to a cluster, from its block under `jobs`."""
    return {
        "mem_mb": lambda wildcards: settings.jobs_of(jobs(wildcards)).mem_mb,
        "runtime": lambda wildcards: settings.jobs_of(jobs(wildcards)).runtime,
    }


def paper_step(module, kind):
    return lambda wildcards: job(
        "compute",
        f"studies.paper.{module}",
        settings.paper.slice(kind, wildcards.get("figure", "")),
    )


def study_job(wildcards):
    block = getattr(settings.studies, wildcards.study)
    if wildcards.study in OWN_CODE:
        return job("compute", "workflow.own_study", block, [block.code], block.files)
    return job("compute", f"studies.{wildcards.study}.compute", block)


def study_jobs(wildcards):
    return settings.jobs_of(getattr(settings.jobs, wildcards.study))


def study_shards(wildcards):
    shards = study_jobs(wildcards).shards
    return [f"<results>/shards/{wildcards.study}/{shard}of{shards}.nc" for shard in range(shards)]


def sweep_job(wildcards):
    block = settings.sweeps[wildcards.sweep].model_dump(exclude={"jobs"})
    return job("compute", "studies.sweeps.compute", SweepSettings(**block))


def sweep_jobs(wildcards):
    return settings.jobs_of(settings.sweeps[wildcards.sweep].jobs)


def sweep_shards(wildcards):
    shards = sweep_jobs(wildcards).shards
    return [f"<results>/shards/{wildcards.sweep}/{shard}of{shards}.nc" for shard in range(shards)]


def folder_of(name):
    return "sweeps" if name in SWEEPS else name


def figures(names):
    return expand("<results>/figures/{name}.{kind}", name=names, kind=["pdf", "png"])


def figure_job(name):
    if name in OWN_CODE:
        return lambda wildcards: job("render", "workflow.own_figure", uses=[OWN_CODE[name]])
    drawing = (
        f"studies.paper.{name}" if name in PAPER_FIGURES else f"studies.{folder_of(name)}.figure"
    )
    return lambda wildcards: job("render", drawing)


def caption(name):
    if name in OWN_CODE:
        return "../report/own_study.rst"
    if name in PAPER_FIGURES:
        return str(STUDIES_FOLDER / "paper" / f"{name}.rst")
    return str(STUDIES_FOLDER / folder_of(name) / "caption.rst")


def judges():
    """The `claims` function of each data file that has one, in the order of the table."""
    found = {name: f"dmfp.studies.paper.claims:{name}" for name in PAPER_FIGURES}
    for name in STUDIES:
        if name in OWN_CODE:
            if hasattr(load(OWN_CODE[name]), "claims"):
                found[name] = f"{OWN_CODE[name]}:claims"
        elif (STUDIES_FOLDER / name / "claims.py").is_file():
            found[name] = f"dmfp.studies.{name}.claims:claims"
    return {name: found[name] for name in (*ORDER, *found) if name in found}


def claims_job(wildcards):
    judged = ClaimSettings(judges=judges())
    return job("compute", "studies.claims_table.compute", judged, judged.judges.values())


def dataset_job(entry, module, dataset):
    """Both jobs answer to the whole analysis, since the archive between them is not kept."""
    asked = DatasetSettings(**dataset.model_dump(exclude={"jobs"}))
    return job(entry, module, asked, ["dmfp.logs.analysis"], inputs_of(dataset))


def dataset_file(name):
    """Snakemake deletes a job's outputs before it starts, unless they are to be updated."""
    path = update(f"<results>/datasets/{{dataset}}/{name}")
    figure, _, kind = name.partition(".")
    if kind != "png":
        return path
    return report(
        path,
        caption=f"../report/dataset_{figure}.rst",
        category="Logs",
        labels={"log": "{dataset}", "figure": figure},
    )

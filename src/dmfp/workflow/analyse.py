"""The job that draws one shard of a log's analysis, or gathers the shards into its findings."""

import argparse
import json
from types import ModuleType

import numpy as np

from dmfp.io.netcdf import (
    provenance,
    read_dataset,
    read_parts,
    settings_of,
    write_dataset,
    write_parts,
)
from dmfp.logs.settings import AnalysisSettings
from dmfp.logs.stored_log import restored_log
from dmfp.workflow.job import run_job
from dmfp.workflow.progress import reporter


def analyse(module: ModuleType, job: argparse.Namespace) -> None:
    settings = AnalysisSettings.model_validate_json(job.settings).model_dump()
    stored = read_dataset(job.input[0])
    log, policies, reading = restored_log(stored)
    analysis = module.Analysis(log, policies=policies, **settings)
    made = provenance(settings_of(stored) | settings, settings["seed"])
    if job.shard:
        parts = analysis.shard(*job.shard, reporter(analysis.total_draws))
        write_parts(dict(enumerate(parts)), made, job.output[0])
        return
    findings = analysis.combine([read_parts([path]) for path in job.input[1:]])
    copies = [name for name, policy in policies.items() if np.allclose(policy, findings.policy)]
    facts = reading | findings.facts | {"copies_of_recommended": copies}
    scores = findings.policies.assign(recommended=findings.policy.rename("recommended"))
    write_dataset(findings.posterior.assign_attrs(made), job.output[0])
    write_dataset(scores.assign_attrs(made, facts=json.dumps(facts)), job.output[1])


if __name__ == "__main__":
    run_job(analyse)

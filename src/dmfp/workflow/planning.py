"""What the Snakefile asks of Snakemake's `workflow` object. No other module touches it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from snakemake.settings.enums import RerunTrigger

from dmfp.io.atomic import write_whole
from dmfp.workflow.commands import id_of
from dmfp.workflow.records import record_of


def results_folder(workflow: Any, folder: str) -> str:
    """Set <results>, <logs> and <benchmarks>, and return where <results> really is.

    A workflow that uses this one as a module can move it, by `pathvars:` or `prefix:`.
    """
    workflow.register_pathvars(
        results=folder, logs="<results>/logs", benchmarks="<results>/benchmarks"
    )
    return str(workflow.pathvars.apply(workflow.modifier.path_modifier.modify("<results>")))


def rerun_stale_jobs(workflow: Any, rules: Sequence[Any], results: str) -> None:
    """Rerun a job if its result was made with other settings, code or files.

    Snakemake compares params with its own .snakemake/ folder, which knows nothing of results that
    were copied, renamed or restored. This compares them with the records in the results folder.
    """

    def checker(rule: Any) -> Callable[[Any], list[str]]:
        def check(wildcards: Any) -> list[str]:
            if RerunTrigger.PARAMS not in workflow.rerun_triggers:
                return []
            output = str(rule.output[0].apply_wildcards(wildcards))
            record, job = record_of(output, results), rule.params.job
            if record.exists() or Path(output).exists():
                wanted = id_of(job(wildcards) if callable(job) else job).encode()
                if workflow.touch:
                    write_whole(record, wanted)
                elif not record.exists() or record.read_bytes() != wanted:
                    workflow.dag.forcefiles.add(output)
            return []

        return check

    if workflow.is_main_process:
        for rule in rules:
            rule.set_input(checker(rule))  # an input function is called once for each job


def allow_as_targets(workflow: Any, rules: Sequence[Any]) -> None:
    """Let the name of a rule with wildcards stand for all the jobs that it has in a whole run."""
    wild, execute = {rule.name for rule in rules if rule.has_wildcards()}, workflow.execute

    # The targets are not known yet while the Snakefile is read.
    def execute_until(*arguments: Any, **options: Any) -> Any:
        asked = workflow.dag_settings
        if wild.intersection(asked.targets):
            if asked.forcetargets:
                asked.forcerun, asked.forcetargets = {*asked.forcerun, *asked.targets}, False
            asked.until = {*asked.until, *asked.targets}
            asked.targets = {*asked.targets, *(rule.name for rule in rules)} - wild
        return execute(*arguments, **options)

    workflow.execute = execute_until

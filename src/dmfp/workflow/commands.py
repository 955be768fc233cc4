"""Shell commands for the rules."""

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from dmfp.schema import Section
from dmfp.studies.shared.dependencies import code_named, files_named
from dmfp.workflow.fingerprint import content_hash, digest, fingerprint

RUNNER = "dmfp.workflow.job"


def shell_command(results: str) -> str:
    """The command of every rule. -P keeps files in the user's folder from shadowing modules."""
    return (
        f"{{params.python:q}} -P -m {RUNNER} {{params.job}} --results={shlex.quote(results)}"
        " --log {log:q} --input {input:q} --output {output:q}"
    )


def python(wildcards: object, output: object) -> str:
    """The param `python`. Snakemake compares no param that takes `output`, so Python may move."""
    return sys.executable


def job(
    entry: str,
    module: str,
    settings: Section | None = None,
    uses: Iterable[str] = (),
    files: Iterable[str | Path] = (),
) -> str:
    """A job's arguments, quoted. A rule holds them as its param `job`.

    They hold all that decides the result besides the rule's inputs, so any change reruns the rule.

    Parameters
    ----------
    entry : the kind of job, a module of `dmfp.workflow` such as "compute" or "render".
    module : the module of `dmfp` that does the work.
    settings : what the module's `Settings` will hold. The beliefs' files and the methods that it
        names are tracked too.
    uses : references to code that the module loads by name, such as "mine.py:my_method".
    files : the user's files that it reads. They count by content, since dates can mislead.
    """
    uses, files = [*uses, *code_named(settings)], [*files, *files_named(settings)]
    code = fingerprint(RUNNER, f"dmfp.workflow.{entry}", f"dmfp.{module}", *uses)
    arguments = [entry, f"dmfp.{module}", "--code", code]
    if hashes := [content_hash(Path(file)) for file in files]:
        arguments += ["--files", digest(*hashes)]
    if settings is not None:
        arguments.append(f"--settings={settings.model_dump_json()}")
    return shlex.join([*arguments, "--id", digest(*arguments)])


def id_of(arguments: str) -> str:
    """The hash at the end of `job`'s arguments, which the job records when it has finished."""
    return arguments.rpartition(" ")[2]

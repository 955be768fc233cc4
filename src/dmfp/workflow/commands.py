"""Shell commands for the rules."""

import shlex
import sys
from collections.abc import Iterable

from dmfp.schema import Section
from dmfp.workflow.fingerprint import fingerprint

# -P keeps files in the user's folder from shadowing modules.
PYTHON = f"{shlex.quote(sys.executable)} -P -m"


def job(entry: str, module: str, settings: Section | None = None, uses: Iterable[str] = ()) -> str:
    """The arguments after PYTHON, quoted. A rule holds them as a param.

    They carry the settings and a fingerprint of the code, so a change of either reruns the rule.
    `uses` are references to code that the module loads by name.
    """
    entry, module = f"dmfp.workflow.{entry}", f"dmfp.{module}"
    arguments = [entry, module, "--code", fingerprint(entry, module, *uses)]
    if settings is not None:
        arguments.append(f"--settings={settings.model_dump_json()}")
    return shlex.join(arguments)

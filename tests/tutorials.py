"""Run a page of the docs as its reader would."""

import contextlib
import io
import re
import shlex
import subprocess
import sys

from dmfp import cli
from dmfp.paths import workflow_root

# So that the commands are those of this Python, whether or not its scripts are on the path.
COMMANDS = "".join(
    f'{name}() {{ {shlex.quote(sys.executable)} -m {name} "$@"; }}\n'
    for name in ("dmfp", "snakemake")
)
ANALYSIS = re.compile(r"^dmfp (analyse (?:.|(?<=\\)\n)*)\n\Z", re.MULTILINE)  # ending a block


def run_page(page, folder):
    """Run each `sh` and `python` block in turn. A `text` block must be part of the last output.

    Only the words are compared, since another processor may round the numbers differently.
    """
    text, output = (workflow_root() / "docs" / page).read_text(encoding="utf-8"), ""
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if kind == "text":
            for excerpt in block.split("…"):
                assert _words(excerpt) in _words(output), f"{excerpt}\nis not in\n{output}"
        elif kind == "sh" and (analysis := ANALYSIS.search(block)):
            subprocess.run(["sh", "-ec", block[: analysis.start()]], cwd=folder, check=True)
            output = _analysed(shlex.split(analysis[1].replace("\\\n", " ")), folder)
        elif kind in ("sh", "python"):
            command = (
                ["sh", "-ec", COMMANDS + block] if kind == "sh" else [sys.executable, "-c", block]
            )
            done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
            assert done.returncode == 0, f"{block}\n{done.stderr}"
            output = done.stdout


def _analysed(arguments, folder):
    """In this process, since loading the libraries anew would take most of the time."""
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as printed:
        cli.main([*arguments, "--cores=1"])
    return printed.getvalue()


def _words(text):
    return " ".join(re.findall(r"[^\W\d]+", text))

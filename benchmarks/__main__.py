"""Print a Markdown table for each group of cases. Every case runs in a process of its own."""

import argparse
import json
import os
import subprocess
import sys
from importlib import import_module

GROUPS = ("draws", "logs", "chains", "known", "precision", "growth", "scale", "commands")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", default=GROUPS, help=f"summary, {', '.join(GROUPS)}")
    parser.add_argument("--only", default="", help="run the cases whose name contains this")
    parser.add_argument("--case", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for group in arguments.groups:
        cases = import_module(f"benchmarks.{group}").CASES
        if arguments.case:
            try:
                print(json.dumps(cases[arguments.case]()))
            except FileNotFoundError as error:
                print(json.dumps({"Not run": str(error)}))
            return
        print(f"\n## {group}")
        columns = None
        for name in (name for name in cases if arguments.only in name):
            row = {"Case": name, **measured(group, name)}
            if list(row) != columns:
                columns = list(row)
                print("\n|", " | ".join(columns), "|\n" + "|---" * len(row) + "|")
            print("|", " | ".join(map(str, row.values())), "|", flush=True)


def measured(group, name):
    one_thread = dict.fromkeys(
        ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"
    )
    command = [sys.executable, "-m", "benchmarks", group, "--case", name]
    output = subprocess.check_output(command, env=os.environ | one_thread, text=True)
    return json.loads(output.splitlines()[-1])


main()

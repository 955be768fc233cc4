"""What every job shares: its arguments, its log, one BLAS thread, and plain errors."""

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from dmfp.errors import ConvergenceError, InputError
from dmfp.io.atomic import write_whole
from dmfp.workflow.records import record_of
from dmfp.workflow.streams import steady_streams


def main(arguments: Sequence[str] | None = None) -> None:
    job = _parser().parse_args(arguments)
    if job.log:
        log = job.log.open("w", encoding="utf-8", errors="backslashreplace", buffering=1)
        print(f"{job.module}, code {job.code}, settings {job.settings}", file=log)
        steady_streams(log)
    # Collecting garbage among the imports, then and at the exit, adds half to their cost.
    gc.disable()
    work = getattr(import_module(f"dmfp.workflow.{job.entry}"), job.entry)
    module = import_module(job.module)
    gc.freeze()
    gc.enable()
    record = record_of(job.output[0], job.results) if job.results else None
    try:
        if record:
            record.unlink(missing_ok=True)
        # The number of BLAS threads changes rounding, and so the bytes of the results.
        with threadpool_limits(1):
            work(module, job)
        if record:
            write_whole(record, job.id.encode())
    except (InputError, ConvergenceError, OSError) as error:
        sys.exit(f"dmfp: {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser()
    add = parser.add_argument
    add("entry", help="the kind of job: a module of dmfp.workflow with a function of its name")
    add("module", help="the module that does the work")
    add("--settings", default="{}", help="JSON for the module's Settings")
    add("--code", required=True, help="a hash of the code that the job uses")
    add("--files", help="a hash of the user's files that it reads")
    add("--id", default="", help="a hash of all the above")
    add("--results", type=Path, help="the folder that keeps a record of the finished job")
    add("--log", type=Path, nargs="?", help="gets a copy of all that the job prints")
    add("--shard", type=int, nargs=2, metavar=("INDEX", "COUNT"))
    add("--input", type=Path, nargs="*", default=[])
    add("--output", type=Path, nargs="+", required=True)
    return parser


if __name__ == "__main__":
    main()

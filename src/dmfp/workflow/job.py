"""What every job shares: its arguments, one BLAS thread, and errors without a traceback."""

import argparse
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType

from threadpoolctl import threadpool_limits

from dmfp.errors import ConvergenceError, InputError


def run_job(work: Callable[[ModuleType, argparse.Namespace], None]) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("module", help="the module that does the work")
    parser.add_argument("--code", help="a fingerprint, for Snakemake to compare")
    parser.add_argument("--settings", default="{}", help="JSON for the module's Settings")
    parser.add_argument("--shard", type=int, nargs=2, metavar=("INDEX", "COUNT"))
    parser.add_argument("--input", type=Path, nargs="*", default=[])
    parser.add_argument("--output", type=Path, nargs="+", required=True)
    arguments = parser.parse_args()
    module = import_module(arguments.module)
    try:
        # The number of BLAS threads changes rounding, and so the bytes of the results.
        with threadpool_limits(1):
            work(module, arguments)
    except (InputError, ConvergenceError, OSError) as error:
        sys.exit(f"dmfp: {error}")

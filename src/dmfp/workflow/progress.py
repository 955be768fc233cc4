"""Progress, from the jobs that draw to the terminal of `dmfp analyse`.

Snakemake stands between them, so the jobs append shares of the work to a file.
"""

import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

VARIABLE = "DMFP_PROGRESS"  # names the file


def reporter(total: int) -> Callable[[int], None] | None:
    """For a job: what to call with each number of draws done, if anyone is watching."""
    if VARIABLE not in os.environ:
        return None

    def report(draws: int) -> None:
        with Path(os.environ[VARIABLE]).open("a") as file:
            file.write(f"{draws / total}\n")

    return report


def watch(process: subprocess.Popen[bytes], path: Path) -> None:
    """Wait for the process. On a terminal, show a bar."""
    from tqdm import tqdm

    form = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with (
        path.open("w+") as file,
        tqdm(desc="reading", total=1.0, bar_format=form, leave=False, disable=None) as bar,
    ):
        done = 0.0
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
            done += sum(map(float, file.readlines()))
            bar.n = min(done, 1.0)
            bar.set_description_str(
                "writing" if done > 1 - 1e-9 else "drawing" if done else "reading"
            )

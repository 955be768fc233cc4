"""Render a log's figures, here or in a second process.

Matplotlib takes as long to load and draw as all the rest of a small analysis, and holds Python's
lock meanwhile. So the command starts it in a process of its own, before it loads anything else.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Charts:
    """All that the figures show."""

    measure: str  # "value" or "cost"
    gain: str  # "gain" or "saving"
    policies: "pd.DataFrame"  # rows of policies.csv
    states: "pd.DataFrame"  # of `listings.shown_states`
    changes: "pd.DataFrame"  # the first rows of changes.csv
    total_changes: int
    grid: "pd.DataFrame"  # the busiest states' probabilities of each action, or of each next state
    has_choices: bool  # which of those two


Images = dict[str, bytes]  # by file name
Painter = Callable[[Charts], Images]


def paint(charts: Charts) -> Images:
    from dmfp.logs.report.figures import images

    return images(charts)


@contextmanager
def second_process() -> Iterator[Painter]:
    """A painter for one set of charts, which loads Matplotlib while the caller goes on."""
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}  # the same modules as here
    # Its own session spares it Ctrl-C. It ends with its input, so it outlives no killed caller.
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        start_new_session=True,
    ) as process:

        def painted(charts: Charts) -> Images:
            answer, _ = process.communicate(pickle.dumps(charts))
            if not answer:
                raise ChildProcessError("the figures could not be drawn")
            return dict(pickle.loads(answer))

        try:
            yield painted
        finally:
            process.kill()


def serve() -> None:
    """The second process: charts on standard input, and their images on standard output."""
    gc.disable()
    from dmfp.logs.report.figures import images, warm_up

    warm_up()
    if request := sys.stdin.buffer.read():
        pickle.dump(images(pickle.loads(request)), sys.stdout.buffer)
        sys.stdout.flush()
    os._exit(0)  # unloading the libraries would keep the caller waiting

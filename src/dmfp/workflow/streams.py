"""Standard output and error that outlast their reader, as in `dmfp run 2>&1 | head`."""

import os
import sys
from typing import Any, TextIO


def steady_streams(log: TextIO | None = None) -> None:
    """From now on a closed pipe stops no work, and `log` gets a copy of all that is printed."""
    sys.stdout, sys.stderr = _Stream(sys.stdout, log), _Stream(sys.stderr, log)


class _Stream:
    def __init__(self, stream: TextIO, log: TextIO | None) -> None:
        self.stream, self.log = stream, log

    def write(self, text: str) -> int:
        if self.log:
            self.log.write(text)
        try:
            self.stream.write(text)
            self.stream.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.stream.fileno())
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

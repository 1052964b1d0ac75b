"""What a run has to say while it computes. It goes to stderr, from a program too."""

import functools
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from ..errors import printable


def notify(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


@functools.cache
def warn_once_without_fma() -> None:
    from ..numerics.jit import lacks_fma

    if lacks_fma():
        notify(
            "This CPU has no fused multiply-add (FMA). The results are the same, but take about "
            "50 times as long. In a virtual machine, pass the host's CPU type through."
        )


class TracebackLog:
    """The tracebacks of one run, each once. Without a `folder`, it is a temporary file."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._path = folder, ""
        self._seen: set[str] = set()

    def add(self, seed: int, traceback: str) -> None:
        if traceback in self._seen:
            return
        self._seen.add(traceback)
        with suppress(OSError):  # the cell's status still names the exception
            if not self._path:
                with tempfile.NamedTemporaryFile(
                    prefix="traceback-", suffix=".log", dir=self._folder, delete=False
                ) as file:
                    self._path = file.name
                notify(f"A cell raised an exception. Its traceback is in {self._path}")
            with Path(self._path).open("a", encoding="utf-8") as log:
                log.write(f"In a cell with seed {seed}:\n{traceback}\n")

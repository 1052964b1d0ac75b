"""Tables go to stdout; all else goes to stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..errors import printable

if TYPE_CHECKING:
    from rich.console import Console

    from ..runner.runner import Tally


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def console() -> "Console":
    from rich.console import Console

    from ..report.comparison import PAGE_WIDTH

    return Console(width=None if sys.stdout.isatty() else PAGE_WIDTH, highlight=False)


@contextmanager
def progress() -> Iterator["Tally"]:
    """A tally that is shown as a bar with the time left, if stderr is a terminal."""
    from ..runner.runner import Tally

    tally = Tally()
    if not sys.stderr.isatty():
        yield tally
        return
    from rich.console import Console
    from rich.live import Live

    from .progress_bar import ProgressBar

    with Live(ProgressBar(tally), console=Console(stderr=True), transient=True):
        yield tally

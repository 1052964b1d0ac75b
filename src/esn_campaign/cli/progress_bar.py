import collections
import time
from datetime import timedelta

from rich.progress_bar import ProgressBar as Bar
from rich.table import Table

from ..runner.runner import Tally

# The speed is measured over this last share of the time so far, since a run starts by compiling.
_WINDOW_SHARE = 0.7


class ProgressBar:
    """It counts the finished part of each running cell too, so it moves during long cells."""

    def __init__(self, tally: Tally) -> None:
        self._tally, self._started = tally, time.monotonic()
        self._history: collections.deque[tuple[float, float]] = collections.deque()

    def __rich__(self) -> Table:
        tally, elapsed = self._tally, time.monotonic() - self._started
        work = tally.computed + sum(list(tally.running.values()))
        self._history.append((elapsed, work))
        while self._history[0][0] < elapsed * (1 - _WINDOW_SHARE):
            self._history.popleft()
        then, work_then = self._history[0]
        left = "starting"
        if work > work_then:
            seconds = (tally.total - tally.reused - work) * (elapsed - then) / (work - work_then)
            left = f"{timedelta(seconds=max(0, round(seconds)))} left"
        line = Table.grid(padding=(0, 2))
        done = f"{tally.computed + tally.reused}/{tally.total} cells"
        line.add_row(Bar(tally.total or 1, work + tally.reused, width=30), done, left)
        return line

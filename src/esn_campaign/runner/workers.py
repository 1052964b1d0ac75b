"""Where cells run. Kernels release the GIL, so on one machine threads are enough."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Protocol

from ..campaign.plan import Cell
from .resources import usable_cores, usable_memory
from .result import Result, StoppedError, compute


class Workers(Protocol):
    memory: int  # for all running cells together

    def slots(self) -> int: ...
    def submit(self, cell: Cell, progress: Callable[[float], None]) -> Future[Result]: ...
    def close(self) -> None: ...


def pin_blas() -> ExitStack:
    """One BLAS thread, until closed: its sums come out differently with other numbers."""
    import scipy.linalg  # noqa: F401  # only libraries that are loaded can be limited
    from threadpoolctl import threadpool_limits

    stack = ExitStack()
    stack.enter_context(threadpool_limits(1))
    return stack


class LocalWorkers:
    def __init__(self, jobs: int | None = None) -> None:
        self.memory = usable_memory()
        self._jobs = min(jobs or usable_cores(), usable_cores())
        self._pool = ThreadPoolExecutor(self._jobs)
        self._stopped = threading.Event()
        self._pinned: ExitStack | None = None

    def slots(self) -> int:
        return self._jobs

    def submit(self, cell: Cell, progress: Callable[[float], None]) -> Future[Result]:
        def report(share: float) -> None:
            if self._stopped.is_set():
                raise StoppedError
            progress(share)

        self._pinned = self._pinned or pin_blas()
        return self._pool.submit(compute, cell, report)

    def close(self) -> None:
        self._stopped.set()
        self._pool.shutdown(wait=False, cancel_futures=True)
        if self._pinned:
            self._pinned.close()

"""Where cells run on one machine: in threads, or in processes if many or with users' code."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Protocol

from ..campaign.plan import Cell
from ..plugins.dependencies import Dependencies
from ..plugins.source import sources_among
from .blas import pin_blas
from .notices import warn_once_without_fma
from .process import Job, Processes, Progress
from .resources import INTERPRETER_BYTES, usable_cores, usable_memory
from .result import Result, StoppedError, compute, rehearse

# Kernels release the GIL, but the Python around them takes it for about 2 ms a cell. From this many
# cells on, that costs more than starting a process for each worker.
_MANY_CELLS = 2000


class Workers(Protocol):
    memory: int  # for all running cells together

    def slots(self) -> int: ...
    def close(self) -> None: ...

    def submit(
        self, cells: list[Cell], progress: Progress, finished: list[Result]
    ) -> Future[list[Result]]:
        """Start a batch. Workers that can do so add each result to `finished` as it comes."""

    def expect(self, cells: int) -> None:
        """Take note that the run has about this many cells left."""

    def rehearse(self, cell: Cell) -> None:
        """Raise `InputError` if the cell's plug-ins cannot work at all."""

    def inspect(self, job: Job, cell: Cell) -> Result:
        """Do a small job for one cell on this machine."""

    def lacked_files(self, cell: Cell, dependencies: Dependencies) -> bool:
        """Whether the cell must be submitted again, now that the workers have what it opens."""


class LocalWorkers:
    def __init__(self, jobs: int | None = None) -> None:
        self.memory, cores = usable_memory(), usable_cores()
        self._jobs = min(jobs or cores, cores)
        self._uses_processes = False
        self._pool = ThreadPoolExecutor(self._jobs, initializer=pin_blas)
        self._processes = Processes()
        self._stopped = threading.Event()
        self._pinned: ExitStack | None = None

    def slots(self) -> int:
        return self._jobs

    def expect(self, cells: int) -> None:
        needed = self._jobs * INTERPRETER_BYTES
        gains = self._jobs > 1 and cells >= _MANY_CELLS and 2 * needed < self.memory
        if gains and not self._uses_processes:
            self._uses_processes, self.memory = True, self.memory - needed

    def submit(
        self, cells: list[Cell], progress: Progress, finished: list[Result]
    ) -> Future[list[Result]]:
        def report(share: float) -> None:
            if self._stopped.is_set():
                raise StoppedError
            progress(share)

        warn_once_without_fma()
        self._pinned = self._pinned or pin_blas()  # closing this one restores the caller's limits
        if self._uses_processes or sources_among(cells[0].experiment.files):
            return self._pool.submit(self._processes.do, compute, cells, report)
        return self._pool.submit(compute, cells, report, finished)

    def rehearse(self, cell: Cell) -> None:
        self.inspect(rehearse, cell)

    def inspect(self, job: Job, cell: Cell) -> Result:
        return self._processes.inspect(job, cell)

    def lacked_files(self, cell: Cell, dependencies: Dependencies) -> bool:
        return False

    def close(self) -> None:
        self._stopped.set()
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._processes.close()
        if self._pinned:
            self._pinned.close()

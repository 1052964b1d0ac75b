"""Get the results of cells: from the store where it has them, else from the workers."""

import collections
from collections.abc import Container, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, field

from ..campaign.plan import Cell
from ..errors import InputError
from ..numerics.faults import MachineError
from ..plugins.base import plugins_in
from ..plugins.dependencies import for_record
from ..plugins.libraries import package_digest
from .batches import Batch, batches
from .notices import TracebackLog
from .result import OK, Result
from .store import Store
from .workers import Workers

_POLL_SECONDS = 0.5


@dataclass
class Tally:
    """How far a run is. A progress display may read it from another thread."""

    total: int = 0
    computed: int = 0
    reused: int = 0
    running: dict[str, float] = field(default_factory=dict)

    def note(self, key: str, share: float) -> None:
        self.running[key] = max(share, self.running.get(key, 0.0))


@dataclass
class _Started:
    """A batch that a worker has been given."""

    batch: Batch
    tally: Tally
    finished: list[Result] = field(default_factory=list)
    taken: int = 0  # how many of those the runner has seen

    def note(self, done: float) -> None:
        self.tally.note(self.batch.cells[0].key, done - len(self.finished))

    def new_results(self) -> Iterator[tuple[Cell, Result]]:
        while self.taken < len(self.finished):
            self.taken += 1
            yield self.batch.cells[self.taken - 1], self.finished[self.taken - 1]


@dataclass
class Runner:
    workers: Workers
    store: Store | None = None
    fresh: bool = False  # write to the store without reading it
    tally: Tally = field(default_factory=Tally)

    def __post_init__(self) -> None:
        self._log = TracebackLog(self.store.folder if self.store else None)
        package_digest.cache_clear()  # a notebook may have installed something since its last run
        self._rehearsed: set[object] = set()

    def results(self, cells: Iterable[Cell], traced: Container[str] = ()) -> dict[str, Result]:
        """By key. Only the cells in `traced` keep their traces, so memory stays flat.

        Raises `MachineError` for cells that the machine could not compute, after storing the rest.
        """
        results: dict[str, Result] = {}
        missing: dict[str, Cell] = {}

        def keep(cell: Cell, result: Result) -> None:
            results[cell.key] = result._replace(
                traces=result.traces if cell.key in traced else {},
                opened=for_record(result.dependencies or {}, cell.experiment.files),
            )

        for cell in cells:
            if cell.key in results or cell.key in missing:
                self.tally.reused += 1
            elif self.store and not self.fresh and (stored := self.store.get(cell.key)):
                keep(cell, stored)
                self.tally.reused += 1
            else:
                missing[cell.key] = cell
        if not missing:
            return results
        self.workers.expect(self.tally.total - self.tally.computed - self.tally.reused)
        for cell in missing.values():
            self._rehearse(cell)
        for cell, result in self._compute(missing.values()):
            if self.store and result.status == OK:
                self.store.put(cell.key, result)
            if result.traceback:
                self._log.add(cell.seed, result.traceback)
            keep(cell, result)
            self.tally.computed += 1
        return results

    def _rehearse(self, cell: Cell) -> None:
        """A plug-in that cannot be loaded is bad input, to be refused before any cell starts."""
        plugins = plugins_in([cell.experiment.reservoir, cell.experiment.readout])
        names = {(type(plugin), plugin.file, plugin.function) for plugin in plugins}
        if not names <= self._rehearsed:
            self._rehearsed |= names
            self.workers.rehearse(cell)

    def _compute(self, cells: Iterable[Cell]) -> Iterator[tuple[Cell, Result]]:
        lost: list[tuple[Cell, Exception]] = []
        yield from self._together(batches(cells, self.workers.slots(), self.workers.memory), lost)
        # A cell that exhausts its worker takes those beside it along, so each gets a turn alone.
        lost_again: list[tuple[Cell, Exception]] = []
        for cell, _ in lost:
            yield from self._together([Batch.of([cell])], lost_again)
        if lost_again:
            cell, error = lost_again[0]
            others = f" (like {len(lost_again) - 1} more)" if lost_again[1:] else ""
            raise MachineError(
                f"A cell with seed {cell.seed}{others} could not be computed, even alone: "
                f"{_cause(error)}. Nothing was recorded"
            )

    def _together(
        self, planned: list[Batch], lost: list[tuple[Cell, Exception]]
    ) -> Iterator[tuple[Cell, Result]]:
        """As many at once as there is room for. Cells that the machine fails go into `lost`."""
        waiting = collections.deque(planned)
        running: dict[Future[list[Result]], _Started] = {}
        while waiting or running:
            self._start(waiting, running)
            done = wait(running, _POLL_SECONDS, FIRST_COMPLETED).done
            ended = {future: running.pop(future) for future in done}
            for started in ended.values():
                self.tally.running.pop(started.batch.cells[0].key, None)
            self._start(waiting, running)  # so that no worker waits while results are stored
            for future, started in ended.items():
                try:
                    started.finished[:] = future.result()
                except InputError:
                    raise
                except CancelledError:
                    raise MachineError("the scheduler went away, or cancelled the work") from None
                except Exception as error:  # a cell's own exceptions come back as results
                    lost += [(cell, error) for cell in started.batch.cells[len(started.finished) :]]
            for started in (*ended.values(), *running.values()):
                for cell, result in started.new_results():
                    if result.dependencies and self.workers.lacked_files(cell, result.dependencies):
                        waiting.append(Batch.of([cell]))
                    elif result.refused:
                        raise InputError(*result.status.splitlines())
                    else:
                        yield cell, result

    def _start(
        self, waiting: collections.deque[Batch], running: dict[Future[list[Result]], _Started]
    ) -> None:
        free = self.workers.memory - sum(started.batch.memory for started in running.values())
        slots = self.workers.slots()
        while waiting and len(running) < slots and not (running and waiting[0].memory > free):
            started = _Started(waiting.popleft(), self.tally)
            free -= started.batch.memory
            future = self.workers.submit(started.batch.cells, started.note, started.finished)
            running[future] = started


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "it ran out of memory"
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return f"its worker was lost ({type(error).__name__}), perhaps for lack of memory"

"""Get the results of cells: from the store where it has them, else from the workers."""

import collections
import functools
from collections.abc import Container, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, field

from ..campaign.plan import Cell
from ..errors import InputError
from ..numerics.faults import MachineError
from ..plugins.base import plugins_in
from ..plugins.dependencies import for_record
from ..plugins.libraries import package_digest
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
        # Large cells tend to be slow, and a slow one at the end leaves the other workers idle.
        largest_first = sorted(cells, key=lambda cell: -cell.experiment.memory_bytes())
        lost: list[tuple[Cell, Exception]] = []
        yield from self._together(largest_first, lost)
        # A cell that exhausts its worker takes those beside it along, so each gets a turn alone.
        lost_again: list[tuple[Cell, Exception]] = []
        for cell, _ in lost:
            yield from self._together([cell], lost_again)
        if lost_again:
            cell, error = lost_again[0]
            others = f" (like {len(lost_again) - 1} more)" if lost_again[1:] else ""
            raise MachineError(
                f"A cell with seed {cell.seed}{others} could not be computed, even alone: "
                f"{_cause(error)}. Nothing was recorded"
            )

    def _together(
        self, cells: list[Cell], lost: list[tuple[Cell, Exception]]
    ) -> Iterator[tuple[Cell, Result]]:
        """As many at once as there is room for. Those that the machine fails go into `lost`."""
        waiting = collections.deque(cells)
        running: dict[Future[Result], tuple[Cell, int]] = {}
        while waiting or running:
            free = self.workers.memory - sum(size for _, size in running.values())
            slots = self.workers.slots()
            while waiting and len(running) < slots:
                size = waiting[0].experiment.memory_bytes()
                if running and size > free:
                    break
                cell, free = waiting.popleft(), free - size
                future = self.workers.submit(cell, functools.partial(self.tally.note, cell.key))
                running[future] = cell, size
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                cell, _ = running.pop(future)
                self.tally.running.pop(cell.key, None)
                try:
                    result = future.result()
                except InputError:
                    raise
                except CancelledError:
                    raise MachineError("the scheduler went away, or cancelled the work") from None
                except Exception as error:  # a cell's own exceptions come back as results
                    lost.append((cell, error))
                    continue
                if result.dependencies and self.workers.lacked_files(cell, result.dependencies):
                    waiting.append(cell)
                elif result.refused:
                    raise InputError(*result.status.splitlines())
                else:
                    yield cell, result


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "it ran out of memory"
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return f"its worker was lost ({type(error).__name__}), perhaps for lack of memory"

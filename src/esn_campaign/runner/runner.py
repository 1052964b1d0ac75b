"""Get the results of cells: from the store where it has them, else from the workers."""

import collections
import functools
from collections.abc import Container, Iterable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, field

from ..activations.plugin import Plugin
from ..campaign.plan import Cell
from ..errors import InputError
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

    def results(self, cells: Iterable[Cell], traced: Container[str] = ()) -> dict[str, Result]:
        """By key. Only the cells in `traced` keep their traces, so memory stays flat."""
        results: dict[str, Result] = {}
        missing: dict[str, Cell] = {}

        def keep(key: str, result: Result) -> None:
            results[key] = result if key in traced else result._replace(traces={})

        for cell in cells:
            if cell.key in results or cell.key in missing:
                self.tally.reused += 1
            elif self.store and not self.fresh and (stored := self.store.get(cell.key)):
                keep(cell.key, stored)
                self.tally.reused += 1
            else:
                missing[cell.key] = cell
        # A plug-in that does not compile is bad input, to be refused before any cell starts.
        for cell in missing.values():
            if isinstance(activation := cell.experiment.reservoir.activation, Plugin):
                activation.compile(cell.experiment.files)
        # Large cells tend to be slow, and a slow one at the end leaves the other workers idle.
        largest_first = sorted(missing.values(), key=lambda cell: -cell.experiment.memory_bytes())
        for key, result in self._compute(collections.deque(largest_first)):
            if self.store and result.status == OK:
                self.store.put(key, result)
            keep(key, result)
            self.tally.running.pop(key, None)
            self.tally.computed += 1
        return results

    def _compute(self, waiting: collections.deque[Cell]) -> Iterable[tuple[str, Result]]:
        running: dict[Future[Result], tuple[str, int]] = {}
        while waiting or running:
            free = self.workers.memory - sum(size for _, size in running.values())
            slots = self.workers.slots()
            while waiting and len(running) < slots:
                size = waiting[0].experiment.memory_bytes()
                if running and size > free:
                    break
                cell, free = waiting.popleft(), free - size
                future = self.workers.submit(cell, functools.partial(self.tally.note, cell.key))
                running[future] = cell.key, size
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                yield running.pop(future)[0], _outcome(future)


def _outcome(future: Future[Result]) -> Result:
    try:
        return future.result()
    except InputError:
        raise
    except CancelledError:
        raise ConnectionError("the scheduler went away, or cancelled the work") from None
    except Exception as error:  # such as a cell that took down one worker after another
        return Result(f"the worker was lost ({type(error).__name__})", {}, {})

"""Group cells into batches, whose cells one worker computes together.

The cells of a batch have one seed, and their reservoirs are equal or fit into the lanes of one
vector. They then share their data, their states and, where they can, their Gram matrix.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from ..campaign.plan import Cell
from ..model.shared_runs import KEPT_BYTES
from ..reservoirs.base import MOST_LANES
from ..reservoirs.recorded import recording_in

_MOST_READOUTS = 64  # of one reservoir in one batch
_AFTER_THE_STATES = {"horizon", "ridge"}  # settings of a task that need not change its inputs


class Batch(NamedTuple):
    cells: list[Cell]
    memory: int

    @classmethod
    def of(cls, cells: list[Cell]) -> "Batch":
        first = cells[0].experiment
        shared = min(len(cells) * first.shared_bytes(), 3 * KEPT_BYTES) if cells[1:] else 0
        return cls(cells, first.memory_bytes() + shared)


def batches(cells: Iterable[Cell], slots: int, memory: int) -> list[Batch]:
    """The largest come first, since a slow one at the end would leave the other workers idle.

    Batches are halved until each fits into its share of the memory, and every slot has one.
    """
    waiting = [Batch.of(each) for each in _grouped(cells)]
    fitting: list[Batch] = []
    while waiting:
        batch = waiting.pop()
        if batch.cells[1:] and batch.memory * slots > memory:
            waiting += _halves(batch)
        else:
            fitting.append(batch)
    fitting.reverse()
    while 0 < len(fitting) < slots:
        at = max(range(len(fitting)), key=lambda at: len(fitting[at].cells))
        if len(fitting[at].cells) == 1:
            break
        fitting[at : at + 1] = _halves(fitting[at])
    return sorted(fitting, key=lambda batch: -batch.memory)


def _halves(batch: Batch) -> list[Batch]:
    middle = len(batch.cells) // 2
    return [Batch.of(batch.cells[:middle]), Batch.of(batch.cells[middle:])]


def _grouped(cells: Iterable[Cell]) -> Iterator[list[Cell]]:
    """Within a group, the cells of each reservoir follow one another."""
    families: dict[str, dict[str, list[Cell]]] = {}
    for cell in cells:
        reservoir = json.dumps(cell.settings["reservoir"])
        families.setdefault(_family(cell), {}).setdefault(reservoir, []).append(cell)
    for family in families.values():
        by_reservoir = list(family.values())
        for first in range(0, len(by_reservoir), MOST_LANES):
            lanes = by_reservoir[first : first + MOST_LANES]
            for start in range(0, max(map(len, lanes)), _MOST_READOUTS):
                yield [*chain.from_iterable(own[start : start + _MOST_READOUTS] for own in lanes)]


def _family(cell: Cell) -> str:
    """Equal for cells that can share a batch. Other readouts than linear ones are slow anyway."""
    experiment, settings = cell.experiment, cell.settings
    has_slow_readout = experiment.readout and not experiment.readout.is_linear
    if has_slow_readout or experiment.histogram or recording_in(experiment.reservoir):
        return cell.key
    in_lanes = experiment.reservoir.lane_settings()
    task = {k: v for k, v in settings["task"].items() if k not in _AFTER_THE_STATES}
    reservoir = {k: v for k, v in settings["reservoir"].items() if k not in in_lanes}
    return json.dumps([task, reservoir, experiment.digests(), cell.seed, cell.validation])

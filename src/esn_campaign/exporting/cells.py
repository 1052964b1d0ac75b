"""Choose the cells to export, each with the settings that its results were computed with."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..analysis.record import Record
from ..analysis.selection import select
from ..campaign.plan import Campaign, cell_name
from ..campaign.source import path_from
from ..errors import CellError, InputError, quoted
from ..experiment import Experiment
from ..runner.blas import pin_blas
from ..runner.execute import tuned_cells
from ..runner.footprint import refuse_oversized
from ..runner.workers import LocalWorkers
from ..tasks.replicate import Replicate
from ..tasks.supervised import Supervised
from ..workflows import recorded_tuning


class Chosen(NamedTuple):
    """A cell that is to be exported."""

    name: str  # such as arm=A, seed=1
    labels: dict[str, Any]  # the same, as the first columns of a table
    experiment: Experiment
    seed: int

    @property
    def supervised(self) -> Supervised:
        """The cell's task. Raises `InputError` unless that trains a readout."""
        task = self.experiment.task
        if not isinstance(task, Supervised):
            raise InputError(
                f"The task {task.kind} has no readout of its own: it fits one for each of many "
                "targets and keeps none, so it has no predictions and no model. Its states can be "
                "exported."
            )
        return task

    @contextmanager
    def running(self) -> Iterator[Replicate]:
        """Set the cell up as a worker would, and add its name to any `CellError`."""
        try:
            with pin_blas():
                yield self.experiment.replicate(self.seed)
        except CellError as error:
            raise CellError(f"{self.name}: {error}") from error


def choose(
    campaign: Campaign, records: Sequence[Record | None], selectors: Sequence[str]
) -> list[Chosen]:
    """Return the cells that match any selector, or all cells if there is no selector.

    A tuned cell takes its settings from one of the `records`.
    """
    for selector in selectors:
        if not select(campaign, [selector]):
            first = campaign.variants[0]
            example = cell_name(first.arm, first.point, campaign.seeds[0])
            raise InputError(f"{quoted(selector)} matches no cell. The first one is {example}.")
    selection = select(campaign, selectors) if selectors else campaign.whole_selection()
    variants = {at: campaign.variants[at] for at in selection}
    refuse_oversized(campaign, list(variants.values()), LocalWorkers(None).memory)
    tunings = {k: t for record in records for k, t in recorded_tuning(campaign, record).items()}
    cells = []
    for at, variant in variants.items():
        tuned = tuned_cells(campaign, at, selection[at], tunings)
        if len(tuned) < len(selection[at]):
            raise InputError(
                f"{cell_name(variant.arm, variant.point)} is tuned, and no record says where its "
                "search ended for these settings and data. Run the campaign first."
            )
        point = {path: variant.point.get(path) for path in campaign.sweep}
        for cell in tuned:
            experiment, seed = cell.experiment, cell.seed
            name = cell_name(variant.arm, variant.point, seed)
            cells.append(
                Chosen(name, {"arm": variant.arm, "seed": seed, **point}, experiment, seed)
            )
    return cells


def only_one(cells: Sequence[Chosen], subject: str) -> Chosen:
    """Return the one selected cell, or refuse. `subject` starts the message."""
    if len(cells) > 1:
        raise InputError(
            f"{subject} is of one cell, and {len(cells)} are selected. "
            f"Select one, such as {cells[0].name!r}."
        )
    return cells[0]


def files_read_by(campaign: Campaign) -> list[Path]:
    folder = campaign.path.parent if campaign.path else Path()
    names = {name for variant in campaign.variants for name in variant.experiment.files}
    paths = [path_from(folder, name).absolute() for name in names]
    return [*paths, campaign.path.absolute()] if campaign.path else paths

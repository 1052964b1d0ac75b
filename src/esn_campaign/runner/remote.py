"""What runs on a cluster's workers."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..campaign.plan import Cell
from ..errors import InputError
from ..files import File
from ..numerics.provenance import model_digest
from ..plugins.source import sources_among
from .blas import pin_blas
from .mirror import Copy, Mirror
from .notices import warn_once_without_fma
from .process import with_files
from .result import Result, compute

_mirrors: dict[str, Mirror] = {}
_lock = threading.Lock()


class Origin(NamedTuple):
    """The run that sends the cells, and its machine."""

    run: str
    model_digest: str
    versions: str
    home: Path
    module_folders: Sequence[Path]

    def other_model(self, worker: str) -> InputError:
        return InputError(
            f"The worker {worker} has other model code or libraries than this machine, so its "
            f"numbers could differ. Install the same esn-campaign there, with {self.versions}."
        )


def compute_remotely(cells: list[Cell], origin: Origin, *sent: File | Copy) -> list[Result]:
    if origin.model_digest != model_digest():  # this worker joined after the first check
        from distributed import get_worker

        raise origin.other_model(get_worker().address)
    cells = with_files(cells, {file.name: file for file in sent if isinstance(file, File)})
    with _lock:
        warn_once_without_fma()
        pin_blas()
        has_plugins = sources_among(cells[0].experiment.files)
        if has_plugins and origin.run not in _mirrors:
            _mirrors[origin.run] = Mirror(origin.home, origin.module_folders)
    if has_plugins:
        return _mirrors[origin.run].compute(
            cells, [each for each in sent if isinstance(each, Copy)]
        )
    return compute(cells)


def release(run: str) -> None:
    """End a run's processes, and remove its files."""
    if mirror := _mirrors.pop(run, None):
        mirror.close()

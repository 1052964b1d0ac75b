"""Cells on a Dask cluster. Data and plug-ins travel with the work, so no file system is shared."""

import functools
import logging
import math
import os
import sys
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..campaign.plan import Cell
from ..errors import InputError, quoted
from ..files import File
from ..numerics.faults import MachineError
from ..numerics.provenance import library_versions, model_digest
from ..plugins.dependencies import LISTING, PACKAGE, Dependencies, absolute, listed, outdated
from ..plugins.libraries import is_library
from ..plugins.source import sources_among
from .mirror import Copy
from .notices import notify
from .process import Job, Processes, Progress, with_files
from .remote import Origin, compute_remotely, release
from .result import Result, rehearse

_CONNECT_SECONDS = 10
_WAIT_VARIABLE, _WAIT_MINUTES = "ESN_CAMPAIGN_WAIT_MINUTES", "30"
_UNLIMITED = 2**62


class ClusterWorkers:
    def __init__(self, address: str) -> None:
        self._address, self._patience = address, _minutes_to_wait()
        self._client = _connect(address)
        self._origin = Origin(
            self._client.id,
            model_digest(),
            ", ".join(f"{name} {version}" for name, version in library_versions().items()),
            Path.home(),
            [folder for folder in map(absolute, sys.path) if not is_library(str(folder))],
        )
        for worker, digest in self._client.run(model_digest, on_error="return").items():
            if digest != model_digest():
                self._client.close()
                raise self._origin.other_model(worker)
        self._executor = self._client.get_executor(pure=False)
        self._processes = Processes()
        self._sent: dict[File, Any] = {}
        self._copies: dict[Path, Any] = {}  # of the further files that plug-ins turn out to use
        self._copies_given: dict[str, int] = {}  # how many there were when each cell was sent
        self._empty_since: float | None = None
        self.memory = _UNLIMITED

    def slots(self) -> int:
        """Enough to keep every thread busy, and to show an adaptive cluster that it should grow."""
        try:
            threads = int(sum(self._client.nthreads().values()))
        except (OSError, RuntimeError, AttributeError):
            raise MachineError(f"the scheduler at {self._address} went away") from None
        if threads:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = time.monotonic()
            notify(
                f"The scheduler has no workers. Waiting up to {self._patience:g} minutes for one; "
                f"{_WAIT_VARIABLE} sets this time."
            )
        elif time.monotonic() - self._empty_since > 60 * self._patience:
            raise MachineError(f"No worker joined {self._address} in {self._patience:g} minutes")
        return 2 * threads + 32

    def expect(self, cells: int) -> None:
        """The scheduler's workers are what they are."""

    def submit(
        self, cells: list[Cell], progress: Progress, finished: list[Result]
    ) -> Future[list[Result]]:
        files = cells[0].experiment.files
        for file in files.values():
            if file not in self._sent:
                self._sent[file] = self._send(file)
        sent = [self._sent[file] for file in files.values()]
        if sources_among(files):
            sent += self._copies.values()
            self._copies_given |= {cell.key: len(self._copies) for cell in cells}
        job = functools.partial(compute_remotely, with_files(cells, {}), self._origin)
        future: Future[list[Result]] = self._executor.submit(job, *sent)
        return future

    def rehearse(self, cell: Cell) -> None:
        """On this machine, which shows what the plug-ins open and import as they load."""
        for dependency in self.inspect(rehearse, cell).dependencies or {}:
            self._copy(dependency)

    def inspect(self, job: Job, cell: Cell) -> Result:
        return self._processes.inspect(job, cell)

    def lacked_files(self, cell: Cell, dependencies: Dependencies) -> bool:
        """A result counts only if the plug-ins found on the worker what they would find here."""
        different = outdated(dependencies)
        for dependency in different:
            self._copy(dependency)
        if different and self._copies_given[cell.key] == len(self._copies):
            name = different[0].removeprefix(LISTING).removeprefix(PACKAGE)
            remedy = (
                "Install the same version of that package there."
                if different[0].startswith(PACKAGE)
                else "Name it by a path that starts from the plug-in's folder or from `~`, so "
                "that it is sent along, and leave it unchanged during the run."
            )
            raise InputError(f"A plug-in uses {name}, which differs on a worker. {remedy}")
        return bool(different)

    def close(self) -> None:
        self._processes.close()
        self._executor.shutdown(wait=False)
        if self._copies_given:
            with suppress(OSError, RuntimeError, AttributeError):
                self._client.run(release, self._origin.run, on_error="ignore", callback_timeout=5)
        self._client.close(timeout=1)

    def _copy(self, dependency: str) -> None:
        if dependency.startswith(PACKAGE):
            return
        with suppress(OSError):  # what cannot be read here must be absent there too
            paths = [Path(dependency.removeprefix(LISTING))]
            paths += listed(dependency) if dependency.startswith(LISTING) else []
            for path in paths:
                if path not in self._copies and (path.is_file() or path.is_dir()):
                    content = path.read_bytes() if path.is_file() else None
                    self._copies[path] = self._send(Copy(path, content))

    def _send(self, file: File | Copy) -> Any:
        """As a task's result, not scattered, so that it outlives the worker that holds it."""
        key = f"file-{len(self._sent) + len(self._copies)}-{self._client.id}"
        return self._client.submit(functools.partial(_same, file), key=key)


def _same(file: File | Copy) -> File | Copy:
    return file


def _minutes_to_wait() -> float:
    text, minutes = os.environ.get(_WAIT_VARIABLE) or _WAIT_MINUTES, math.nan
    with suppress(ValueError):
        minutes = float(text)
    if not minutes >= 0:
        raise InputError(f"{_WAIT_VARIABLE} is {quoted(text)}. Give a number, such as 120 or inf.")
    return minutes


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'A cluster needs Dask. Install the extra: pip install ".[cluster]".'
        ) from None
    # The client would log a traceback for each cell when the scheduler goes away.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r}: {error}. "
            "Give the address that `dask scheduler` prints, such as tcp://host:8786."
        ) from None

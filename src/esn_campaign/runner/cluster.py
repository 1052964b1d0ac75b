"""Cells on a Dask cluster. Data and plug-ins travel with the work, so no file system is shared."""

import dataclasses
import functools
import logging
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ..campaign.plan import Cell
from ..errors import InputError
from ..files import File
from ..numerics.provenance import library_versions, model_digest
from .result import Result, compute
from .workers import pin_blas

_CONNECT_SECONDS = 10
_UNLIMITED = 2**62
_pin_blas_for_good = functools.cache(pin_blas)


def _other_model(worker: str) -> InputError:
    versions = ", ".join(f"{name} {version}" for name, version in library_versions().items())
    return InputError(
        f"The worker {worker} has other model code or libraries than this machine, so its numbers "
        f"could differ. Install the same esn-campaign there, with {versions}."
    )


def _compute_remotely(cell: Cell, digest: str, *files: File) -> Result:
    if digest != model_digest():  # this worker joined after the first check
        from distributed import get_worker

        raise _other_model(get_worker().address)
    _pin_blas_for_good()
    experiment = dataclasses.replace(cell.experiment, files={file.name: file for file in files})
    return compute(dataclasses.replace(cell, experiment=experiment))


class ClusterWorkers:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                'A cluster needs Dask. Install the extra: pip install ".[cluster]".'
            ) from None
        # The client would log a traceback for each cell when the scheduler goes away.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._address = address
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address!r}: {error}. "
                "Give the address that `dask scheduler` prints, such as tcp://host:8786."
            ) from None
        for worker, digest in self._client.run(model_digest, on_error="return").items():
            if digest != model_digest():
                self._client.close()
                raise _other_model(worker)
        self._executor = self._client.get_executor(pure=False)
        self._sent: dict[File, Any] = {}
        self.memory = _UNLIMITED

    def slots(self) -> int:
        """Enough to keep every thread busy, and to show an adaptive cluster that it should grow."""
        try:
            return 2 * int(sum(self._client.nthreads().values())) + 32
        except (OSError, RuntimeError, AttributeError):
            raise self.lost() from None

    def lost(self) -> ConnectionError:
        return ConnectionError(f"the scheduler at {self._address} went away")

    def submit(self, cell: Cell, progress: Callable[[float], None]) -> Future[Result]:
        files = cell.experiment.files.values()
        for file in files:
            if file not in self._sent:
                # As a task's result, not scattered, so that it outlives the worker that holds it.
                key = f"file-{file.digest}-{len(self._sent)}-{self._client.id}"
                self._sent[file] = self._client.submit(
                    functools.partial(File, file.name, file.content), key=key
                )
        bare = dataclasses.replace(cell, experiment=dataclasses.replace(cell.experiment, files={}))
        sent = [self._sent[file] for file in files]
        future: Future[Result] = self._executor.submit(
            functools.partial(_compute_remotely, bare, model_digest()), *sent
        )
        return future

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close(timeout=1)

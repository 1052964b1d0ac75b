"""A process for cells, with a GIL of its own. Users' code may also change folder there, or crash.

It is started as a program of its own. `multiprocessing` would run the user's script again, and
cannot start from a Dask worker.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, TypeAlias, cast

from ..campaign.plan import Cell
from ..files import File, Files
from ..numerics.faults import MachineError
from ..plugins.source import sources_among
from .blas import ONE_THREAD, pin_blas
from .result import Result, StoppedError

Progress: TypeAlias = Callable[[float], None]
Job: TypeAlias = Callable[[Sequence[Cell], Progress], list[Result]]

_REPORT_SECONDS = 0.1


def with_files(cells: Sequence[Cell], files: Files) -> list[Cell]:
    """The cells of a batch all have the same files."""
    return [replace(cell, experiment=replace(cell.experiment, files=files)) for cell in cells]


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


class Process:
    """Does one job at a time."""

    def __init__(self) -> None:
        module_path = os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path)
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": module_path},
            start_new_session=True,  # Ctrl-C is for the parent, which then ends this
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same on Windows
        )
        self._jobs = cast(IO[bytes], self._child.stdin)
        self._replies = cast(IO[bytes], self._child.stdout)
        self._sent: dict[File, int] = {}

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def do(self, job: Job, cells: Sequence[Cell], progress: Progress) -> list[Result]:
        files = cells[0].experiment.files
        new = [file for file in files.values() if file not in self._sent]
        self._sent |= {file: len(self._sent) + at for at, file in enumerate(new)}
        numbers = {name: self._sent[file] for name, file in files.items()}
        try:
            _send(self._jobs, (job, with_files(cells, {}), new, numbers))
            while isinstance(reply := pickle.load(self._replies), float):
                progress(reply)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise MachineError(f"its process {_ending(self._child.wait())}") from None
        if isinstance(reply, BaseException):
            raise reply
        return cast(list[Result], reply)

    def kill(self) -> None:
        if self.alive and hasattr(os, "killpg"):  # with any processes that a plug-in started
            with suppress(OSError):
                os.killpg(self._child.pid, signal.SIGKILL)
        self._child.kill()
        self._child.wait()
        with suppress(OSError):
            self._jobs.close()


def _ending(status: int) -> str:
    if status >= 0:
        return f"ended with status {status}"
    cause = "for lack of memory" if status == -signal.SIGKILL else "in compiled code that it calls"
    return f"was stopped ({signal.strsignal(-status)}), perhaps {cause}"


class Processes:
    """As many as there are threads that ask at once. Each is started when it is first needed."""

    def __init__(self) -> None:
        self._all: list[Process] = []
        self._idle: list[Process] = []
        self._lock, self._closed = threading.Lock(), False

    def do(self, job: Job, cells: Sequence[Cell], progress: Progress) -> list[Result]:
        with self._lock:
            if self._closed:
                raise StoppedError
            self._idle = [process for process in self._idle if process.alive]
            if not self._idle:
                self._all.append(Process())
                self._idle.append(self._all[-1])
            process = self._idle.pop()
        try:
            return process.do(job, cells, progress)
        finally:
            with self._lock:
                self._idle.append(process)

    def inspect(self, job: Job, cell: Cell) -> Result:
        """Do a job for one cell. It needs a process only if the cell has users' code."""
        if sources_among(cell.experiment.files):
            return self.do(job, [cell], lambda done: None)[0]
        return job([cell], lambda done: None)[0]

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._all:
            process.kill()


def serve() -> None:
    """The child's whole life."""
    # The pipes move aside, so that a plug-in's `print` goes to stderr and its `input` gets nothing.
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    files: list[File] = []
    reported = 0.0

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(incoming))
        finally:  # the parent is gone, even if it was killed outright
            os._exit(1)

    def progress(share: float) -> None:
        nonlocal reported
        if time.monotonic() > reported + _REPORT_SECONDS:
            reported = time.monotonic()
            _send(replies, float(share))

    pin_blas()
    threading.Thread(target=listen, daemon=True).start()
    while True:
        job, cells, new, numbers = jobs.get()
        files += new
        try:
            reply = job(
                with_files(cells, {name: files[at] for name, at in numbers.items()}), progress
            )
        except Exception as error:
            reply = error
        _send(replies, reply)

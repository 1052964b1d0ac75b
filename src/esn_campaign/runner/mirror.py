"""On a cluster's worker: a copy of those of the user's files that plug-ins need."""

import dataclasses
import tempfile
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..campaign.plan import Cell
from ..plugins.dependencies import absolute
from ..plugins.source import Source, sources_among
from .process import Processes, with_files
from .result import Result, compute


class Copy(NamedTuple):
    path: Path  # on the user's machine
    content: bytes | None  # None for a folder


class Mirror:
    """Keeps each file at its whole path below a temporary root, so relative paths still hold."""

    def __init__(self, home: Path, module_folders: Sequence[Path]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="esn-campaign-")
        self._root = Path(self._scratch.name).resolve()
        self._home, self._module_folders = home, module_folders
        self._processes, self._lock = Processes(), threading.Lock()
        self._written: set[Path] = set()

    def compute(self, cells: list[Cell], copies: Iterable[Copy]) -> list[Result]:
        """Their dependencies come back under the paths that they have on the user's machine."""
        files = dict(cells[0].experiment.files)
        for source in sources_among(files):
            files[source.name] = self._moved(source)
        at_home = dataclasses.replace(sources_among(cells[0].experiment.files)[0], home=self._home)
        named = [Copy(absolute(at_home.locate(name)), file.content) for name, file in files.items()]
        with self._lock:
            for copy in (*named, *copies):
                self._write(copy)
        results = self._processes.do(compute, with_files(cells, files), lambda share: None)
        return [self._with_original_paths(result) for result in results]

    def _with_original_paths(self, result: Result) -> Result:
        root = str(self._root)
        found = {
            name.replace(root, ""): state for name, state in (result.dependencies or {}).items()
        }
        return result._replace(dependencies=found or None, status=result.status.replace(root, ""))

    def close(self) -> None:
        self._processes.close()
        self._scratch.cleanup()

    def _moved(self, source: Source) -> Source:
        return dataclasses.replace(
            source,
            folder=self._inside(source.folder),
            home=self._inside(self._home),
            module_folders=tuple(map(self._inside, self._module_folders)),
            root=self._root,
        )

    def _inside(self, path: Path) -> Path:
        return self._root / path.relative_to(path.anchor)

    def _write(self, copy: Copy) -> None:
        if copy.path in self._written:
            return
        path = self._inside(copy.path)
        (path if copy.content is None else path.parent).mkdir(parents=True, exist_ok=True)
        if copy.content is not None:
            path.write_bytes(copy.content)
        self._written.add(copy.path)

"""Finished cells, one small file each, named by the cell's key."""

import hashlib
import json
import os
import uuid
from pathlib import Path

from ..plugins.dependencies import outdated, remember_paths
from .result import Result


def ignored_folder(folder: Path) -> Path:
    """Make a folder that git ignores in any repository."""
    folder.mkdir(parents=True, exist_ok=True)
    marker = folder / ".gitignore"
    if not marker.exists() or not marker.stat().st_size:
        marker.write_text("*\n")
    return folder


def stage(scratch: Path, content: bytes, durable: bool = False) -> Path:
    """Write a file that is ready to be renamed into place, so that no reader sees half of it."""
    path = scratch / f"{uuid.uuid4().hex}.part"
    try:
        with path.open("xb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return path


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: str) -> Result | None:
        """None unless the file is whole, and all that the cell's plug-ins used is unchanged."""
        try:
            checksum, _, body = (self.folder / f"{key}.cell").read_bytes().partition(b"\n")
        except OSError:
            return None
        if checksum != _checksum(key, body):  # it spares each write an fsync
            return None
        place, *fields = json.loads(body)
        result = Result(*fields)
        if result.dependencies and (place != self._place() or outdated(result.dependencies)):
            return None
        return result

    def put(self, key: str, result: Result) -> None:
        remember_paths(result.dependencies or {}, self.folder)
        body = json.dumps([self._place(), *result]).encode()
        staged = stage(self.folder, _checksum(key, body) + b"\n" + body)
        staged.replace(self.folder / f"{key}.cell")

    def _place(self) -> list[str]:
        """In a copy of the project, or for another user, the same code would open other files."""
        return [str(self.folder.resolve()), str(Path.home()), os.environ.get("PYTHONPATH", "")]


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).hexdigest().encode()

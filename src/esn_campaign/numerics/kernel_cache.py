"""Compiled kernels on disk. A file that is damaged, missing or unwritable only costs time.

numba's own cache misses a change in a callee's file, and trusts whatever bytes it finds. Here each
kernel is one file with a checksum, in a folder named after the kernels' source and the CPU.
"""

import functools
import hashlib
import os
import pickle
import re
import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, compiler, serialize

_KEPT_DAYS = 30
_OUR_SUFFIXES = (".kernel", ".part", ".nbi", ".nbc")  # the last two are from release 0.1.0


@functools.cache
def cache_folder(identity: str) -> Path:
    root = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("esn-campaign")).absolute()
    folder = root / hashlib.sha256(identity.encode()).hexdigest()[:16]
    with suppress(OSError):
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            remove_unused(root)
        os.utime(folder)  # tells other installations that it is in use
    return folder


def remove_unused(root: Path) -> None:
    """Remove the folders of kernels that no installation has used for a month."""
    oldest = time.time() - _KEPT_DAYS * 86_400
    for folder in root.iterdir():
        with suppress(OSError):
            if not re.fullmatch("[0-9a-f]{16}", folder.name) or folder.stat().st_mtime > oldest:
                continue
            files = [path for path in folder.rglob("*") if not path.is_dir()]
            if all(path.suffix in _OUR_SUFFIXES and _last_use(path) < oldest for path in files):
                shutil.rmtree(folder)


def _last_use(path: Path) -> float:
    status = path.stat()
    return max(status.st_atime, status.st_mtime)


class KernelCache:
    """Takes the place of numba's cache for one function. `identity` says what its code is."""

    def __init__(self, folder: Path, name: str, identity: str) -> None:
        self.cache_path, self._name, self._identity = folder, name, identity

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(signature)
        try:
            checksum, _, body = path.read_bytes().partition(b"\n")
        except OSError:
            return None
        if checksum != _checksum(path, body):
            return None
        caching._cache_log("[cache] data loaded from %r", str(path))
        return compiler.CompileResult._rebuild(context, *pickle.loads(body))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold only in this process
            return
        path, body = self._path(signature), serialize.dumps(compiled._reduce())
        part = path.with_name(f"{uuid.uuid4().hex}.part")
        with suppress(OSError):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                part.write_bytes(_checksum(path, body) + b"\n" + body)
                part.replace(path)
                caching._cache_log("[cache] data saved to %r", str(path))
            finally:
                part.unlink(missing_ok=True)

    def _path(self, signature: Any) -> Path:
        key = hashlib.sha256(f"{self._identity} {signature}".encode()).hexdigest()[:24]
        return self.cache_path / f"{self._name}-{key}.kernel"


def _checksum(path: Path, body: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + body).hexdigest().encode()

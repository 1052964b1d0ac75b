"""The data and plug-in files of a cell, by content, so that they can travel to any worker."""

import hashlib
import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, TypeAlias, TypeVar, cast

from .errors import InputError

MAX_BYTES = 512 * 2**20
"""The largest data file, after decompression."""

_Parsed = TypeVar("_Parsed")


@dataclass(frozen=True)
class File:
    name: str
    content: bytes = field(repr=False)
    _parsed: dict[Hashable, Any] = field(default_factory=dict, repr=False, compare=False)
    _lock: threading.RLock = field(default_factory=threading.RLock, repr=False, compare=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def parsed(self, parse: Callable[..., _Parsed], *options: Hashable) -> _Parsed:
        """`parse(self, *options)`, computed once. All callers share it, so none may change it."""
        key = (parse, *options)
        with self._lock:
            if key not in self._parsed:
                try:
                    self._parsed[key] = parse(self, *options)
                except MemoryError:
                    raise InputError(
                        f"{self.name}: There is not enough memory to read it. Keep only the rows "
                        "and columns that you need, or use a machine with more memory."
                    ) from None
            return cast(_Parsed, self._parsed[key])

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the bytes travel, since a lock cannot, and a worker may have other libraries."""
        return _received, (self.name, self.content)


@lru_cache(maxsize=4)
def _received(name: str, content: bytes) -> File:
    """A worker is sent the file with each cell. It keeps the copy that it has parsed already."""
    return File(name, content)


Files: TypeAlias = Mapping[str, File]

Reader: TypeAlias = Callable[[str], File]
"""Reads a path relative to the campaign file. Raises `FileNotFoundError` or `InputError`."""

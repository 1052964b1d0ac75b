"""The data and plug-in files of a cell, held in memory so that any worker can be sent them."""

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
    """A file's name and content, and the results of parsing it."""

    name: str
    content: bytes = field(repr=False)
    _parsed: dict[Hashable, Any] = field(default_factory=dict, repr=False, compare=False)
    _lock: threading.RLock = field(default_factory=threading.RLock, repr=False, compare=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def parsed(self, parse: Callable[..., _Parsed], *options: Hashable) -> _Parsed:
        """Return `parse(self, *options)`, which is computed once.

        All callers share the result, so none may change it.
        """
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
        """Pickle only the name and the bytes.

        A lock cannot be pickled, and a worker may parse with other versions of the libraries.
        """
        return _received, (self.name, self.content)


@lru_cache(maxsize=4)
def _received(name: str, content: bytes) -> File:
    """Reuse the copy that this worker has parsed, since each cell brings the file again."""
    return File(name, content)


Files: TypeAlias = Mapping[str, File]

Reader: TypeAlias = Callable[[str], File]
"""Reads a path relative to the campaign file. Raises `FileNotFoundError` or `InputError`."""

"""The data and plug-in files of a cell, by content, so that they can travel to any worker."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias


@dataclass(frozen=True)
class File:
    name: str
    content: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


Files: TypeAlias = Mapping[str, File]

Reader: TypeAlias = Callable[[str], File]
"""Reads a path relative to the campaign file. Raises `FileNotFoundError` or `InputError`."""

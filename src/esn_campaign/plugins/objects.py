"""A function or class that is given from Python, in place of a file."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import InputError
from .definition import Definition, definition_of
from .source import Source


@dataclass(frozen=True, kw_only=True)
class Captured(Source):
    """A Python object as a file.

    Its content is a pickle, whose bytes vary between processes, so its digest is a fingerprint.
    """

    fingerprint: str
    definition: Definition

    @cached_property
    def digest(self) -> str:
        return self.fingerprint


def capture(target: Callable[..., Any]) -> Captured:
    """Pickle the object as it is now. The result's `name` is the value for the setting `file`."""
    from .fingerprint import Fingerprint
    from .pickling import pickle_by_value

    name = getattr(target, "__name__", type(target).__name__).strip("<>")
    try:
        fingerprint = Fingerprint(target)
        content = pickle_by_value(target, fingerprint.modules)
    except (pickle.PicklingError, TypeError, RecursionError) as error:
        raise InputError(
            f"{name} uses something that cannot be sent to a worker: {error}. "
            "Make that inside the function or class, or put the code in a file."
        ) from None
    return Captured(
        f"<{name} {fingerprint.digest[:8]}>",
        content,
        folder=Path.cwd(),
        fingerprint=fingerprint.digest,
        definition=definition_of(target, name),
    )

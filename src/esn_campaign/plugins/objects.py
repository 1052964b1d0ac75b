"""A function or class that is given from Python, in place of a file."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import InputError
from .definition import Definition, definition_of
from .fingerprint import Fingerprint
from .source import Source


@dataclass(frozen=True, kw_only=True)
class Captured(Source):
    """Its content is a pickle, whose bytes vary between sessions. Its digest does not."""

    fingerprint: str
    definition: Definition

    @cached_property
    def digest(self) -> str:
        return self.fingerprint


def capture(target: Callable[..., Any]) -> Captured:
    """The object as it is now. Its `name` is the value for `file` in the settings."""
    import cloudpickle

    name = getattr(target, "__name__", type(target).__name__).strip("<>")
    try:
        fingerprint = Fingerprint(target)
        # By value, so that workers run what is in memory, even if its file has been edited since.
        registered = cloudpickle.list_registry_pickle_by_value()
        modules = [module for module in fingerprint.modules if module.__name__ not in registered]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            content = cloudpickle.dumps(target)
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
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

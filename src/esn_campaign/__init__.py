"""Fast, fair and repeatable comparisons for reservoir computing."""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import CellError, InputError, RegressionError

if TYPE_CHECKING:
    from .api import Reservoir, Results, load, run

__all__ = ["CellError", "InputError", "RegressionError", "Reservoir", "Results", "load", "run"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line's --help does not wait for NumPy.
    if name in __all__:
        return getattr(importlib.import_module(".api", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

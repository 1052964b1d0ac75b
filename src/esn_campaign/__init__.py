"""Fast, fair and repeatable comparisons for reservoir computing.

A *campaign* names a task, the models to compare on it (the *arms*) and some seeds. A *cell* is one
arm, at one point of any sweep, with one seed. `run` computes a campaign's cells, and `load` opens
`Results` that were recorded earlier. `load_model` opens a `TrainedModel`. A `Reservoir` gives you
states for inputs of your own.

Examples
--------
>>> import esn_campaign
>>> arms = {"small": {"reservoir": {"units": 20}}, "large": {"reservoir": {"units": 80}}}
>>> results = esn_campaign.run({"task": "sine", "reservoir": "random", "arms": arms})
>>> results.cells.groupby("arm", sort=False).size().to_dict()
{'small': 5, 'large': 5}
"""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import CellError, InputError, RegressionError

if TYPE_CHECKING:
    from .api.campaigns import load, run
    from .api.reservoir import Reservoir
    from .api.results import Results
    from .saving.trained_model import TrainedModel, load_model

__all__ = [
    "CellError",
    "InputError",
    "RegressionError",
    "Reservoir",
    "Results",
    "TrainedModel",
    "load",
    "load_model",
    "run",
]

_MODULES = {
    "Reservoir": ".api.reservoir",
    "Results": ".api.results",
    "TrainedModel": ".saving.trained_model",
    "load": ".api.campaigns",
    "load_model": ".saving.trained_model",
    "run": ".api.campaigns",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line's --help does not wait for NumPy.
    if name in _MODULES:
        return getattr(importlib.import_module(_MODULES[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)

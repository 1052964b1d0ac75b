"""The researcher's own readout: any object with `fit` and `predict`."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from ..errors import InputError
from ..files import Files
from ..numerics.arrays import Array
from ..plugins.base import PluginSettings
from .base import Fit, Fitted, Readout, States, TrainingSet

if TYPE_CHECKING:
    from ..plugins.loading import Code

_SEED_NAMES = ("seed", "random_state")


class PythonReadout(PluginSettings, Readout):
    """Your own estimator, from a Python file; further settings are its parameters

    A class with fit(states, targets) and predict(states), or a function of the seed that makes one
    """

    model_config = PluginSettings.model_config

    kind: Literal["python"] = "python"
    with_inputs: bool = Field(False, description="Give it the inputs as well as the states.")

    offered: ClassVar[tuple[str, ...]] = _SEED_NAMES
    method: ClassVar[str | None] = "fit"

    @property
    def sees_inputs(self) -> bool:
        return self.with_inputs

    def fit(
        self,
        states: States,
        training: TrainingSet,
        seed: int,
        files: Files,
        progress: Callable[[float], None],
    ) -> Fit:
        arrays = {
            "states": states.take(len(training.targets))[training.usable],
            "targets": training.targets[training.usable],
            "classify": np.array(training.classify),
        }
        return Fit(self.restore(arrays, seed, files), {}, {})

    def restore(self, arrays: Mapping[str, Array], seed: int, files: Files) -> Fitted:
        seed %= 2**31  # the most that every library takes
        return Estimators(self.load(files, seed), seed, arrays)

    def memory_bytes(self, units: int, rows: int) -> int:
        """The training rows, and a few copies. What the estimator itself needs is unknown."""
        return 32 * units * rows

    def replicates_differ(self) -> bool:
        return True

    def describe(self) -> str:
        inputs = " that also sees the inputs" if self.with_inputs else ""
        return f"a custom readout{inputs} ({self.origin()})"


class Estimators(Fitted):
    """One estimator, or one for each output. Its arrays are the training rows, not a pickle."""

    def __init__(self, code: "Code", seed: int, arrays: Mapping[str, Array]) -> None:
        self._code, self._seed, self._arrays = code, seed, dict(arrays)
        targets, first = np.array(arrays["targets"], np.float64), self._make()
        self._outputs = targets.shape[1]
        is_regressor, has_one_output = _declared(first)
        self._labels = bool(arrays["classify"]) and not is_regressor
        if self._labels:
            columns = [targets.argmax(axis=1)]
        else:
            columns = list(targets.T) if has_one_output or self._outputs == 1 else [targets]
        self._estimators = [first, *(self._make() for _ in columns[1:])]
        for estimator, column in zip(self._estimators, columns, strict=True):
            with code.seeded(), code.running():
                estimator.fit(np.array(arrays["states"], np.float64), column.copy())

    def predict(self, states: Array) -> Array:
        if not len(states):
            return np.empty((0, self._outputs))
        outputs = np.hstack([self._predict(estimator, states) for estimator in self._estimators])
        if not self._labels:
            return outputs
        one_hot = outputs == np.arange(self._outputs)
        if not one_hot.any(axis=1).all():
            message = "`predict` must return the numbers of classes, as `fit` was given them"
            raise self._code.fault(message, self._estimators[0].predict)
        return np.array(one_hot, np.float64)

    def arrays(self) -> dict[str, Array]:
        return self._arrays

    def _make(self) -> Any:
        code, names = self._code, []
        with suppress(TypeError, ValueError):  # compiled classes may have no signature
            names = list(inspect.signature(code.target).parameters)
        wanted = [name for name in _SEED_NAMES if name in names and name not in code.keywords]
        estimator = code(**dict.fromkeys(wanted, self._seed))
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise InputError(
                f"{code.definition.place}: {code.definition.name} returns "
                f"{type(estimator).__name__}. Return an object with `fit` and `predict`."
            )
        return estimator

    def _predict(self, estimator: Any, states: Array) -> Array:
        width = 1 if self._labels else self._outputs // len(self._estimators)
        with self._code.running():
            outputs = np.array(estimator.predict(np.array(states, np.float64)), np.float64)
        wanted = (len(states), width)
        if outputs.shape != wanted and (width > 1 or outputs.shape != wanted[:1]):
            message = f"`predict` returned the shape {outputs.shape}, not {wanted}"
            raise self._code.fault(message, estimator.predict)
        # In a free run that diverges, the states themselves stop being finite.
        if not np.isfinite(outputs).all() and np.isfinite(states).all():
            raise self._code.fault("a prediction is not finite", estimator.predict)
        return outputs.reshape(wanted)


def _declared(estimator: Any) -> tuple[bool, bool]:
    """Whether it says, as scikit-learn's do, that it is a regressor, and that it has one output."""
    with suppress(AttributeError):
        tags = estimator.__sklearn_tags__()
        return tags.estimator_type == "regressor", not tags.target_tags.multi_output
    return getattr(estimator, "_estimator_type", None) == "regressor", False

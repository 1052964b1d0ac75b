"""Drive a user's class, and give it the reset, snapshot and restore that it does not write."""

import copy
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import CellError, InputError
from ..numerics.arrays import Array
from ..numerics.seeds import Purpose, substream
from ..plugins.loading import Code
from .base import Dynamics

# A few inputs show how wide the states are, and whether a copy goes on as the original does.
_TRIAL_INPUTS = np.array([0.31, 0.12, 0.45, 0.27, 0.08, 0.39, 0.2, 0.34])


class _Run:
    """The state of one run: an instance of the user's class."""

    def __init__(self, instance: Any, duplicate: Callable[["_Run"], "_Run"]) -> None:
        self.instance, self._duplicate = instance, duplicate
        self.steps = 0
        self.inputs: list[Array] = []  # kept only if the instance cannot be copied

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Run":
        return self._duplicate(self)


class PythonDynamics(Dynamics):
    """An instance is copied where that works. Else a new one is given the same inputs again."""

    def __init__(self, code: Code, seed: int, channels: int) -> None:
        self._code, self._seed, self._channels = code, seed, channels
        self._trial = np.repeat(_TRIAL_INPUTS[:, None], channels, axis=1)
        self.size = 0
        original = self._make()
        if not hasattr(original, "step") and not hasattr(original, "run"):
            raise InputError(
                f"{code.definition.place}: {code.definition.name} has no `step`. "
                "Add step(self, u), which returns the state after the input u."
            )
        self._at_rest = self._copy_that_works(original)
        if self._at_rest is None:
            self._trial_states = self._try(self._make())
            self._require_repeat(self._try(self._make()))
        if hasattr(original, "run"):
            at_once = self._drive(self.rest().instance, self._trial)
            if not np.allclose(at_once, self._trial_states, 1e-4, 1e-6, equal_nan=True):
                raise code.fault(
                    "`run` gives other states in two calls than in one; it must go on from "
                    "where the last call ended",
                    original.run,
                )

    def rest(self) -> _Run:
        instance = self._make() if self._at_rest is None else self._copy(self._at_rest)
        return _Run(instance, self._duplicate)

    def advance(self, state: _Run, inputs: Array) -> Array:
        return self.advance_each([state], inputs[:, None])[:, 0]

    def side_by_side(self, runs: int) -> Dynamics:
        return _SideBySide(self, runs)

    def advance_each(self, runs: list[_Run], inputs: Array) -> Array:
        """(steps, runs, size) for inputs of shape (steps, runs, channels)."""
        states = np.empty((len(runs), len(inputs), self.size))
        # A copy, since the user may keep or change what they are given.
        given = np.array(inputs.swapaxes(0, 1), np.float64, order="C")
        with self._code.running():
            for run, own_inputs, own_states in zip(runs, given, states, strict=True):
                self._fill(own_states, run.instance, own_inputs)
        if not np.isfinite(states).all():
            at, step, _ = np.argwhere(~np.isfinite(states))[0]
            message = f"the state is not finite at step {runs[at].steps + step}"
            raise self._fault(runs[at].instance, message)
        for at, run in enumerate(runs):
            run.steps += len(inputs)
            if self._at_rest is None:
                run.inputs.append(inputs[:, at].copy())
        return states.swapaxes(0, 1)

    def require_same_as(self, other: "PythonDynamics") -> None:
        self._require_repeat(other._trial_states)

    def _require_repeat(self, states: Array) -> None:
        if not _same(states, self._trial_states):
            definition = self._code.definition
            raise InputError(
                f"{definition.place}: {definition.name} gives other states each time, with the "
                "same seed and inputs. Draw all random numbers from `rng`, and keep all that "
                "changes in `self`."
            )

    def _make(self) -> Any:
        rng = np.random.default_rng(substream(self._seed, Purpose.RECURRENT))
        return self._code(self._channels, rng)

    def _copy(self, instance: Any) -> Any:
        with self._code.running():
            return copy.deepcopy(instance)

    def _duplicate(self, state: _Run) -> _Run:
        if self._at_rest is not None:
            duplicate = _Run(self._copy(state.instance), self._duplicate)
            duplicate.steps = state.steps
            return duplicate
        duplicate = self.rest()
        for inputs in state.inputs:
            self.advance(duplicate, inputs)
        return duplicate

    def _copy_that_works(self, original: Any) -> Any:
        """None if a copy shares a closure with the original, say, or loses a view of an array."""
        head, tail = np.split(self._trial, 2)
        try:
            at_rest, early = self._copy(original), self._copy(original)
            first = self._drive(early, head)
            late = self._copy(early)
            copies = [np.vstack([first, self._drive(each, tail)]) for each in (early, late)]
            self._trial_states = self._try(original)
        except CellError:  # if the class itself fails, a new instance will fail again
            return None
        return at_rest if all(_same(states, self._trial_states) for states in copies) else None

    def _try(self, instance: Any) -> Array:
        return np.vstack([self._drive(instance, half) for half in np.split(self._trial, 2)])

    def _drive(self, instance: Any, inputs: Array) -> Array:
        """For the trial inputs, when the size may not be known yet."""
        with self._code.running():
            if hasattr(instance, "run"):
                return self._checked(instance, instance.run(inputs.copy()), (len(inputs),))
            return np.array([self._checked(instance, instance.step(u), ()) for u in inputs.copy()])

    def _fill(self, states: Array, instance: Any, inputs: Array) -> None:
        if hasattr(instance, "run") and len(inputs):
            states[:] = self._checked(instance, instance.run(inputs), (len(inputs),))
            return
        shape = (self.size,)
        for at in range(len(inputs)):
            state = instance.step(inputs[at])
            is_usual = getattr(state, "shape", None) == shape
            states[at] = state if is_usual else self._checked(instance, state, ())

    def _checked(self, instance: Any, returned: Any, rows: tuple[int, ...]) -> Array:
        """A copy in float64, of shape (*rows, size). The first state that is seen sets the size."""
        values = np.asarray(returned)
        if values.dtype.kind not in "biuf":
            what = "complex numbers" if values.dtype.kind == "c" else type(returned).__name__
            raise self._fault(instance, f"it returned {what}, where a state is real numbers")
        is_row = sum(length > 1 for length in values.shape[len(rows) :]) <= 1
        width = math.prod(values.shape[len(rows) :])
        fits = values.shape[: len(rows)] == rows and is_row and width
        if not fits or (self.size and width != self.size):
            wanted = f"({', '.join(map(str, (*rows, self.size or 'units')))})"
            raise self._fault(instance, f"it returned the shape {values.shape}, not {wanted}")
        self.size = width
        return values.astype(np.float64).reshape(*rows, width)

    def _fault(self, instance: Any, message: str) -> CellError:
        return self._code.fault(message, getattr(instance, "run", None) or instance.step)


class _SideBySide(Dynamics):
    """Enters the plug-in once for all runs, which matters when they go one step at a time."""

    def __init__(self, dynamics: PythonDynamics, runs: int) -> None:
        self._dynamics, self._runs, self.size = dynamics, runs, dynamics.size

    def rest(self) -> list[_Run]:
        return [self._dynamics.rest() for _ in range(self._runs)]

    def advance(self, state: list[_Run], inputs: Array) -> Array:
        return self._dynamics.advance_each(state, inputs)


def _same(first: Array, second: Array) -> bool:
    """Up to rounding, since BLAS may sum a copy of an array in another order."""
    return first.shape == second.shape and np.allclose(first, second, 1e-6, 1e-12, equal_nan=True)

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ..files import File, Files, Reader
from ..numerics.arrays import Array, round_up
from ..numerics.elementary import Values
from ..settings import Component


class Compiled(NamedTuple):
    """An activation as kernels call it: `f(count, s, value, slope, parameters)`."""

    function: Any
    parameters: Array
    dtype: DTypeLike = np.float32
    explain: Callable[[float], None] | None = None  # raises why it has no value at this sum
    without_slope: Array | None = None  # parameters that spare it the slope, if that saves time

    def __call__(self, s: Array) -> tuple[Array, Array]:
        """Values and slopes, exactly as a reservoir computes them."""
        from ..numerics.tiles import GROUP
        from .compiler import call

        padded, value, slope = np.zeros((3, round_up(s.size, GROUP)), self.dtype)
        padded[: s.size] = s.ravel()
        call(self.function.address, padded, value, slope, self.parameters.view(np.uint8))
        return value[: s.size].reshape(s.shape), slope[: s.size].reshape(s.shape)


class Activation(Component):
    """A unit's nonlinearity."""

    @staticmethod
    def curve(s: Values, a: Values, b: Values) -> tuple[Values, Values]:
        """The value and the slope at s, for the two `coefficients`. Runs on arrays and tiles."""
        raise NotImplementedError

    def coefficients(self) -> tuple[float, float]:
        return 0.0, 0.0

    def band(self) -> float | None:
        """The half-width of the region that the activation treats specially, if it has one."""
        return None

    def own_facts(self) -> dict[str, str]:
        """Facts that only this kind has, for the `activation` command."""
        return {}

    def sources(self, read: Reader) -> list[File]:
        """The user's files that this activation is made of. Nothing in them is run."""
        return []

    def compile(self, files: Files, dtype: DTypeLike = np.float32) -> Compiled:
        from .compiler import compile_curve

        function = compile_curve(self.curve, np.dtype(dtype))
        return Compiled(function, np.array(self.coefficients(), dtype), dtype)

    def describe(self) -> str:
        return f"{self.kind.replace('_', ' ')} activation"

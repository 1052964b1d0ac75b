from typing import Any, NamedTuple

import numpy as np

from ..files import File, Files, Reader
from ..numerics.arrays import Array, Float32
from ..numerics.elementary import Values
from ..settings import Component


class Compiled(NamedTuple):
    """An activation as kernels call it: `f(count, s, value, slope, parameters)`."""

    function: Any
    parameters: Array

    def __call__(self, s: Array) -> tuple[Float32, Float32]:
        from .compiler import apply

        return apply(self, s)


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

    def compile(self, files: Files) -> Compiled:
        from .compiler import compile_curve

        return Compiled(compile_curve(self.curve), np.array(self.coefficients(), np.float32))

    def describe(self) -> str:
        return f"{self.kind.replace('_', ' ')} activation"

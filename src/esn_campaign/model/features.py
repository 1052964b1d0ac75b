"""What a readout sees besides the newest state."""

from typing import Any

import numpy as np

from ..numerics.arrays import Array
from ..readouts.base import Readout
from ..reservoirs.base import Dynamics
from ..reservoirs.recent import Recent


def features_for(readout: Readout, dynamics: Dynamics, channels: int) -> Dynamics:
    if readout.ages > 1:
        dynamics = WithAges(dynamics, readout.ages)
    return WithInputs(dynamics, channels) if readout.sees_inputs else dynamics


class WithAges(Dynamics):
    """x[t], x[t−1], … side by side."""

    def __init__(self, inner: Dynamics, ages: int) -> None:
        self._inner, self._ages, self.size = inner, ages, inner.size * ages

    def rest(self) -> tuple[Any, Recent]:
        return self._inner.rest(), Recent(self._ages - 1)

    def advance(self, state: tuple[Any, Recent], inputs: Array) -> Array:
        inner_state, recent = state
        return recent.delayed(self._inner.advance(inner_state, inputs))

    def side_by_side(self, runs: int) -> Dynamics:
        return WithAges(self._inner.side_by_side(runs), self._ages)

    def diagnostics(self, state: tuple[Any, Recent]) -> tuple[dict[str, Any], dict[str, Any]]:
        return self._inner.diagnostics(state[0])


class WithInputs(Dynamics):
    """x[t], and then u[t]."""

    def __init__(self, inner: Dynamics, channels: int) -> None:
        self.inner, self._channels, self.size = inner, channels, inner.size + channels
        self.input_columns = range(inner.size, self.size)

    def rest(self) -> Any:
        return self.inner.rest()

    def advance(self, state: Any, inputs: Array) -> Array:
        return np.concatenate([self.inner.advance(state, inputs), inputs], axis=-1)

    def side_by_side(self, runs: int) -> Dynamics:
        return WithInputs(self.inner.side_by_side(runs), self._channels)

    def diagnostics(self, state: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return self.inner.diagnostics(state)

from typing import Literal

import numpy as np
from pydantic import Field, SerializeAsAny

from ..activations.base import Activation
from ..activations.catalogue import Linear
from ..errors import CellError
from ..numerics.arrays import Array, Float32
from .base import Feed
from .classic import Classic


class DelayLine(Classic):
    """No recurrence: the units hold the last inputs, newest first

    With I channels, s[v] = input_scaling·u_{t − v div I}[v mod I].
    """

    kind: Literal["delay_line"] = "delay_line"
    activation: SerializeAsAny[Activation] = Field(
        default_factory=Linear, description="The units' nonlinearity f; `linear` unless given."
    )
    input_scaling: float = Field(1.0, ge=0, le=1e6, description="The factor on the inputs.")

    def describe(self) -> str:
        return f"a delay line of the last {self.units} input values, {self._describe_units()}"

    def replicates_differ(self) -> bool:
        return bool(self.bias_scaling or self.noise_before or self.noise_after)

    def connections(self, seed: int) -> tuple[Array, Array, None]:
        return np.zeros((self.units, 0), int), np.zeros((self.units, 0)), None

    def _feed(self, seed: int, channels: int) -> Feed:
        if channels > self.units:
            raise CellError(f"{channels} input channels need as many units; raise units")
        reach = (self.units - 1) // channels

        def feed(inputs: Float32, first: int, drive: Float32) -> None:
            known = inputs[max(0, first - reach) : first + len(drive)] * self.input_scaling
            backwards = np.pad(known, ((max(0, reach - first), 0), (0, 0)))[::-1].ravel()
            windows = np.lib.stride_tricks.sliding_window_view(backwards, self.units)
            drive[:, : self.units] = windows[::channels][: len(drive)][::-1]
            drive[:, self.units :] = 0

        return feed

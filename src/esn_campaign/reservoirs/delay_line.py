from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from pydantic import Field, SerializeAsAny

from ..activations.base import Activation
from ..activations.catalogue import Linear
from ..errors import Problem
from ..files import Files
from ..numerics.seeds import Purpose
from ..settings import Whole
from .base import Dynamics, Weights
from .classic import MAX_UNITS
from .units import InputScaling, Precision, UnitReservoir

if TYPE_CHECKING:
    from .unit_dynamics import Wiring


class DelayLine(UnitReservoir):
    """No recurrence: the units hold the last inputs, newest first

    With I channels, s[v] = input_scaling·u_{t − v div I}[v mod I].
    """

    kind: Literal["delay_line"] = "delay_line"
    units: Whole = Field(256, ge=1, le=MAX_UNITS, description="The number of units.")
    activation: SerializeAsAny[Activation] = Field(
        default_factory=Linear, description="The units' nonlinearity f; `linear` unless given."
    )
    input_scaling: InputScaling = Field(
        1.0, description="The factor on the inputs, or a list with one for each channel."
    )
    precision: Precision = "single"

    def describe(self) -> str:
        return f"a delay line of the last {self.units} input values, {self._describe_units()}"

    def width(self, channels: int, files: Files) -> int:
        return self.units

    def unfit_for(self, channels: int, files: Files) -> Iterator[Problem]:
        yield from super().unfit_for(channels, files)
        if channels > self.units:
            yield Problem(("units",), f"{channels} input channels need as many units. Raise this.")

    def replicates_differ(self) -> bool:
        noises = (self.noise_before, self.noise_after, self.training_noise)
        return bool(self.bias_scaling or any(noises))

    def draw(self, seed: int, channels: int, files: Files) -> Weights:
        return {
            "scales": self._input_scales(channels),
            "offset": self._uniform(seed, Purpose.BIAS, self.units, self.bias_scaling),
        }

    def wiring(self, weights: Weights, lanes: int, tracks: int) -> "Wiring":
        from scipy.sparse import csr_array

        from .kernels import sparse
        from .unit_dynamics import Wiring

        unconnected = sparse.arrange(
            csr_array((self.units, self.units)), self.dtype, lanes * tracks
        )
        return Wiring(sparse.recurrence(lanes, tracks), unconnected)

    def rebuild(self, weights: Weights, seed: int, channels: int, files: Files) -> Dynamics:
        from .unit_dynamics import DelayedInputs

        return DelayedInputs(self, weights, self.activation.compile(files, self.dtype), [seed])

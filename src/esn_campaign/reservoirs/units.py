"""The settings that all reservoirs made of units share."""

import functools
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, TypeAlias

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator, SerializeAsAny, TypeAdapter

from ..activations import ACTIVATIONS
from ..activations.base import Activation
from ..activations.catalogue import Tanh
from ..errors import Problem, SettingsError
from ..files import File, Files, Reader
from ..numerics.arrays import Array
from ..numerics.seeds import Purpose, substream
from ..settings import FOLDED, Family, Whole
from .base import Dynamics, Reservoir, Weights

if TYPE_CHECKING:
    from .unit_dynamics import Wiring

DEFAULT_INPUT_BIAS = 0.3  # docs/model.md has the measurements behind it

_Scale: TypeAlias = Annotated[float, Field(ge=0, le=1e6, allow_inf_nan=False)]
_adapter = functools.cache(TypeAdapter)


def _one_or_several(value: Any) -> Any:
    several = isinstance(value, list | tuple)
    return _adapter(tuple[_Scale, ...] if several else _Scale).validate_python(value)


InputScaling: TypeAlias = Annotated[
    float | tuple[float, ...],
    PlainValidator(_one_or_several, json_schema_input_type=_Scale | list[_Scale]),
    PlainSerializer(lambda value: value),
]
Precision: TypeAlias = Annotated[
    Literal["single", "double"], FOLDED, Field(description="`single` (float32) or `double`.")
]


class UnitReservoir(Reservoir):
    """x_t = (1 − leak)·x_{t−1} + leak·(f(s_t) + offset), where each kind defines the sums s_t."""

    activation: SerializeAsAny[Activation] = Field(
        default_factory=Tanh, description="The units' nonlinearity f."
    )
    input_scaling: InputScaling = Field(
        0.1, description="The scale of the input weights, or a list with one for each channel."
    )
    leak_rate: float = Field(1.0, gt=0, le=1, description="The share of a state that is renewed.")
    bias_scaling: float = Field(
        0.0, ge=0, le=1e6, description="A seeded offset, uniform within ± this, is added after f."
    )
    state_bits: Whole | None = Field(
        None, ge=2, le=24, title="bits", description="Round states to 2ⁿ − 1 even levels."
    )
    state_range: float = Field(
        1.0, ge=1e-6, le=1e6, description="With `state_bits`: the levels span ± this."
    )
    noise_before: float = Field(0.0, ge=0, le=1e6, description="Std of Gaussian noise before f.")
    noise_after: float = Field(0.0, ge=0, le=1e6, description="Std of Gaussian noise after f.")

    nested: ClassVar[Mapping[str, Family[Any]]] = {"activation": ACTIVATIONS}
    has_lanes: ClassVar[bool] = False  # whether it has a kernel for several runs at once

    @property
    def dtype(self) -> type[np.floating[Any]]:
        return np.float64 if getattr(self, "precision", None) == "double" else np.float32

    def draw(self, seed: int, channels: int, files: Files) -> Weights:
        """All weights. `offset` has an entry for each unit."""
        raise NotImplementedError

    def wiring(self, weights: Weights, lanes: int, tracks: int) -> "Wiring":
        """The kernel for this many lanes, with the recurrent weights as it reads them.

        There are two tracks if a perturbation is carried along with the state.
        """
        raise NotImplementedError

    def perturbation(self, seed: int, units: int) -> Array:
        """The direction whose growth gives the Lyapunov exponent."""
        from ..numerics.twister import uniform64, unit_length

        return unit_length(uniform64(substream(seed, Purpose.PROBE), units))

    def build(self, seed: int, channels: int, files: Files) -> Dynamics:
        if problems := list(self.unfit_for(channels, files)):
            raise SettingsError(*problems)
        return self.rebuild(self.draw(seed, channels, files), seed, channels, files)

    def rebuild(self, weights: Weights, seed: int, channels: int, files: Files) -> Dynamics:
        from .unit_dynamics import UnitDynamics

        return UnitDynamics(self, weights, self.activation.compile(files, self.dtype), [seed])

    def sources(self, read: Reader) -> list[File]:
        try:
            return self.activation.sources(read)
        except SettingsError as error:
            raise SettingsError(*(each.under("activation") for each in error.problems)) from None

    def unfit_for(self, channels: int, files: Files) -> Iterator[Problem]:
        if isinstance(self.input_scaling, tuple) and len(self.input_scaling) != channels:
            yield Problem(
                ("input_scaling",),
                f"A list has one value for each input channel, and there are {channels}, not "
                f"{len(self.input_scaling)}. To try several values, put them under `sweep`.",
            )

    def _input_scales(self, channels: int) -> Array:
        return np.broadcast_to(np.array(self.input_scaling, self.dtype), channels)

    def _uniform(self, seed: int, purpose: Purpose, count: int, scale: float) -> Array:
        """Draws within ± `scale`."""
        from ..numerics.twister import uniform64

        return uniform64(substream(seed, purpose), count) * scale

    def _describe_inputs(self) -> str:
        scales = " and ".join(f"{scale:g}" for scale in np.atleast_1d(self.input_scaling))
        return f"input scaling {scales}"

    def _describe_bias(self) -> str:
        return ""

    def _describe_units(self) -> str:
        phrases = [self._describe_inputs(), self._describe_bias(), f"leak rate {self.leak_rate:g}"]
        optional = {
            f"bias scaling {self.bias_scaling:g}": self.bias_scaling,
            f"states rounded to {self.state_bits} bits over ±{self.state_range:g}": self.state_bits,
            f"Gaussian noise of std {self.noise_before:g} before the activation": self.noise_before,
            f"Gaussian noise of std {self.noise_after:g} after the activation": self.noise_after,
            "double precision": self.dtype is np.float64,
        }
        phrases += [phrase for phrase, used in optional.items() if used]
        units = f"{', '.join(filter(None, phrases))} and {self.activation.describe()}"
        return units + self.describe_training_noise()


class Recurrent(UnitReservoir):
    """s_t = W·x + Win·u_t + bias, where each kind defines W and the past states x that it hears."""

    input_bias: float = Field(
        DEFAULT_INPUT_BIAS,
        ge=0,
        le=1e6,
        description="A seeded bias, uniform within ± this, is added inside f.",
    )
    input_connectivity: float = Field(
        1.0, gt=0, le=1, description="The share of the units that hear each input (at least one)."
    )

    def recurrent_weights(self, seed: int, files: Files) -> tuple[Any, float]:
        """W, whose first axis runs over the units, and its spectral radius."""
        raise NotImplementedError

    def draw_input_weights(self, seed: int, units: int, channels: int) -> Array:
        """Win[unit, channel], before `input_connectivity` thins it out."""
        draws = self._uniform(seed, Purpose.INPUT, channels * units, 1).reshape(channels, units)
        scaled: Array = draws.T * self._input_scales(channels)
        return scaled

    def draw(self, seed: int, channels: int, files: Files) -> Weights:
        recurrent, radius = self.recurrent_weights(seed, files)
        units = recurrent.shape[0]
        inputs = self.draw_input_weights(seed, units, channels)
        if self.input_connectivity < 1:
            generator = np.random.default_rng(substream(seed, Purpose.INPUT_CONNECTIONS))
            for column in inputs.T:
                connected = np.flatnonzero(column)
                kept = max(1, round(self.input_connectivity * len(connected)))
                column[generator.permutation(connected)[kept:]] = 0
        return {
            "W": recurrent,
            "Win": inputs,
            "bias": self._uniform(seed, Purpose.INPUT_BIAS, units, self.input_bias),
            "offset": self._uniform(seed, Purpose.BIAS, units, self.bias_scaling),
            "spectral_radius": np.array(radius),
        }

    def _describe_inputs(self) -> str:
        share = f" on {self.input_connectivity:.0%} of the units"
        return super()._describe_inputs() + (share if self.input_connectivity < 1 else "")

    def _describe_bias(self) -> str:
        return (
            f"a bias within ±{self.input_bias:g} inside the activation" if self.input_bias else ""
        )

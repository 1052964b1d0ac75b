from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias

from pydantic import Field, SerializeAsAny

from ..activations import ACTIVATIONS
from ..activations.base import Activation
from ..activations.catalogue import Tanh
from ..numerics.arrays import Float32
from ..numerics.seeds import Purpose, substream
from ..settings import Component, Family, Whole

if TYPE_CHECKING:
    from .engine import Recurrence

Feed: TypeAlias = Callable[[Float32, int, Float32], None]
"""Writes the inputs' share of the sums: (all inputs, first step, a row of sums for each step)."""


class Wiring(NamedTuple):
    """One drawn reservoir, at rest."""

    recurrence: "Recurrence"
    memory: Any  # the recurrence's weights and remembered states
    depth: int  # how many past states it remembers
    probe: Float32  # the perturbation whose growth gives the Lyapunov exponent
    feed: Feed
    realized_radius: float | None


class Reservoir(Component):
    """x_t = (1 − leak)·x_{t−1} + leak·(f(s_t) + bias), where each kind defines the sums s_t."""

    activation: SerializeAsAny[Activation] = Field(
        default_factory=Tanh, description="The units' nonlinearity f."
    )
    input_scaling: float = Field(0.1, ge=0, le=1e6, description="The scale of the input weights.")
    leak_rate: float = Field(1.0, gt=0, le=1, description="The share of a state that is renewed.")
    bias_scaling: float = Field(0.0, ge=0, le=1e6, description="The scale of the bias after f.")
    state_bits: Whole | None = Field(
        None, ge=2, le=24, title="bits", description="Round states to 2ⁿ − 1 even levels."
    )
    state_range: float = Field(
        1.0, ge=1e-6, le=1e6, description="With `state_bits`: the levels span ± this."
    )
    noise_before: float = Field(0.0, ge=0, le=1e6, description="Std of Gaussian noise before f.")
    noise_after: float = Field(0.0, ge=0, le=1e6, description="Std of Gaussian noise after f.")

    nested: ClassVar[Mapping[str, Family[Any]]] = {"activation": ACTIVATIONS}
    default_readout: ClassVar[str] = "ridge"

    @property
    def size(self) -> int:
        """The number of units."""
        raise NotImplementedError

    def wire(self, seed: int, channels: int, tracks: int) -> Wiring:
        """Draw the weights. Track 0 is the state, and track 1, if any, its perturbation."""
        raise NotImplementedError

    def memory_bytes(self) -> int:
        raise NotImplementedError

    def replicates_differ(self) -> bool:
        """Whether the reservoir draws anything from the replicate's seed."""
        return True

    def bias(self, seed: int) -> Float32:
        from ..numerics.twister import uniform64

        return uniform64(substream(seed, Purpose.BIAS), self.size) * self.bias_scaling

    def _describe_units(self) -> str:
        phrases = [f"input scaling {self.input_scaling:g}", f"leak rate {self.leak_rate:g}"]
        optional = {
            f"bias scaling {self.bias_scaling:g}": self.bias_scaling,
            f"states rounded to {self.state_bits} bits over ±{self.state_range:g}": self.state_bits,
            f"Gaussian noise of std {self.noise_before:g} before the activation": self.noise_before,
            f"Gaussian noise of std {self.noise_after:g} after the activation": self.noise_after,
        }
        phrases += [phrase for phrase, used in optional.items() if used]
        return f"{', '.join(phrases)} and {self.activation.describe()}"

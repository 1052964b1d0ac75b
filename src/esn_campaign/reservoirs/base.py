"""What every reservoir is: settings that build dynamics, which turn inputs into states."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from pydantic import Field

from ..errors import Problem
from ..files import File, Files, Reader
from ..numerics.arrays import Array, Float64
from ..settings import Component

Weights: TypeAlias = Mapping[str, Any]
"""Arrays by name, dense or sparse, in a layout that does not depend on the CPU."""


MOST_LANES = 8
"""How many reservoirs `run_in_lanes` takes. More would no longer fit the fastest cache."""


class Feedback(NamedTuple):
    """How each output of a free run becomes the next input. All is in the model's own units."""

    channels: Array  # the input that it goes to, or −1
    gain: Float64
    shift: Float64
    low: Float64  # a run that reaches either bound has diverged, and is held there
    high: Float64

    def apply(self, outputs: Float64, inputs: Float64) -> None:
        """Bound one step's outputs, and write them to the next step's inputs."""
        np.fmin(np.fmax(outputs, self.low), self.high, out=outputs)
        fed = self.channels >= 0
        inputs[:, self.channels[fed]] = (outputs * self.gain + self.shift)[:, fed]


class Run(NamedTuple):
    """The whole of one run from rest."""

    states: Array
    diagnostics: tuple[dict[str, Any], dict[str, Any]]


class Dynamics:
    """One drawn reservoir. A subclass sets `size` and writes `rest` and `advance`.

    All that changes over time lives in the state that `rest` makes, so that one set of weights can
    serve many runs. `run`, `reset`, `snapshot` and `restore` work on a state that is kept here.
    """

    size: int  # the number of values in a row of states
    weights: Weights = MappingProxyType({})
    input_columns: range | None = None  # where a row of states holds the inputs themselves
    closes_loops = False  # whether `close_loop` can be used
    _state: Any = None

    def rest(self) -> Any:
        """A new state, as it is before the first input."""
        raise NotImplementedError

    def advance(self, state: Any, inputs: Array) -> Array:
        """(steps, size) for inputs of shape (steps, channels). `state` is changed in place."""
        raise NotImplementedError

    def side_by_side(self, runs: int) -> "Dynamics":
        """Independent runs, whose inputs are (steps, runs, channels), and their states likewise."""
        return _OneByOne(self, runs)

    def close_loop(
        self, state: Any, weights: Float64, intercept: Float64, feedback: Feedback, inputs: Float64
    ) -> Float64:
        """A faster way for runs side by side to run free with a linear readout: their outputs.

        `inputs` has one step more than is taken, and receives what is fed back. Rows of `weights`
        past `size` belong to the inputs.
        """
        raise NotImplementedError

    def monitor(self, histogram: bool) -> None:
        """Collect `diagnostics` from the next reset on. The states stay the same."""

    def diagnostics(self, state: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Values and traces that describe the run that led to `state`."""
        return {}, {}

    @property
    def state(self) -> Any:
        if self._state is None:
            self._state = self.rest()
        return self._state

    def run(self, inputs: Array) -> Array:
        """The states after each input, going on from the last call."""
        return self.advance(self.state, inputs)

    def reset(self) -> None:
        self._state = None

    def snapshot(self) -> Any:
        return copy.deepcopy(self.state)

    def restore(self, snapshot: Any) -> None:
        self._state = copy.deepcopy(snapshot)


class _OneByOne(Dynamics):
    """Several runs, computed one after the other."""

    def __init__(self, dynamics: Dynamics, runs: int) -> None:
        self._dynamics, self._runs, self.size = dynamics, runs, dynamics.size

    def rest(self) -> list[Any]:
        return [self._dynamics.rest() for _ in range(self._runs)]

    def advance(self, state: list[Any], inputs: Array) -> Array:
        states = [self._dynamics.advance(own, inputs[:, run]) for run, own in enumerate(state)]
        return np.stack(states, axis=1)


class Reservoir(Component):
    """Anything that turns inputs into states. A kind writes `build` and `describe`."""

    training_noise: float = Field(
        0.0, ge=0, le=1e6, description="Std of Gaussian noise on the inputs, in training only."
    )

    default_readout: ClassVar[str] = "ridge"

    def build(self, seed: int, channels: int, files: Files) -> Dynamics:
        raise NotImplementedError

    def rebuild(self, weights: Weights, seed: int, channels: int, files: Files) -> Dynamics:
        """The dynamics that had these `weights`, for a saved model."""
        return self.build(seed, channels, files)

    def lane_settings(self) -> frozenset[str]:
        """Reservoirs that differ only in these settings can be given to `run_in_lanes`."""
        return frozenset()

    def run_in_lanes(
        self, members: Sequence[Dynamics], inputs: Array, heartbeat: Callable[[], None]
    ) -> list[Run | None]:
        """What each would give alone, or None if it would fail. All were built from one seed."""
        raise NotImplementedError

    def width(self, channels: int, files: Files) -> int | None:
        """The number of values in a row of states, if it is known before building."""
        return None

    def sources(self, read: Reader) -> list[File]:
        """The user's files that this reservoir is made of. Nothing in them is run."""
        return []

    def unfit_for(self, channels: int, files: Files) -> Iterator[Problem]:
        """Why it cannot be driven by this many input channels."""
        return iter(())

    def memory_bytes(self, channels: int, files: Files) -> int:
        return 0

    def replicates_differ(self) -> bool:
        """Whether the reservoir draws anything from the replicate's seed."""
        return True

    def describe_training_noise(self) -> str:
        """A clause to follow `describe`, or nothing."""
        if not self.training_noise:
            return ""
        return f", trained with Gaussian noise of std {self.training_noise:g} on its inputs"

"""A reservoir driven by one input series, handing out its states in order."""

from collections.abc import Callable, Iterator

import numpy as np

from ..errors import CellError
from ..files import Files
from ..numerics.arrays import Array, Float32, aligned_zeros, round_up
from ..numerics.seeds import Purpose, substream
from . import engine
from .base import Reservoir

_BURST_FLOATS = 2**16  # a kernel call's share of states: small enough to stay in cache
_CHUNK_FLOATS = 2**22


class StateStream:
    def __init__(
        self,
        reservoir: Reservoir,
        seed: int,
        inputs: Array,
        files: Files,
        *,
        lyapunov: bool = True,
        watch: Callable[[Float32], None] = lambda sums: None,
    ) -> None:
        """`watch` sees the pre-activations of each burst of steps."""
        self.size, self.position = reservoir.size, 0
        self._watch = watch
        self._inputs = np.array(inputs.reshape(len(inputs), -1), np.float32, order="C")
        self.activation = reservoir.activation.compile(files)
        tracks = 2 if lyapunov else 1
        self.wiring = reservoir.wire(seed, self._inputs.shape[1], tracks)
        self._advance = engine.stepper(self.wiring.recurrence)
        self._gauge = engine.new_gauge(self.wiring.depth)

        padded = round_up(self.size, engine.PADDING)
        burst = max(1, min(_BURST_FLOATS // padded, len(inputs)))
        self._drive, self._bias = aligned_zeros(burst, padded), aligned_zeros(1, padded)
        if reservoir.bias_scaling:
            self._bias[0, : self.size] = reservoir.bias(seed)
        self._noise = {
            label: (np.random.default_rng(substream(seed, label)), np.float32(std))
            for label, std in [
                (Purpose.NOISE_BEFORE, reservoir.noise_before),
                (Purpose.NOISE_AFTER, reservoir.noise_after),
            ]
            if std
        }
        bits = reservoir.state_bits
        self._units = engine.Units(
            activation=self.activation.function.address,
            parameters=self.activation.parameters.view(np.uint8),
            leak=np.float32(reservoir.leak_rate),
            level=np.float32(reservoir.state_range / (2 ** (bits - 1) - 1) if bits else 0),
            limit=np.float32(reservoir.state_range),
            current=aligned_zeros(tracks, padded),
            sums=aligned_zeros(tracks, padded),
            value=aligned_zeros(padded),
            slope=aligned_zeros(padded),
        )
        self._units.current[1:, : self.size] = self.wiring.probe

    def take(self, count: int) -> Float32:
        """The states after each of the next `count` inputs."""
        if self.position + count > len(self._inputs):
            raise ValueError("more states were asked for than there are inputs")
        burst, padded = self._drive.shape
        states = aligned_zeros(count, padded)
        for first in range(0, count, burst):
            self._run(states[first : first + burst])
        return states[:, : self.size]

    def chunks(self, count: int) -> Iterator[Float32]:
        """As `take`, in pieces, so that memory does not grow with the series."""
        rows = max(_CHUNK_FLOATS // self.size, min(self.size, 2048))
        for first in range(0, count, rows):
            yield self.take(min(rows, count - first))

    def skip(self, count: int) -> None:
        for _ in self.chunks(count):
            pass

    def log_growth(self) -> float:
        """ln of the factor by which a small perturbation has grown since the start."""
        with np.errstate(divide="ignore"):
            return engine.log_length(self._gauge)

    def _run(self, states: Float32) -> None:
        drive, offsets = self._drive[: len(states)], self._bias
        self.wiring.feed(self._inputs, self.position, drive)
        if Purpose.NOISE_BEFORE in self._noise:
            self._add_noise(Purpose.NOISE_BEFORE, drive)
        if Purpose.NOISE_AFTER in self._noise:
            offsets = np.repeat(self._bias, len(states), axis=0)
            self._add_noise(Purpose.NOISE_AFTER, offsets)
        memory = self.wiring.memory
        self._advance(memory, self._units, self._gauge, self.position, drive, offsets, states)
        # A state that is not finite stays so, since even a leak of 1 adds 0·x to the next.
        if not np.isfinite(states[-1, : self.size]).all():
            step, unit = np.argwhere(~np.isfinite(states[:, : self.size]))[0]
            raise CellError(
                f"the states are not finite from step {self.position + step} on, where the "
                f"activation was given {drive[step, unit]:.4g}; lower the spectral radius, or use "
                "an activation that is bounded and has a value everywhere"
            )
        self._watch(drive[:, : self.size])
        self.position += len(states)

    def _add_noise(self, label: Purpose, values: Float32) -> None:
        generator, std = self._noise[label]
        draws = generator.standard_normal((len(values), self.size), dtype=np.float32)
        values[:, : self.size] += draws * std

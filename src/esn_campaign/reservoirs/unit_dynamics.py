"""Drive a reservoir made of units: hold its arrays, and call the kernels on bursts of steps."""

import copy
import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..activations.base import Compiled
from ..errors import CellError
from ..numerics.arrays import Array, aligned_copy, aligned_empty, aligned_zeros, round_up
from ..numerics.seeds import Purpose, substream
from ..numerics.tiles import GROUP, WIDTH
from .base import Dynamics, Weights
from .histogram import Histogram
from .kernels import step
from .kernels.norm import Norm, log_length, new_norm
from .kernels.unzip import unzip
from .recent import Recent
from .unit_runs import UnitRuns

if TYPE_CHECKING:
    from .units import UnitReservoir

_BURST_VALUES = 2**17  # the states of one kernel call, which should stay in cache


class Wiring(NamedTuple):
    recurrence: step.Recurrence
    weights: Any  # laid out for the recurrence
    depth: int = 1  # how many past states it hears


@dataclass
class State:
    history: Any
    registers: step.Registers
    norm: Norm
    noise: dict[Purpose, list[np.random.Generator]]  # a generator for each run
    histogram: Histogram | None
    inputs: Recent | None = None  # only a delay line keeps any
    steps: int = 0


class UnitDynamics(Dynamics):
    """One run, or up to `WIDTH` runs in the lanes of a vector. Each has a seed for its noise."""

    def __init__(
        self,
        settings: "UnitReservoir",
        weights: Weights,
        activation: Compiled,
        seeds: Sequence[int],
        lanes: int = 1,
    ) -> None:
        self.settings, self.weights, self.size = settings, weights, len(weights["offset"])
        self.seeds, self.lanes, self.dtype = seeds, lanes, settings.dtype
        self.padded = round_up(self.size, step.PADDING)
        self.activation, self._tracks, self._wants_histogram = activation, 1, False

    # The kernels' arrays are laid out on first use, since a run in a lane never needs its own.

    @functools.cached_property
    def wiring(self) -> Wiring:
        return self.settings.wiring(self.weights, self.lanes, self._tracks)

    @functools.cached_property
    def units(self) -> step.Units:
        settings, bits = self.settings, self.settings.state_bits
        leaks = self._by_lane(lambda run: run.settings.leak_rate)
        parameters = self.activation.parameters
        if self._tracks == 1 and self.activation.without_slope is not None:
            parameters = self.activation.without_slope
        return step.Units(
            activation=self.activation.function.address,
            parameters=parameters.view(np.uint8),
            values=round_up(self.size * self.lanes, GROUP),
            leak=aligned_copy(np.resize(leaks, WIDTH), self.dtype),
            level=self.dtype(settings.state_range / (2 ** (bits - 1) - 1) if bits else 0),
            limit=self.dtype(settings.state_range),
        )

    @functools.cached_property
    def offsets(self) -> Array:
        return self.laid_out(self._by_lane(lambda run: run.weights["offset"][None]))

    @functools.cached_property
    def input_weights(self) -> tuple[Array, Array]:
        weights = self.laid_out(self._by_lane(lambda run: run.weights["Win"].T))
        return weights, self.laid_out(self._by_lane(lambda run: run.weights["bias"][None]))[0]

    def _by_lane(self, value: Callable[["UnitDynamics"], Any]) -> Array:
        """The value with a last axis for the lanes, which has length 1 if they are all alike."""
        return np.asarray(value(self))[..., None]

    def laid_out(self, rows: Array, dtype: Any = None) -> Array:
        """From [row, unit, lane] to rows that are padded as the states are."""
        result = aligned_zeros(len(rows), self.padded, self.lanes, dtype=dtype or self.dtype)
        result[:, : self.size] = rows
        return result.reshape(len(rows), -1)

    def rest(self) -> State:
        values, tracks = self.padded * self.lanes, self._tracks
        zeros = functools.partial(aligned_zeros, dtype=self.dtype)
        registers = step.Registers(
            zeros(tracks, values), zeros(tracks, values), zeros(values), zeros(values)
        )
        if tracks == 2:
            perturbation = self.settings.perturbation(self.seeds[0], self.size)
            registers.current[1] = self.laid_out(perturbation[None, :, None])
        noise = {
            purpose: [np.random.default_rng(substream(seed, purpose)) for seed in self.seeds]
            for purpose, std in self._noise_stds.items()
            if std
        }
        band = self.settings.activation.band()
        return State(
            history=self.wiring.recurrence.new_history(self.wiring.weights, tracks),
            registers=registers,
            norm=new_norm(self.wiring.depth, self.dtype, self.lanes),
            noise=noise,
            histogram=Histogram(band) if self._wants_histogram else None,
        )

    def advance(self, state: State, inputs: Array) -> Array:
        states = aligned_empty(1, len(inputs), self.padded, dtype=self.dtype)
        self.advance_lanes(state, self.in_lanes(inputs[:, None]), states)
        return states[0, :, : self.size]

    def advance_lanes(
        self,
        state: State,
        inputs: Array,
        states: Array,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        """From inputs `in_lanes`, or with one lane for all, to states[run, step, padded unit]."""
        values = self.padded * self.lanes
        burst = max(1, min(_BURST_VALUES // values, len(inputs)))
        room = aligned_empty(2 * burst + 2, values, dtype=self.dtype)
        for first in range(0, len(inputs), burst):
            heartbeat()
            heard = inputs[first : first + burst]
            drive, mixed = room[: len(heard)], room[burst : burst + len(heard)]
            if self.lanes == 1:
                self._burst(state, heard, drive, states[0, first : first + burst])
            else:
                self._burst(state, heard, drive, mixed)
                unzip(mixed, room[-2:], states, first)

    def in_lanes(self, inputs: Array, dtype: Any = None) -> Array:
        """Inputs as the kernels read them: [step, channel, lane]."""
        steps, runs, channels = inputs.shape
        result = np.zeros((steps, channels, self.lanes), dtype or self.dtype)
        result[:, :, :runs] = inputs.transpose(0, 2, 1)
        return result

    def side_by_side(self, runs: int) -> Dynamics:
        lanes = WIDTH if runs > 1 and self.settings.has_lanes else 1
        seeds = [self.seeds[0] + (run << 32) for run in range(runs)]
        first = type(self)(self.settings, self.weights, self.activation, seeds[:lanes], lanes)
        groups = [first]
        _ = first.wiring, first.units, first.offsets  # laid out before the copies are made
        for start in range(lanes, runs, lanes):
            groups.append(copy.copy(first))
            groups[-1].seeds = seeds[start : start + lanes]
        return UnitRuns(groups)

    def monitor(self, histogram: bool) -> None:
        self._tracks, self._wants_histogram = 2, histogram
        for laid_out_for_one_track in ("wiring", "units"):
            vars(self).pop(laid_out_for_one_track, None)

    def diagnostics(self, state: State, lane: int = 0) -> tuple[dict[str, Any], dict[str, Any]]:
        with np.errstate(divide="ignore"):
            growth = log_length(state.norm, lane)  # of a perturbation that started with length 1
        radius = self.weights.get("spectral_radius")
        values = {
            "realized_radius": None if radius is None else float(radius),
            # A perturbation that vanishes outright has no finite exponent.
            "lyapunov": growth / state.steps if math.isfinite(growth) else None,
            "chaotic": int(growth > -math.log(np.finfo(self.dtype).eps)),
        }
        if state.histogram is None:
            return values, {}
        return values | state.histogram.values(), {"histogram": state.histogram.trace()}

    def _noisy(self, state: State, purpose: Purpose, rows: Array) -> Array:
        """Add this kind of noise to the rows, in place, if there is any."""
        std = np.float32(self._noise_stds[purpose])
        for run, generator in enumerate(state.noise.get(purpose, ())):
            draws = generator.standard_normal((len(rows), self.size), dtype=np.float32)
            self._by_run(rows)[:, :, run] += draws * std
        return rows

    @property
    def _noise_stds(self) -> dict[Purpose, float]:
        return {
            Purpose.NOISE_BEFORE: self.settings.noise_before,
            Purpose.NOISE_AFTER: self.settings.noise_after,
        }

    def _by_run(self, rows: Array) -> Array:
        """A view [step, unit, run] without the padding."""
        return rows.reshape(len(rows), self.padded, self.lanes)[:, : self.size, : len(self.seeds)]

    def _feed(self, state: State, inputs: Array, drive: Array) -> None:
        step.feed(*self.input_weights, inputs, drive)

    def _burst(self, state: State, inputs: Array, drive: Array, states: Array) -> None:
        self._feed(state, inputs, drive)
        self._noisy(state, Purpose.NOISE_BEFORE, drive)
        offsets = self.offsets
        if self.settings.noise_after:
            offsets = self._noisy(
                state, Purpose.NOISE_AFTER, np.repeat(offsets, len(drive), axis=0)
            )
        recurrence, weights, _ = self.wiring
        changing = (state.history, state.registers, state.norm, state.steps)
        step.stepper(recurrence)(weights, self.units, *changing, drive, offsets, states)
        self._check(state, drive, states)
        if state.histogram:
            state.histogram.add(drive[:, : self.size], self.activation)
        state.steps += len(states)

    def _check(self, state: State, drive: Array, states: Array) -> None:
        # A state that is not finite stays so, since even a leak of 1 adds 0·x to the next.
        if not np.isfinite(self._by_run(states[-1:])).all():
            row, unit, run = np.argwhere(~np.isfinite(self._by_run(states)))[0]
            given = float(self._by_run(drive)[row, unit, run])
            if self.activation.explain:
                self.activation.explain(given)
            raise CellError(
                f"the states are not finite from step {state.steps + row} on, where the "
                f"activation was given {given:.4g}; lower the "
                "spectral radius, or use an activation that is bounded and has a value everywhere"
            )


class DelayedInputs(UnitDynamics):
    """Units that hear the last inputs, and nothing else."""

    def _feed(self, state: State, inputs: Array, drive: Array) -> None:
        channels = inputs.shape[1]
        state.inputs = state.inputs or Recent((self.size - 1) // channels)
        backwards = state.inputs.extend(inputs[:, :, 0] * self.weights["scales"])[::-1].ravel()
        windows = np.lib.stride_tricks.sliding_window_view(backwards, self.size)
        drive[:, : self.size] = windows[::channels][: len(drive)][::-1]
        drive[:, self.size :] = 0

"""A physical reservoir, whose states were measured and are read from a file."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from ..errors import CellError, InputError, Problem, SettingsError
from ..files import Files
from ..numerics.arrays import Array, Float64
from ..reading.origin import Origin
from ..reading.table_file import Names
from ..settings import FOLDED
from .base import Dynamics, Reservoir, Weights
from .stack import Stack

if TYPE_CHECKING:
    from .recorded_states import States

_NEEDS_THE_DEVICE = "only the device could respond to other inputs than the recorded ones"


class Recorded(Reservoir):
    """A physical reservoir: its measured states are columns of the task's input file

    Where each input is held for several rows, every sample of a column is a virtual node.
    """

    kind: Literal["recorded"] = "recorded"
    states: Names = Field(
        ("*",), min_length=1, description="Columns by name, number or pattern; else all others."
    )
    without: Names = Field((), description="Columns to leave out of those, such as the ground.")
    fill: Annotated[Literal["previous"], FOLDED] | None = Field(
        None, description="`previous` fills a gap with the last value before it."
    )

    _origin: Origin | None = None

    def conflicts(self) -> Iterator[Problem]:
        if self.training_noise:
            yield Problem(("training_noise",), f"Remove this: {_NEEDS_THE_DEVICE}.")

    def describe(self) -> str:
        columns = "" if self.states == ("*",) else f" in column {', '.join(self.states)}"
        without = f" without {', '.join(self.without)}" if self.without else ""
        filled = ", with gaps filled by the value before" if self.fill else ""
        return f"the states recorded{columns}{without}, each standardised{filled}"

    def replicates_differ(self) -> bool:
        return False

    def width(self, channels: int, files: Files) -> int | None:
        return None if any(self.unfit_for(channels, files)) else self.read(files).values.shape[1]

    def memory_bytes(self, channels: int, files: Files) -> int:
        return 3 * self.read(files).values.nbytes

    def unfit_for(self, channels: int, files: Files) -> Iterator[Problem]:
        if not self._origin:
            yield Problem(
                (),
                "A recording needs the input that the device was given. Use it with `series`, or "
                "a task with `input: {path, column}`, and in a stack only as the first layer.",
            )
            return
        try:
            self.read(files)
        except SettingsError as error:
            yield from error.problems

    def build(self, seed: int, channels: int, files: Files) -> Dynamics:
        return _Playback(self.read(files).values)

    def rebuild(self, weights: Weights, seed: int, channels: int, files: Files) -> Dynamics:
        raise InputError(f"A recorded reservoir gives no model: {_NEEDS_THE_DEVICE}.")

    def read(self, files: Files) -> "States":
        from .recorded_states import read_states

        if not self._origin:
            raise SettingsError(*self.unfit_for(1, files))
        choice = self.states, self.without, bool(self.fill)
        return files[self._origin.path].parsed(read_states, self._origin, *choice)


def recording_in(reservoir: Reservoir) -> Recorded | None:
    """Return the reservoir if it is recorded, or a stack's first layer if that is.

    No later layer can be recorded, since only the first gets the task's input.
    """
    if isinstance(reservoir, Stack):
        return recording_in(reservoir.layers[0])
    return reservoir if isinstance(reservoir, Recorded) else None


def bound_to(reservoir: Reservoir, origin: Origin | None) -> Reservoir:
    """Return a copy of the reservoir in which any recording knows its file and rows."""
    copy = reservoir.model_copy(deep=True)
    if recording := recording_in(copy):
        recording._origin = origin
    return copy


class _Playback(Dynamics):
    """Returns the recorded states in order, and ignores the inputs that it is given.

    Its own state is the number of steps played so far.
    """

    def __init__(self, states: Float64) -> None:
        self._states, self.size = states, states.shape[1]

    def rest(self) -> list[int]:
        return [0]

    def advance(self, state: list[int], inputs: Array) -> Array:
        first = state[0]
        state[0] += len(inputs)
        if state[0] > len(self._states):
            raise CellError(f"the recording has ended, and {_NEEDS_THE_DEVICE}")
        return self._states[first : state[0]].copy()

    def side_by_side(self, runs: int) -> Dynamics:
        raise CellError(f"a recording cannot run free, since {_NEEDS_THE_DEVICE}")

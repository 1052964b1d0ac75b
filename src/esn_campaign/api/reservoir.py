"""One reservoir outside any campaign, which gives states for the caller's inputs."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from ..campaign.objects import Objects
from ..campaign.source import FolderReader
from ..errors import InputError, SettingsError
from ..numerics.arrays import Array
from ..plugins.source import Source
from ..reservoirs import RESERVOIRS
from ..reservoirs.base import Dynamics
from ..runner.blas import pin_blas
from ..settings import Seed, Settings, Whole, fold

_MOST_CHANNELS_TRIED = 1024


class _Options(Settings):
    seed: Seed
    channels: Whole | None = Field(None, ge=1)


class Reservoir:
    """A reservoir of any kind, with the settings of a campaign's `reservoir` section.

    Parameters
    ----------
    kind
        A name such as "random", or else a matrix, a function that makes one, or a class.
    seed
        The seed of its random weights. They equal those of a campaign's cell with this seed.
    channels
        The number of inputs at each step. By default it is taken from the inputs that you give.
    **settings
        The kind's settings, such as ``units=100``.
        Arrays, functions and classes can stand for files.

    Examples
    --------
    >>> reservoir = Reservoir("random", units=50, seed=3)
    >>> reservoir.states([0.1, 0.2, 0.3]).shape
    (3, 50)
    >>> reservoir.step(0.1).shape, reservoir.weights["W"].shape
    ((50,), (50, 50))
    """

    def __init__(
        self,
        kind: Any = "hypercube",
        *,
        seed: int = 1,
        channels: int | None = None,
        **settings: Any,
    ) -> None:
        objects, folded = Objects(), {fold(name): value for name, value in settings.items()}
        given = objects.convert({"reservoir": {"kind": kind, **folded}})
        self._options = _Options.parse(objects.convert({"seed": seed, "channels": channels}))
        self._settings = RESERVOIRS.parse(given["reservoir"])
        read = FolderReader(Path(), objects.files)
        try:
            files = self._settings.sources(read)
        except FileNotFoundError as error:
            raise InputError(read.explain_missing(str(error))) from None
        # One plug-in's own file may also be among those that another one imports.
        self._files = {f.name: f for f in sorted(files, key=lambda f: isinstance(f, Source))}
        self._built: dict[int, Dynamics] = {}
        self._channels = self._options.channels or self._fewest_channels()
        self._check_channels(self._channels)
        self._state: Any = None

    @property
    def units(self) -> int:
        """The number of values in a state.

        For `nvar` and `none`, it depends on how many channels the latest inputs had.

        Examples
        --------
        >>> Reservoir("hypercube", dim=6).units
        64
        """
        width = self._settings.width(self._channels, self._files)
        return width or self._dynamics(self._channels).size

    @property
    def weights(self) -> dict[str, Any]:
        """Copies of its arrays by name, such as `W`, `Win` and `bias`.

        `W[i, j]` leads from unit j to unit i. It is a SciPy sparse array, except that the
        hypercube's is indexed [unit, age, neighbour]. `nvar`, `none` and `python` have none.
        `Win` is made for as many channels as the latest inputs had.

        Examples
        --------
        >>> Reservoir("random", units=50, channels=2).weights["Win"].shape
        (50, 2)
        """
        return {name: each.copy() for name, each in self._dynamics(self._channels).weights.items()}

    def states(self, inputs: ArrayLike) -> Array:
        """The state after each input, starting from rest.

        It does not affect the state that `step` keeps.

        Parameters
        ----------
        inputs
            Finite numbers, shaped (steps,) or (steps, channels). They are not scaled.

        Returns
        -------
        numpy.ndarray
            Shaped (steps, units).

        Examples
        --------
        >>> Reservoir("delay_line", units=2, input_scaling=1).states([1, 2, 3]).tolist()
        [[1.0, 0.0], [2.0, 1.0], [3.0, 2.0]]
        """
        series = _finite(inputs, (1, 2), "shaped (steps,) or (steps, channels)")
        series = series.reshape(len(series), -1)
        dynamics = self._dynamics(series.shape[1])
        if self._state is None:
            self._channels = series.shape[1]
        return dynamics.advance(dynamics.rest(), series)

    def step(self, value: ArrayLike) -> Array:
        """Advance by one input, from the state that the last call left.

        Parameters
        ----------
        value
            One number, or one for each channel.

        Returns
        -------
        numpy.ndarray
            The new state, shaped (units,).

        Examples
        --------
        >>> reservoir = Reservoir("delay_line", units=2, input_scaling=1)
        >>> reservoir.step(1).tolist(), reservoir.step(2).tolist()
        ([1.0, 0.0], [2.0, 1.0])
        """
        row = _finite(value, (0, 1), "one for each channel").reshape(1, -1)
        if self._state is not None and row.size != self._channels:
            raise InputError(
                f"This input has {row.size} channel(s), and those before had {self._channels}. "
                "Give as many, or call reset()."
            )
        dynamics = self._dynamics(row.size)
        if self._state is None:
            self._state, self._channels = dynamics.rest(), row.size
        state: Array = dynamics.advance(self._state, row)[0]
        return state

    def reset(self) -> None:
        """Go back to rest, so that the next `step` is the first.

        Examples
        --------
        >>> reservoir = Reservoir("random", units=50)
        >>> first = reservoir.step(0.5)
        >>> reservoir.reset()
        >>> reservoir.step(0.5).tolist() == first.tolist()
        True
        """
        self._state = None

    def __repr__(self) -> str:
        return f"<Reservoir with seed {self._options.seed}: {self._settings.describe()}>"

    def _dynamics(self, channels: int) -> Dynamics:
        if channels not in self._built:
            self._check_channels(channels)
            with pin_blas():
                built = self._settings.build(self._options.seed, channels, self._files)
            self._built[channels] = built
        return self._built[channels]

    def _fewest_channels(self) -> int:
        """Usually 1. Input weights from the user, or a list of scalings, may require more."""
        counts = range(1, _MOST_CHANNELS_TRIED + 1)
        return next((n for n in counts if not any(self._settings.unfit_for(n, self._files))), 1)

    def _check_channels(self, channels: int) -> None:
        if self._options.channels not in (None, channels):
            raise InputError(
                f"The inputs have {channels} channel(s), not {self._options.channels}. "
                "Give a column for each channel."
            )
        if problems := list(self._settings.unfit_for(channels, self._files)):
            raise SettingsError(*problems)


def _finite(values: ArrayLike, ranks: tuple[int, ...], form: str) -> Array:
    try:
        array = np.array(values, np.float64, order="C")
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim not in ranks or not array.size or not np.isfinite(array).all():
        raise InputError(f"Inputs must be finite numbers, {form}.")
    return array

"""A reservoir with the user's own recurrent weights."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, PlainSerializer, WrapValidator

from ..errors import InputError, Problem, SettingsError
from ..files import File, Files, Reader
from ..numerics.arrays import Array
from ..numerics.seeds import Purpose, substream
from ..plugins.base import PluginSettings
from ..settings import Whole, fold
from .base import Weights
from .classic import MAX_UNITS, Classic
from .given_weights import UnusableError, checked, read_columns, read_matrix

_DEFAULT_UNITS = 256


def _radius_or_keep(value: Any, as_number: Any) -> Any:
    return "keep" if fold(value) == "keep" else as_number(value)


_Radius = Annotated[float, Field(gt=0, le=100)]
_RadiusOrKeep = Annotated[
    _Radius,
    WrapValidator(_radius_or_keep, json_schema_input_type=_Radius | Literal["keep"]),
    PlainSerializer(lambda value: value),
]


class Matrix(PluginSettings, Classic):
    """Your own recurrent weights, from a file or from your function

    s = W·x_{t−1} + Win·u + bias, so W[i, j] leads from unit j to unit i. A function is called as
    f(units, rng, …), with any further settings as its parameters, and returns W.
    """

    model_config = PluginSettings.model_config

    kind: Literal["matrix"] = "matrix"
    path: str | None = Field(None, description="A file with W, dense or sparse.")
    key: str | None = Field(None, description="W's name, in a .npz or .mat file with several.")
    file: str | None = Field(None, description="A Python file whose function makes W.")  # type: ignore[assignment]
    units: Whole | None = Field(
        None, ge=1, le=MAX_UNITS, description="Given to the function: 256, unless stated."
    )
    spectral_radius: _RadiusOrKeep = Field(
        0.95, title="radius", description="W is scaled to this; `keep` leaves it as it is."
    )
    input_weights: str | None = Field(
        None, description="A file with Win, shaped (units, channels), used as it is."
    )
    bias: float | str | None = Field(
        None,
        union_mode="left_to_right",
        description="A file with a bias for each unit, or one number, used as it is.",
    )

    leading: ClassVar[tuple[str, ...]] = ("units", "rng")

    def conflicts(self) -> Iterator[Problem]:
        if (self.path is None) == (self.file is None):
            yield Problem(
                (), "Give either `path`, a file with W, or `file`, whose function makes W."
            )
        elif self.path:
            for name in self.model_extra or ():
                yield Problem((name,), f"There is no such setting. {self.hint_for(name)}")

    def sources(self, read: Reader) -> list[File]:
        names = (self.path, self.input_weights, self.bias)
        arrays = [read(name) for name in names if isinstance(name, str)]
        own = PluginSettings.sources(self, read) if self.file else []
        return [*own, *arrays, *Classic.sources(self, read)]

    def describe(self) -> str:
        source = f"read from {self.path}" if self.path else f"made by the function {self.origin()}"
        size = f" of {self.units or _DEFAULT_UNITS} units" if self.file else ""
        scale = (
            "as they are" if self._keeps_radius else f"at spectral radius {self.spectral_radius:g}"
        )
        return f"a reservoir{size} with weights {source}, {scale}, {self._describe_units()}"

    def replicates_differ(self) -> bool:
        noises = (self.noise_before, self.noise_after, self.training_noise, self.bias_scaling)
        drawn = self.file or self.input_weights is None or (self.bias is None and self.input_bias)
        return bool(drawn or any(noises))

    def width(self, channels: int, files: Files) -> int:
        if self.path:
            matrix, _ = self._from_file(files)
            return int(matrix.shape[0])
        return self.units or _DEFAULT_UNITS

    def memory_bytes(self, channels: int, files: Files) -> int:
        units = self.width(channels, files)
        # A function's matrix is not known yet. Assume up to 2,000 entries in each row.
        entries = self._from_file(files)[0].nnz if self.path else units * min(units, 2000)
        return 1024 * units + 80 * int(entries)

    def unfit_for(self, channels: int, files: Files) -> Iterator[Problem]:
        yield from super().unfit_for(channels, files)
        units = self.width(channels, files)
        if self.units not in (None, units):
            message = f"The matrix in {self.path} has {units} units. Write that here, or nothing."
            yield Problem(("units",), message)
        try:
            self._given_weights(units, channels, files)
        except SettingsError as error:
            yield from error.problems

    def draw(self, seed: int, channels: int, files: Files) -> Weights:
        drawn = super().draw(seed, channels, files)
        return {**drawn, **self._given_weights(len(drawn["offset"]), channels, files)}

    def recurrent_weights(self, seed: int, files: Files) -> tuple[Any, float]:
        matrix, radius = self._from_file(files) if self.path else self._from_function(seed, files)
        # Rounding the scale hides the eigensolver's last digits, which differ between CPUs.
        scale = 1.0 if self._keeps_radius else float(np.float32(self.spectral_radius / radius))
        return matrix * scale, radius * scale

    @property
    def _keeps_radius(self) -> bool:
        return isinstance(self.spectral_radius, str)

    def _describe_inputs(self) -> str:
        if self.input_weights:
            return f"input weights from {self.input_weights}"
        return super()._describe_inputs()

    def _describe_bias(self) -> str:
        return super()._describe_bias() if self.bias is None else f"the given bias {self.bias}"

    def _from_file(self, files: Files) -> tuple[Any, float]:
        file = files[str(self.path)]
        try:
            return self._scalable(*file.parsed(read_matrix, self.key))
        except UnusableError as error:
            raise InputError(f"{file.name}: The matrix {error}.") from None

    def _from_function(self, seed: int, files: Files) -> tuple[Any, float]:
        code, units = self.load(files, seed), self.units or _DEFAULT_UNITS
        made = code(units, np.random.default_rng(substream(seed, Purpose.CONNECTIONS)))
        try:
            matrix, radius = self._scalable(*checked(made))
        except UnusableError as error:
            raise code.fault(f"the matrix {error}") from None
        if matrix.shape[0] != units:
            raise code.fault(f"the matrix has {matrix.shape[0]} rows; set `units` to match")
        return matrix, radius

    def _scalable(self, matrix: Any, radius: float) -> tuple[Any, float]:
        """Return the matrix and its radius, or refuse if it cannot be scaled as was asked."""
        if radius == 0 and not self._keeps_radius:
            raise UnusableError(
                "has spectral radius 0, so no factor can give it another; close a loop in it, or "
                "write `spectral_radius: keep`"
            )
        return matrix, radius

    def _given_weights(self, units: int, channels: int, files: Files) -> dict[str, Array]:
        """Return the input weights and the bias, as far as the user gave them."""
        given = {}
        if self.input_weights:
            given["Win"] = read_columns("input_weights", files[self.input_weights], units, channels)
        if isinstance(self.bias, str):
            given["bias"] = read_columns("bias", files[self.bias], units, 1)[:, 0]
        elif self.bias is not None:
            given["bias"] = np.full(units, self.bias)
        return given

"""Save a model, and load one without running any code that the user has not agreed to."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np
from pydantic import ValidationError

from ..errors import CellError, InputError, SettingsError, dotted
from ..files import File, Files
from ..model.model import Model
from ..numerics.arrays import Array, Float64
from ..plugins.base import PluginSettings, plugins_in
from ..plugins.objects import Captured
from ..readouts import READOUTS
from ..readouts.base import Readout
from ..reservoirs import RESERVOIRS
from ..reservoirs.base import Reservoir
from ..reservoirs.matrix import Matrix
from ..runner.blas import pin_blas
from .archive import Archive, refusing_damage
from .arrays import arrays_of, model_from
from .description import Description, with_added_settings

_EXAMPLE_STEPS = 16
_EXAMPLE_TOLERANCE = 1e-3  # of the outputs' size: a plug-in's last bits may vary with the machine


class Saved(NamedTuple):
    description: Description
    model: Model
    plugins: Files


def needed_files(reservoir: Reservoir, readout: Readout, files: Files) -> Files:
    """Return those of an experiment's files that its model needs in order to predict."""

    def read(name: str) -> File:
        if name not in files:
            raise FileNotFoundError(name)
        return files[name]

    needed = (file for each in _plugins_needed(reservoir, readout) for file in each.sources(read))
    return {_relative(file.name): file for file in needed}


def with_relative_files(settings: Any) -> Any:
    """Return the settings with each plug-in's `file` under the name from `needed_files`."""
    if isinstance(settings, list):
        return list(map(with_relative_files, settings))
    if not isinstance(settings, dict):
        return settings
    return {k: _relative(v) if k == "file" else with_relative_files(v) for k, v in settings.items()}


def _relative(name: str) -> str:
    """Make a path relative, since a saved plug-in runs from a copy in a temporary folder."""
    path = PureWindowsPath(name.removeprefix("~"))  # a Windows path accepts both / and \
    return path.relative_to(path.anchor).as_posix()


def _refuse_python_objects(plugins: Files) -> None:
    for file in plugins.values():
        if isinstance(file, Captured):
            raise InputError(
                f"The model uses {file.definition.name}, which was given as a Python object, and a "
                "model file holds no pickle. Put the code in a .py file, name that as `file`, and "
                "run the campaign again."
            )


def to_bytes(saved: Saved) -> bytes:
    """Return the model's file.

    It includes the outputs for some made-up inputs, so that loading can check that the model still
    predicts the same.
    """
    description, model, plugins = saved
    _refuse_python_objects(plugins)
    steps = np.arange(_EXAMPLE_STEPS)[:, None] + np.arange(description.reading.channels)
    inputs = model.input_scaling.undo(0.3 * np.sin(0.3 * steps))
    example = {"example/inputs": inputs, "example/outputs": _outputs(model, inputs)}
    contents = [plugins[name].content for name in description.plugins]
    archive = Archive(description.model_dump(mode="json"), arrays_of(model) | example, contents)
    if plugins:
        try:
            _restore(archive, "The model", may_run_code=True)
        except (InputError, CellError) as error:
            raise InputError(
                f"The model does not work away from its campaign: {error} Keep the modules and "
                "files that a plug-in uses beside it, and write their names out in its code."
            ) from None
    return archive.to_bytes()


def load(path: Path, trust: bool, how_to_trust: str) -> Saved:
    archive = Archive.read(path)
    with refusing_damage(path):
        try:
            return _restore(archive, str(path), trust, how_to_trust)
        except CellError as error:
            raise InputError(f"{path}: It cannot be run: {error}.") from None
        except (SettingsError, ValidationError) as error:
            raise InputError(
                f"{path}: This release does not understand it ({_first_problem(error)}). "
                "Upgrade esn-campaign, or export the model again."
            ) from None


def _restore(archive: Archive, name: str, may_run_code: bool, how_to_trust: str = "") -> Saved:
    description = Description.model_validate(archive.description)
    reservoir = RESERVOIRS.parse(with_added_settings("reservoir", description.reservoir))
    readout = READOUTS.parse(with_added_settings("readout", description.readout))
    # Look for code in the settings, which decide what runs. The list of files could be false.
    code = dict.fromkeys(plugin.file for plugin in _plugins_needed(reservoir, readout))
    if code and not may_run_code:
        raise InputError(
            f"{name}: This model holds Python code ({', '.join(code)}), which can do anything "
            f"that you can. None has run. If you trust its author, {how_to_trust}."
        )
    pairs = zip(description.plugins, archive.plugins, strict=True)
    plugins = {file: File(file, content) for file, content in pairs}
    with pin_blas():
        model = model_from(archive.arrays, reservoir, readout, description.seed, plugins)
    _check_example(model, archive.arrays, name, bool(code))
    return Saved(description, model, plugins)


def _plugins_needed(reservoir: Reservoir, readout: Readout) -> Iterator[PluginSettings]:
    """Yield the model's plug-ins, except one that made a matrix, whose weights are saved."""
    return (each for each in plugins_in([reservoir, readout]) if not isinstance(each, Matrix))


def _outputs(model: Model, inputs: Array) -> Float64:
    with pin_blas():
        return model.output_scaling.apply(model.predict(inputs))


def _check_example(model: Model, arrays: Mapping[str, Array], name: str, has_code: bool) -> None:
    found, expected = _outputs(model, arrays["example/inputs"]), arrays["example/outputs"]
    if np.abs(found - expected).max() > _EXAMPLE_TOLERANCE * max(1, np.abs(expected).max()):
        remedy = "Export it again, or use the release that saved it."
        if has_code:
            remedy = "Its plug-in must draw from its seed alone, and find the same libraries."
        raise InputError(f"{name}: It does not predict what it did when it was saved. {remedy}")


def _first_problem(error: SettingsError | ValidationError) -> str:
    if isinstance(error, SettingsError):
        return error.messages[0].rstrip(".")
    first = error.errors()[0]
    return f"{dotted(first['loc'])}: {first['msg']}"

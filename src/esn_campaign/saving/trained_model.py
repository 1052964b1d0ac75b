"""A trained model, as Python programs use it."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..campaign.data_files import data_file, padded
from ..campaign.source import read_file
from ..errors import InputError
from ..files import File
from . import model_file, predicting
from .inputs import Inputs, read_inputs
from .output import frame_of, refuse_protected_path, replacing


class TrainedModel:
    """One cell's scaling, reservoir and readout. `Results.model` and `load_model` give one.

    Its methods take `data` in the units that it was trained on, with a row for each step:
    a DataFrame or a file, whose columns are found by name, or an array, which has either the
    model's `inputs` or all columns of the training data. Every call starts from rest.

    Examples
    --------
    >>> import esn_campaign, numpy as np
    >>> wave = np.sin(0.2 * np.arange(500))
    >>> campaign = {"task": {"kind": "series", "data": wave}, "reservoir": "random", "seeds": [1]}
    >>> model = esn_campaign.run(campaign).model()
    >>> model.predict(wave).shape, model.forecast(wave, 30).shape
    ((500,), (30,))
    >>> model.horizon, model.warmup
    (1, 100)

    The examples of its methods go on from this one.
    """

    def __init__(self, saved: model_file.Saved, sources: Sequence[Path] = ()) -> None:
        self._saved, self._sources = saved, sources

    @property
    def inputs(self) -> list[str]:
        """The names of the columns that it needs."""
        return [column.name for column in self._saved.description.reading.inputs]

    @property
    def targets(self) -> list[str]:
        """The names of the columns that it predicts."""
        return list(self._saved.description.targets)

    @property
    def horizon(self) -> int:
        """The prediction that is made at a row is of the target this many rows later."""
        return self._saved.description.horizon

    @property
    def warmup(self) -> int:
        """The first rows, whose predictions it was not trained for."""
        return self._saved.description.warmup

    def predict(self, data: Any) -> Any:
        """The prediction that is made at each row of `data`. Classes are given by name.

        A model that gives one answer for a whole sequence has a row for each sequence instead.

        Parameters
        ----------
        data
            The inputs, with a row for each step: an array, a DataFrame or the path of a file.

        Returns
        -------
        For an array, an array of shape (rows,), or (rows, targets) if there are several.
        Otherwise a DataFrame with a column `predicted_NAME` for each target, and `data`'s index.

        Examples
        --------
        >>> np.allclose(model.predict(wave)[100:-1], wave[101:], atol=0.01)
        True
        """
        made = predicting.predict(self._saved, self._read(data))
        has_index = isinstance(data, pd.DataFrame | pd.Series) and not made.per_sequence
        index = data.index if has_index and len(data) == len(made.outputs[0][1]) else None
        return _in_the_form_of(data, made, index)

    def forecast(self, data: Any, steps: int) -> Any:
        """Run free for `steps` rows after the end of `data`, feeding each forecast back.

        The result is shaped as that of `predict`, and a DataFrame's dates carry on in its index.
        A run that diverges gives a `RuntimeWarning`, and NaN from there on.

        Parameters
        ----------
        data
            The past, as for `predict`. Give at least `warmup` rows.
        steps
            How many rows to forecast.

        Examples
        --------
        >>> np.allclose(model.forecast(wave[:400], 10), wave[400:410], atol=0.01)
        True
        """
        made = predicting.forecast(self._saved, self._read(data), steps)
        for _, values in made.outputs:
            values[made.diverged] = np.nan
        return _in_the_form_of(data, made, None if made.places else pd.RangeIndex(1, steps + 1))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, for `load_model` and `esn-campaign predict`.

        Parameters
        ----------
        path
            The file to write. It may not be the campaign, its data, a plug-in or a record.

        Examples
        --------
        >>> model.save("wave.esn")
        """
        refuse_protected_path(Path(path), self._sources)
        content = model_file.to_bytes(self._saved)
        with replacing(Path(path)) as file:
            file.write(content)

    def __repr__(self) -> str:
        return f"<TrainedModel {self._saved.description.cell}: {self._saved.description.methods}>"

    def _read(self, data: Any) -> Inputs:
        return read_inputs(_as_file(data), self._saved.description.reading)


def load_model(path: str | os.PathLike[str], *, trust: bool = False) -> TrainedModel:
    """Open a file that `esn-campaign export --model` or `TrainedModel.save` wrote.

    Parameters
    ----------
    path
        The model file. A damaged one raises `InputError`.
    trust
        Whether the plug-ins in the file may run. Without it, a model that has any is refused.

    Examples
    --------
    >>> import esn_campaign
    >>> results = esn_campaign.run({"task": "sine", "reservoir": "random", "seeds": [1]})
    >>> results.model().save("sine.esn")
    >>> load_model("sine.esn").targets
    ['u']
    """
    return TrainedModel(model_file.load(Path(path), trust, "pass trust=True"))


def _as_file(data: Any) -> File:
    if isinstance(data, str | os.PathLike):
        return read_file(Path(data))
    if not _is_table(data):
        try:
            array = np.asarray(padded(data))
            # A frame, since one row of an array would be taken for a series.
            data = array if array.ndim == 3 else pd.DataFrame(array)
        except ValueError:
            shapes = "(rows,), (rows, columns) or (sequences, steps, channels)"
            raise InputError(f"Give data that is shaped {shapes}.") from None
    file = data_file("data", data)
    return replace(file, name="The data") if _is_table(data) else file


def _is_table(data: Any) -> bool:
    return isinstance(data, pd.DataFrame | pd.Series | str | os.PathLike)


def _in_the_form_of(data: Any, made: predicting.Predictions, index: Any) -> Any:
    """Return the predictions as an array if `data` was one, and otherwise as a DataFrame."""
    for message in made.warnings:
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    if not _is_table(data):
        columns = [values for _, values in made.outputs]
        return columns[0] if len(columns) == 1 else np.column_stack(columns)
    if index is not None:
        return frame_of(made.outputs).set_axis(index)
    frame = frame_of([*made.places, *made.outputs])
    return frame.set_index(list(frame.columns[: len(made.places)])) if made.places else frame

"""Simple rules that a model has to beat. Each learns from the training rows alone."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from ..numerics.arrays import Array, Float64
from .dataset import Dataset
from .seasons import Season
from .split import Split, scattered

Rule: TypeAlias = Callable[[Array], Float64]
"""A function that gives a prediction, or a row of regressors, for each of some rows."""

_MAX_LAGS, _MAX_HARMONICS, _ROWS_PER_TERM = 64, 26, 10
# A long series is fitted on a sample of its training rows, of a size within these limits.
_FITTED_ROWS, _FITTED_VALUES, _MIN_FITTED_ROWS = 20_000, 200_000, 1000
_RIDGE = 1e-9  # keeps the fit of a smooth series the same on every CPU


def majority(data: Dataset, split: Split) -> Float64:
    """Score each class by its count in the training rows, so that the commonest is chosen."""
    labels = data.targets[: split.train, 0][data.known_among(0, split.train)].astype(int)
    counts = np.bincount(labels, minlength=len(data.classes)).astype(float)
    return np.broadcast_to(counts, (len(data.scored_rows(split)), len(counts)))


def forecasts(data: Dataset, split: Split, seasons: Sequence[Season] = ()) -> dict[str, Float64]:
    """Return each rule's predictions for the scored rows. Each target uses only its own past."""
    rows, outputs = data.scored_rows(split), data.targets.shape[1]
    training = np.flatnonzero(data.known_among(0, split.train))
    enough = min(_FITTED_ROWS, max(_MIN_FITTED_ROWS, _FITTED_VALUES // outputs))
    if len(training) > enough:
        training = training[np.unique((scattered(enough) * len(training)).astype(int))]
    columns: dict[str, list[Float64]] = {}
    for output in range(outputs):
        rules = _Rules(data, output, training)
        found: dict[str, Rule] = {
            "persistence": partial(rules.past, lag=0),
            "autoregression": rules.autoregression(),
        }
        if seasons:
            found["seasonal"] = min(rules.seasonal(seasons), key=rules.training_error)
        for name, rule in found.items():
            pieces = np.split(rows, range(_FITTED_ROWS, len(rows), _FITTED_ROWS))
            columns.setdefault(name, []).append(np.concatenate([*map(rule, pieces)]))
    return {name: np.column_stack(each) for name, each in columns.items()}


class _Rules:
    """The forecasting rules for one target."""

    def __init__(self, data: Dataset, output: int, training: Array) -> None:
        history = data.inputs if data.history is None else data.history
        self._data, self._training = data, training
        self._history, self._targets = history[:, output], data.targets[:, output]

    def past(self, rows: Array, lag: Array | int) -> Float64:
        """Return the value `lag` steps before each row's input, or else the series' first value."""
        sequences = self._data.sequences
        firsts = sequences.first_steps[sequences.owners[rows]] if sequences else 0
        values: Float64 = self._history[np.maximum(self._data.steps_of(rows) - lag, firsts)]
        return values.astype(float)

    def training_error(self, rule: Rule) -> float:
        return float(np.mean((rule(self._training) - self._targets[self._training]) ** 2))

    def autoregression(self) -> Rule:
        """Fit a linear autoregression that predicts the horizon directly.

        Its regressors are the last value and the recent changes, which are equivalent to the lags.
        """
        training = self._training
        lags = max(1, min(_MAX_LAGS, len(training) // _ROWS_PER_TERM))
        if not self._data.sequences:  # no test row will lack any of its lags
            training = training[self._data.steps_of(training) >= lags - 1]
        present = self.past(training, 0)
        spreads = [present.std() or 1.0, (present - self.past(training, 1)).std() or 1.0]

        # Window t has two spare columns, and then the changes on going backwards from step t.
        changes = np.pad(-np.diff(self._history.astype(float)) / spreads[1], (lags - 1, 2))
        windows = np.lib.stride_tricks.sliding_window_view(changes[::-1].copy(), lags + 1)[::-1]

        def regressors(rows: Array) -> Float64:
            steps, sequences = self._data.steps_of(rows), self._data.sequences
            table: Float64 = windows[steps]
            if sequences:  # nothing changes before a sequence begins
                ages = steps - sequences.first_steps[sequences.owners[rows]]
                table[np.arange(-2, lags - 1) >= ages[:, None]] = 0
            table[:, 0], table[:, 1] = 1, (self.past(rows, 0) - present.mean()) / spreads[0]
            return table

        change = _regression(regressors, training, self._targets[training] - present, least=2)
        return lambda rows: self.past(rows, 0) + change(rows)

    def seasonal(self, seasons: Sequence[Season]) -> Iterator[Rule]:
        """Yield two rules for each season: fitted harmonics, and the last value at that phase."""
        for season in seasons:
            harmonics = partial(self._harmonics, season)
            yield _regression(harmonics, self._training, self._targets[self._training], least=3)
            seasons_back = np.ceil(self._data.horizon / season.rows)
            yield partial(self.past, lag=round(seasons_back * season.rows) - self._data.horizon)

    def _harmonics(self, season: Season, rows: Array) -> Float64:
        count = min(_MAX_HARMONICS, int(season.rows // 2), len(self._training) // 4)
        phases = season.phases[self._data.steps_of(rows) + self._data.horizon]
        angles = 2 * np.pi * phases[:, None] * np.arange(1, max(1, count) + 1)
        waves = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(len(rows), -1)
        return np.column_stack([np.ones(len(rows)), waves])


def _regression(regressors: Rule, rows: Array, targets: Array, least: int) -> Rule:
    """Fit least squares on the first k regressors. BIC chooses k, from `least` upwards."""
    mean, spread = targets.mean(dtype=float), targets.std(dtype=float) or 1.0
    table = np.column_stack([regressors(rows), (targets - mean) / spread])
    gram = table.T @ table / len(rows)
    lower = np.linalg.cholesky(gram + np.diag(_RIDGE * np.maximum(1, gram.diagonal())))
    # One Cholesky factor serves every k. The squares in its last row from k on sum to the residual.
    residuals = np.cumsum(lower[-1, ::-1] ** 2)[::-1]
    criterion = len(rows) * np.log(residuals) + np.log(len(rows)) * np.arange(len(residuals))
    count = least + int(criterion[least:].argmin())
    weights = np.linalg.solve(lower[:count, :count].T, lower[-1, :count])
    return lambda rows: mean + spread * (regressors(rows)[:, :count] @ weights)

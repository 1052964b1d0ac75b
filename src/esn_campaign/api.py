"""The Python interface: run or load a campaign, or drive one reservoir."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import workflows
from .analysis.record import Record
from .analysis.tidy import cell_rows, summary_rows
from .campaign.load import Source, as_overrides, load_campaign
from .errors import InputError, RegressionError
from .numerics.arrays import Float32
from .report.build import build_document
from .report.render import Format, render
from .results_folder import ResultsFolder
from .runner.runner import Tally

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Results:
    _record: Record
    changes: Sequence[str] = ()
    """How the campaign has changed since these results were recorded."""

    @cached_property
    def cells(self) -> "pd.DataFrame":
        """One row a cell, as in cells.csv. A failed cell has its cause in `status`."""
        import pandas as pd

        return pd.DataFrame(cell_rows(self._record))

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """Means, stds, differences, intervals and verdicts, as in summary.csv."""
        import pandas as pd

        numbers = dict.fromkeys(("mean", "std", "delta", "ratio", "low", "high"), float)
        return pd.DataFrame(summary_rows(self._record)).astype(numbers)

    def report(self, format: Format = "terminal") -> str:
        return render(build_document(self._record, self.changes), self._record, format)

    def __repr__(self) -> str:
        return self.report()


def run(
    campaign: Source,
    *,
    out: str | os.PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    accept: bool = False,
) -> Results:
    """As `esn-campaign run`. A dict's results are written only if `out` is given.

    Raises `InputError` for bad input, and `RegressionError` if recorded results would change
    or be lost, and `accept` is not given.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs={jobs}: Give 1 or more, or leave it out to use all cores.")
    loaded = load_campaign(campaign, as_overrides(overrides or {}))
    folder = ResultsFolder.of(loaded, Path(out) if out else None) if out or loaded.path else None
    with workflows.open_workers(jobs, scheduler) as workers:
        ran = workflows.run(loaded, folder, workers, Tally(), fresh, accept)
    if ran.objections and not accept:
        remedy = "The record was kept. If the change is right, pass accept=True."
        raise RegressionError("\n".join([*ran.objections, remedy]))
    return Results(ran.record)


def load(
    campaign: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Results:
    """A campaign's recorded results, without computing."""
    recalled = workflows.recall(
        Path(campaign), Path(out) if out else None, as_overrides(overrides or {})
    )
    return Results(recalled.record, recalled.changes)


class Reservoir:
    """One reservoir, with the settings of a campaign's `reservoir` section."""

    def __init__(self, kind: str = "hypercube", *, seed: int = 1, **settings: Any) -> None:
        section: Mapping[str, Any] = {"kind": kind, **settings}
        campaign = load_campaign(
            {"task": "sine", "reservoir": section, "readout": "ridge", "seeds": [seed]}
        )
        self._experiment, self._seed = campaign.variants[0].experiment, campaign.seeds[0]

    @property
    def units(self) -> int | None:
        """With one input channel. None for a plug-in, whose width is known only once it runs."""
        return self._experiment.reservoir.width(1, self._experiment.files)

    def states(self, inputs: ArrayLike) -> Float32:
        """(steps, units): the state after each input, from rest. Inputs are (steps[, channels])."""
        series = np.asarray(inputs, np.float32)
        if series.ndim not in (1, 2) or not series.size or not np.isfinite(series).all():
            raise InputError("Inputs must be finite numbers, shaped (steps,) or (steps, channels).")
        series, experiment = series.reshape(len(series), -1), self._experiment
        return experiment.reservoir.build(self._seed, series.shape[1], experiment.files).run(series)

"""Run a campaign, or open its recorded results."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import workflows
from ..campaign.load import Source, as_overrides, load_campaign
from ..campaign.objects import Objects
from ..errors import InputError, RegressionError
from ..results_folder import ResultsFolder
from ..runner.runner import Tally
from .results import Results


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
    """Compute a campaign, as `esn-campaign run` does.

    Parameters
    ----------
    campaign
        A path, a name, or a dict with the keys of a campaign file. In a dict, paths start from
        the working folder, and arrays, DataFrames, functions and classes can stand for files.
    out
        The results folder. A dict's results are written only if this is given.
    overrides
        Settings that replace the campaign's, by dotted path, such as
        ``{"reservoir.dim": 6}``.
    jobs
        How many cells run at once; by default, one for each core.
    scheduler
        The address of a Dask scheduler, whose workers then compute the cells.
    fresh
        Whether to compute cells again that are already stored in the results folder.
    accept
        Whether to replace the recorded results even if some of them change or are lost.

    Returns
    -------
    Results
        The tables and figures, and access to each cell's predictions and model.

    Raises
    ------
    InputError
        For bad input. A failed cell raises nothing: its cause is in the `status` column.
    RegressionError
        If recorded results would change or be lost, and `accept` is not given.

    Examples
    --------
    >>> results = run({"task": "sine", "reservoir": "random", "seeds": [1, 2]})
    >>> results.cells.seed.tolist()
    [1, 2]
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs={jobs}: Give 1 or more, or leave it out to use all cores.")
    objects = Objects()
    source = objects.convert(campaign) if isinstance(campaign, Mapping) else campaign
    loaded = load_campaign(source, as_overrides(objects.convert(overrides or {})), objects.files)
    folder = ResultsFolder.of(loaded, Path(out) if out else None) if out or loaded.path else None
    with workflows.open_workers(jobs, scheduler) as workers, warnings.catch_warnings():
        # Importing Optuna in a notebook warns about a progress bar that we never show.
        warnings.filterwarnings("ignore", "IProgress not found")
        ran = workflows.run(loaded, folder, workers, Tally(), fresh, accept)
    if ran.objections and not accept:
        remedy = "The record was kept. If the change is right, pass accept=True."
        raise RegressionError("\n".join([*ran.objections, remedy]))
    return Results(ran.record, (), loaded)


def load(
    campaign: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Results:
    """Open a campaign's recorded results, without computing.

    Parameters
    ----------
    campaign
        A path or a name. The results open even if the file has since been changed or removed.
    out, overrides
        As they were given to `run`.

    Returns
    -------
    Results
        Its `changes` say how the campaign now differs from what was recorded.

    Raises
    ------
    InputError
        If the campaign has no recorded results.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("wave.yaml").write_text("{task: sine, reservoir: random, seeds: [1, 2]}")
    >>> _ = run("wave.yaml")
    >>> load("wave.yaml").cells.seed.tolist()
    [1, 2]
    """
    written = as_overrides(Objects().convert(overrides or {}))
    stored = workflows.load_results(Path(campaign), Path(out) if out else None, written)
    loaded = None if stored.changes else load_campaign(campaign, written)
    return Results(stored.record, stored.changes, loaded)

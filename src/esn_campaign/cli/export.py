from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .options import OneCampaign, Only, Out, Overrides, load_all
from .output import tell


def export(
    campaign: OneCampaign,
    only: Only = None,
    predictions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The scored predictions and true values, as CSV."),
    ] = None,
    states: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The reservoir's states, as .csv, .npy or .npz."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One cell's trained model, for `predict`.")
    ] = None,
    out: Out = None,
    overrides: Overrides = None,
) -> None:
    """Recompute cells, and write their predictions, states or model."""
    if not (predictions or states or model):
        raise InputError("Say what to write: --predictions FILE, --states FILE or --model FILE.")
    from ..exporting import files
    from ..exporting.cells import choose, files_read_by
    from ..results_folder import ResultsFolder

    (loaded,) = load_all([campaign], out, overrides)
    # If an override does not affect tuning, as with other seeds, the main record's trials serve.
    folders = (ResultsFolder(loaded.name, out), ResultsFolder.of(loaded, out))
    is_tuned = any(variant.search for variant in loaded.variants)
    cells = choose(loaded, [f.read(loaded) for f in folders] if is_tuned else [], only or ())
    wanted = files.Wanted(predictions, states, model)
    failures = files.export(cells, wanted, files_read_by(loaded))
    for failure in failures:
        tell(f"failed: {failure}")
    written = ", ".join(str(path) for path in wanted if path)
    tell(f"Wrote {written}, from {len(cells) - len(failures)} cell(s).")
    if failures:
        raise typer.Exit(1)

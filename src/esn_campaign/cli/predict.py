import sys
from pathlib import Path
from typing import Annotated

import typer

from .output import tell


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `export --model`.")],
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A table with the model's inputs.")],
    steps: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Run free for N rows after the end of DATA."),
    ] = None,
    trust: Annotated[
        bool, typer.Option("--trust", help="Let the plug-ins in the model file run.")
    ] = False,
) -> None:
    """Write a saved model's predictions for a table, as CSV."""
    import numpy as np

    from ..campaign.source import read_file
    from ..saving import inputs, model_file, predicting
    from ..saving.csv_text import csv_chunks
    from ..saving.output import frame_of

    saved = model_file.load(model, trust, "pass --trust")
    description = saved.description
    given = inputs.read_inputs(read_file(data), description.reading)
    for at, column in zip(given.columns, description.reading.inputs, strict=True):
        if given.table.names[at].casefold() not in ("", column.name.casefold()):
            tell(f"Took the {given.table.title(at)} for the model's input {column.name!r}.")
    if steps is None:
        made = predicting.predict(saved, given)
        first = made.places
        if not made.per_sequence:
            first = [("row", np.arange(len(given.table.lines)) + 1), *first]
            ahead = f"{description.horizon} step(s) later" if description.horizon else "in its row"
            warmup = f"The first {description.warmup} steps warm the reservoir up."
            tell(f"Each prediction is of the value {ahead}. {warmup}")
    else:
        made = predicting.forecast(saved, given, steps)
        diverged = np.asarray(made.diverged, int)
        first = [("lead", np.arange(steps) + 1), *made.places, ("diverged", diverged)]
    sys.stdout.writelines(csv_chunks(frame_of([*first, *made.outputs])))
    for message in made.warnings:
        tell(f"warning: {message}")

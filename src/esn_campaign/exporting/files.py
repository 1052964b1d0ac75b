"""Write what `export` was asked for. No file is replaced until all of them are ready."""

import gzip
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ..errors import CellError, InputError
from ..saving import model_file
from ..saving.csv_text import csv_chunks
from ..saving.output import refuse_protected_path, replacing
from .cells import Chosen, only_one
from .states import States, refuse_too_many, states_of
from .trained_cell import cell_for_a_model, train

_Made = TypeVar("_Made")

_OTHER_FORMATS = (".npy", ".npz", ".mat", ".xlsx", ".xls", ".ods", ".json", ".h5", ".pkl", ".zip")


class Wanted(NamedTuple):
    """The files that were asked for."""

    predictions: Path | None
    states: Path | None
    model: Path | None


def export(cells: Sequence[Chosen], wanted: Wanted, used: Sequence[Path]) -> list[str]:
    """Write the wanted files, and return the messages of the cells that failed.

    Failed cells are left out. If all of them fail, `CellError` is raised.
    """
    _check(cells, wanted, used)
    failures: list[str] = []
    with ExitStack() as stack:
        files = {path: stack.enter_context(replacing(path)) for path in wanted if path}
        if wanted.model:
            trained = train(cells[0])
            files[wanted.model].write(model_file.to_bytes(trained.saved))
        if wanted.predictions:
            table = trained.predictions if wanted.model else predictions(cells, failures)
            _write_table(table, wanted.predictions, files[wanted.predictions])
        if wanted.states:
            states = _of_each(cells, states_of, failures)
            _write_states(states, wanted.states, files[wanted.states])
    return list(dict.fromkeys(failures))


def predictions(cells: Sequence[Chosen], failures: list[str]) -> pd.DataFrame:
    """Return the predictions of all cells in one table. Failures are added to `failures`."""
    tables = _of_each(cells, lambda cell: train(cell).predictions, failures)
    table = pd.concat(tables, ignore_index=True)
    # Arms and tasks may differ in their columns. The predictions stay last.
    return table[sorted(table.columns, key=lambda name: name.startswith("predicted_"))]


def _of_each(
    cells: Sequence[Chosen], make: Callable[[Chosen], _Made], failures: list[str]
) -> list[_Made]:
    made = []
    for cell in cells:
        try:
            made.append(make(cell))
        except CellError as error:
            failures.append(str(error))
    if not made:
        raise CellError(failures[0])
    return made


def _check(cells: Sequence[Chosen], wanted: Wanted, used: Sequence[Path]) -> None:
    """Refuse whatever can be refused before any work starts."""
    paths = [path for path in wanted if path]
    for path in paths:
        refuse_protected_path(path, used)
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Two of the files to write are the same. Give each a name of its own.")
    if wanted.predictions:
        for cell in cells:
            _ = cell.supervised  # raises if its task makes no predictions
        _check_format(wanted.predictions, ())
    if wanted.states:
        _check_format(wanted.states, (".npy", ".npz"))
        refuse_too_many(cells)
        if wanted.states.suffix.lower() == ".npy":
            only_one(cells, "A .npy file, unlike .npz or .csv,")
    if wanted.model:
        cell_for_a_model(cells)


def _check_format(path: Path, arrays: tuple[str, ...]) -> None:
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS and suffix not in arrays:
        choices = ", ".join([*arrays, ".csv", ".csv.gz"])
        raise InputError(f"{path}: This format is not written. Use {choices} or .parquet.")
    if suffix == ".parquet" and not find_spec("pyarrow"):
        raise InputError(
            f'{path}: This format needs the extra `parquet`: pip install ".[parquet]".'
        )


def _write_states(states: Sequence[States], path: Path, file: IO[bytes]) -> None:
    if path.suffix.lower() == ".npy":
        np.save(file, states[0].values)
    elif path.suffix.lower() == ".npz":
        np.savez(file, **{each.cell.name: each.values for each in states})  # type: ignore[arg-type]
    else:
        _write_table(pd.concat([each.table() for each in states], ignore_index=True), path, file)


def _write_table(table: pd.DataFrame, path: Path, file: IO[bytes]) -> None:
    if path.suffix.lower() == ".parquet":
        # A column may have numbers for one arm and text for another, which Parquet cannot hold.
        as_text = {name: "str" for name in table if table[name].dtype == object}
        table.astype(as_text).to_parquet(file)
    elif path.suffix.lower() == ".gz":
        with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
            packed.writelines(map(str.encode, csv_chunks(table)))
    else:
        file.writelines(map(str.encode, csv_chunks(table)))

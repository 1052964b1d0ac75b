"""What the remarks and the methods paragraph say of a `series` task."""

from collections.abc import Iterator

from ...model.changes import ABSOLUTE, LEVEL
from ..scores import NRMSE_DEFINITION
from .shape import Shape

_MAX_NAMED = 4


def remarks(shape: Shape) -> Iterator[str]:
    yield from shape.columns.remarks
    train, _, test = shape.split
    if shape.grouped:
        yield f"{_sequences(shape)}, each driven from rest."
    if shape.pooling:
        yield f"A sequence has one answer, which is read from its {shape.pooling} state."
    else:
        rows = f"{shape.warmup} warm-up, {train} training and {test} test rows"
        yield f"Horizon {shape.horizon}; {rows}."
    if shape.task.folds:
        yield f"The test rows make {shape.task.folds} folds, each trained on the rows before it."
    if shape.changes:
        cause = "The training rows drift, so the" if shape.drifts else "The"
        yield f"{cause} model works on {_changes(shape)}; `changes: false` keeps the levels."
    if shape.is_forecast and shape.seasons:
        yield f"The seasonal baseline repeats after {' or '.join(s.name for s in shape.seasons)}."


def methods(shape: Shape) -> str:
    task, classify = shape.task, bool(shape.columns.classes)
    details = [f"from column {', '.join(task.inputs)}"] if task.inputs else []
    if shape.pooling:
        details.append(f"one answer for each sequence, from its {shape.pooling} state")
    else:
        details.append(task.free_run.describe() if task.free_run else f"horizon {shape.horizon}")
    if task.rows:
        details.append(f"rows {task.rows[0]} to {task.rows[1]}")
    if task.samples_per_input:
        details.append(f"{task.samples_per_input} rows a step")
    if shape.warmup or not shape.pooling:
        details.append(f"{shape.warmup} warm-up rows")
    if shape.grouped:
        details.append(f"{_sequences(shape)}, each driven from rest")
    else:
        details.append(f"the first {task.train_fraction:.0%} of the rest for training and scaling")
    if task.folds:
        details.append(f"tested in {task.folds} folds, each trained anew on the rows before it")
    if shape.changes:
        details.append(f"modelled as {_changes(shape)}, and scored in levels")
    if shape.changes and shape.horizon > 1:
        details.append("changes damped unless they had skill on the last 20% of the training rows")
    if task.fill:
        details.append("gaps filled with the previous value and not scored")
    if not classify:
        details.append(NRMSE_DEFINITION)
    target = task.label or ", ".join(task.target)
    whole = "the sequences" if shape.grouped else "the series"
    aim, subject = "classification" if classify else "prediction", f"column {target}"
    return f"{aim} of {subject if target else whole} in {task.path} ({'; '.join(details)})"


def _sequences(shape: Shape) -> str:
    assert shape.grouped
    training, source = shape.grouped.training, f" from {shape.task.test}" if shape.task.test else ""
    tested = len(shape.grouped.lengths) - training
    return f"{training} sequence(s) for training and scaling and {tested}{source} for testing"


def _changes(shape: Shape) -> str:
    assert shape.changes
    groups: dict[str, list[str]] = {}
    for name, floor in zip(shape.columns.channel_names, shape.changes.floors, strict=True):
        if floor != LEVEL:
            kind = "changes" if floor == ABSOLUTE else "relative changes"
            groups.setdefault(kind, []).append(name)
    return " and ".join(
        f"the {kind} of {', '.join(names) if len(names) <= _MAX_NAMED else f'{len(names)} columns'}"
        for kind, names in groups.items()
    )

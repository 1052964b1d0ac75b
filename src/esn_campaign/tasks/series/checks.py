"""Check that a file's data suits the task's settings."""

from collections.abc import Iterator

from ...errors import InputError, Problem, SettingsError, quoted
from ..free_run import FreeRun
from .shape import Shape

_FOR_ONE_SERIES = ("free_run", "folds", "rows", "samples_per_input")


def check(shape: Shape) -> None:
    """Raise the first group of problems that is found, since later ones may follow from it."""
    for problems in (_misplaced_settings, _too_few_rows):
        if found := list(problems(shape)):
            raise SettingsError(*found)
    data, train = shape.unscaled, shape.split.train
    for name, values in zip(data.target_names, data.targets[:train].T, strict=True):
        if (values == values[0]).all():
            raise InputError(
                f"{shape.task.path}: The target, {quoted(name)}, is constant over the training "
                "rows, so there is nothing to learn. Choose another column."
            )


def _misplaced_settings(shape: Shape) -> Iterator[Problem]:
    task = shape.task
    if shape.columns.target_is_input and not shape.horizon:
        message = "At horizon 0 the target is its own input. Use 1 or more, or other `inputs`."
        yield Problem(("horizon",), message)
    for name in _FOR_ONE_SERIES:
        if shape.grouped and getattr(task, name):
            message = "This is for one series in one file, not for sequences or `test`. Remove it."
            yield Problem((name,), message)
    if shape.pooling and shape.horizon:
        yield Problem(("horizon",), "Each sequence has one answer, and none ahead. Remove this.")
    if task.pooling and not shape.pooling:
        yield Problem(("pooling",), "This needs one class or value for each sequence. Remove it.")
    if task.changes and not shape.can_change:
        message = (
            "This needs a forecast whose target is among its `inputs`. Add it, or remove this."
        )
        yield Problem(("changes",), message)
    if task.season and not shape.is_forecast:
        yield Problem(("season",), "Only a forecast has a seasonal baseline. Remove this.")


def _too_few_rows(shape: Shape) -> Iterator[Problem]:
    task, grouped, split = shape.task, shape.grouped, shape.split
    remedy = f"{task.path} has {len(shape.columns.inputs)} rows; lower `warmup` or use more data."
    if grouped and grouped.lengths.min() <= shape.warmup + shape.horizon:
        yield Problem(
            ("warmup" if task.warmup else "path",),
            f"The sequence {quoted(grouped.names[grouped.lengths.argmin()])} has "
            f"{grouped.lengths.min()} step(s), which leaves none after a warm-up of {shape.warmup} "
            f"and a horizon of {shape.horizon}. Lower those, or remove the sequence.",
        )
        return
    if shape.pooling:
        remedy = "Each sequence is one row; use more of them."
    if problems := list(split.shortfall("path", remedy)):
        yield from problems
    elif task.folds and split.test < 2 * task.folds:
        message = f"The {split.test} test rows make at most {split.test // 2} folds."
        yield Problem(("folds",), f"{message} Lower this, or `train_fraction`.")
    elif task.season and task.season > split.train:
        message = f"The {split.train} training rows do not cover one season."
        yield Problem(("season",), f"{message} Lower this, or use more data.")
    elif task.free_run:
        yield from _unfit_for_free_runs(task.free_run, shape)


def _unfit_for_free_runs(free_run: FreeRun, shape: Shape) -> Iterator[Problem]:
    columns, test_rows = shape.columns, shape.split.test
    if not columns.target_is_input:
        yield Problem(("inputs",), "A free run feeds a target back. Add one to `inputs`.")
    # An output is fed back to the input of its name. A second copy would leak the true values.
    names = [*columns.input_names, *columns.target_names]
    places = [*columns.input_places, *columns.target_places]
    if len({*names}) < len({*places}) or len({*columns.input_places}) < len(columns.input_places):
        yield Problem(("inputs",), "A free run needs each column once, with a name of its own.")
    steps = free_run.within(test_rows).steps
    if steps > test_rows:
        yield Problem(
            ("free_run",),
            f"A forecast of {steps} steps does not fit in the {test_rows} test rows. "
            "Use fewer steps, or lower `train_fraction`.",
        )

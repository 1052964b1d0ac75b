"""What a file must offer for the task that is asked of it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...errors import Problem
from ..free_run import FreeRun

if TYPE_CHECKING:
    from .columns import Columns


def free_run_problems(free_run: FreeRun, columns: "Columns", test_rows: int) -> Iterator[Problem]:
    if not columns.target_is_input:
        yield Problem(("inputs",), "A free run feeds a target back. Add one to `inputs`.")
    # Outputs find their inputs by name, and a second copy of one would keep its true values.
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

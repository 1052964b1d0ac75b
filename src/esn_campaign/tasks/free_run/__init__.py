"""Free-running forecasts: their settings, and the tasks that can make them."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import Field

from ...errors import Problem, SettingsError
from ...files import Files
from ...settings import Settings, Whole, fold
from ..base import MAX_STEPS, Outcome
from ..replicate import Replicate
from ..supervised import Supervised


class FreeRun(Settings):
    """Train for one step ahead, then feed each output back as the next input."""

    steps: Whole = Field(2000, ge=1, le=MAX_STEPS, description="The length of each forecast.")
    starts: Whole = Field(50, ge=1, le=10_000, description="Forecasts, spread over the test rows.")
    threshold: float = Field(
        0.4, gt=0, description="A forecast is valid until its error, in stds, exceeds this."
    )
    error_at: Whole | None = Field(
        None, ge=1, description="The step whose error is reported: 84, or the last if that is less."
    )

    @property
    def reported_step(self) -> int:
        return self.error_at or min(84, self.steps)

    def within(self, test_rows: int) -> Self:
        """Unless `steps` is stated, a forecast takes up at most a quarter of a file's test rows."""
        if "steps" in self.model_fields_set:
            return self
        steps = min(self.steps, max(test_rows // 4, self.error_at or 1))
        return self.model_copy(update={"steps": steps})

    def conflicts(self) -> Iterator[Problem]:
        if self.reported_step > self.steps:
            yield Problem(("error_at",), f"A forecast has only {self.steps} steps. Lower this.")

    def describe(self) -> str:
        return (
            f"running free for {self.steps} steps from each of {self.starts} starts in the test "
            f"rows, each valid until the root mean square of its errors, in standard deviations of "
            f"the training rows, exceeds {self.threshold:g}"
        )


class CanRunFree(Supervised):
    """A forecasting task with a `horizon`, which `free_run` sets to 1."""

    free_run: FreeRun | None = Field(
        None, description="Feed the outputs back: a number of steps, or {steps, starts, threshold}."
    )

    @classmethod
    def parse(cls, data: Any) -> Self:
        given = data.get("free_run")
        if given is None or fold(str(given)) == "false":
            return super().parse({key: data[key] for key in data if key != "free_run"})
        if not isinstance(given, dict):
            given = {} if fold(str(given)) == "true" else {"steps": given}
        try:
            free_run = FreeRun.parse(given)
        except SettingsError as error:
            raise SettingsError(*(each.under("free_run") for each in error.problems)) from None
        task = super().parse({"horizon": 1, **data, "free_run": free_run})
        if task.model_dump()["horizon"] != 1:
            message = "A free run predicts one step at a time. Remove this."
            raise SettingsError(Problem(("horizon",), message))
        return task

    def is_chaotic(self) -> bool:
        """Whether the series has a known Lyapunov exponent above 0."""
        return False

    def exponent_per_step(self) -> float:
        raise NotImplementedError

    def free_run_metrics(self, free_run: FreeRun) -> tuple[str, ...]:
        valid = "valid_time" if self.is_chaotic() else "valid_steps"
        return valid, f"nrmse_{free_run.reported_step}", "diverged", "climate"

    def tuning_metric(self) -> str:
        # Validation rows are too few for long forecasts, so their valid time would often be capped.
        return "free_run_error" if self.free_run else super().tuning_metric()

    def memory_bytes(self, units: int, files: Files) -> int:
        values = self.free_run.steps * self.free_run.starts if self.free_run else 0
        return super().memory_bytes(units, files) + 64 * values * self.channels(files)

    def evaluate(self, replicate: Replicate) -> Outcome:
        if self.free_run is None:
            return super().evaluate(replicate)
        from .evaluation import evaluate

        data = self.dataset(replicate, replicate.split)
        exponent = self.exponent_per_step() if self.is_chaotic() else None
        return evaluate(self.free_run, replicate, data, exponent, self.has_fixed_data())

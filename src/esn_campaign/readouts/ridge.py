from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field, field_validator

from ..files import Files
from ..numerics.arrays import Array
from ..settings import Whole, fold
from .base import Fit, Fitted, Readout, States, TrainingSet
from .linear import Linear


class Ridge(Readout):
    """Linear regression with an intercept, in float64; classes are learnt as one-hot targets

    w minimises Σ (y − d − x·w)² + strength·|w|²
    """

    kind: Literal["ridge"] = "ridge"
    strength: float | None = Field(
        None, ge=0, description="Unless given, chosen on a fifth of the training rows."
    )
    search_decades: Whole | None = Field(
        None,
        ge=2,
        le=34,
        description="How many powers of ten the automatic strength searches; else all that pay.",
    )
    with_inputs: bool = Field(False, description="Regress on the inputs as well as the states.")

    is_linear: ClassVar[bool] = True

    @field_validator("strength", mode="before")
    @classmethod
    def _auto(cls, value: Any) -> Any:
        return None if fold(value) == "auto" else value

    @property
    def sees_inputs(self) -> bool:
        return self.with_inputs

    def memory_bytes(self, units: int, rows: int) -> int:
        return 56 * units**2 + 28 * units * min(rows, max(2048, 2**22 // units))

    def describe(self) -> str:
        chosen = "chosen on the last 20% of the training rows"
        strength = chosen if self.strength is None else f"{self.strength:g}"
        inputs = " that also sees the inputs" if self.with_inputs else ""
        return f"a ridge readout with an intercept{inputs} (strength {strength})"

    def fit(
        self,
        states: States,
        training: TrainingSet,
        seed: int,
        files: Files,
        progress: Callable[[float], None],
    ) -> Fit:
        from . import ridge_strength

        if self.strength is not None:
            return ridge_strength.fit_at(self.strength, states, training)
        depth = self.search_decades or ridge_strength.QR_DECADES
        if training.free_run_error:
            return ridge_strength.fit_for_free_runs(
                states, training, training.free_run_error, depth
            )
        return ridge_strength.fit_at_the_best(states, training, depth)

    def restore(self, arrays: Mapping[str, Array], seed: int, files: Files) -> Fitted:
        return Linear(arrays["weights"], arrays["intercept"])

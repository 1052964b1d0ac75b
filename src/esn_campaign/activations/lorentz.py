"""The archive's activation A: a tanh whose slope is raised near 0."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field, model_validator

from ..errors import Problem
from ..numerics.elementary import Values, fma, tanh_and_slope
from .base import Activation


class Lorentz(Activation):
    """A(s) = tanh(s·(1 + γ / (1 + s²/σ²))), the archive's slope-boosted tanh"""

    kind: Literal["lorentz"] = "lorentz"
    gamma: float = Field(1.1, ge=-1e6, le=1e6, description="The boost: the slope at 0 is 1 + γ.")
    inv_sigma2: float | None = Field(
        None, ge=1e-12, le=1e12, description="1/σ²; 250 unless `sigma` is given."
    )
    sigma: float | None = Field(
        None, ge=1e-6, le=1e6, description="The half-width of the boost, in place of `inv_sigma2`."
    )

    alternatives: ClassVar[Mapping[str, str]] = {"sigma": "inv_sigma2", "inv_sigma2": "sigma"}

    @model_validator(mode="before")
    @classmethod
    def _default_width(cls, data: Any) -> Any:
        return data if "sigma" in data else {"inv_sigma2": 250.0, **data}

    def conflicts(self) -> Iterator[Problem]:
        if self.sigma and self.inv_sigma2:
            yield Problem(("sigma",), "`sigma` and `inv_sigma2` both give the width. Remove one.")

    @staticmethod
    def curve(s: Values, a: Values, b: Values) -> tuple[Values, Values]:
        bump = 1.0 / fma(s * s, b, 1.0)
        value, slope = tanh_and_slope(s * fma(bump, a, 1.0))
        # With u = s²/σ², (1 − u)/(1 + u)² is bump·(2·bump − 1), which cannot overflow.
        return value, slope * fma(bump * fma(bump, 2.0, -1.0), a, 1.0)

    def coefficients(self) -> tuple[float, float]:
        return self.gamma, self.inv_sigma2 or self.band() ** -2

    def band(self) -> float:
        return self.sigma or float((self.inv_sigma2 or 0.0) ** -0.5)

    def own_facts(self) -> dict[str, str]:
        """Give the least slope of h(s), the argument of tanh.

        With u = s²/σ², h′ = 1 + γ·(1 − u)/(1 + u)².
        """
        if self.gamma > 0:
            slope, at = 1 - self.gamma / 8, 3**0.5 * self.band()
        else:
            slope, at = 1 + self.gamma, 0
        return {"least inner slope": f"{slope:.6g}, at |s| = {at:.4g}"}

    def describe(self) -> str:
        return (
            "the activation tanh(s·(1 + γ/(1 + s²/σ²))) "
            f"with γ = {self.gamma:g} and σ = {self.band():.4g}"
        )

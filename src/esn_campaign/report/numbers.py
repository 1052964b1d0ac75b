"""Write the numbers of a column alike, and so that each keeps its significant digits."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

from ..tasks.metrics import metric

_EXTRA_DECIMALS = 1  # a number that needs more is written with an exponent


class NumberFormat(NamedTuple):
    decimals: int | None  # None: with exponents throughout
    digits: int = 3  # the fewest significant digits that any number shows

    @classmethod
    def of(cls, name: str, means: Iterable[float | None]) -> Self:
        """The usual format of this metric, for numbers as large as these means."""
        size = max((abs(mean) for mean in means if mean is not None), default=0) or 1
        if size < 1e-3 or size >= 1e7:
            return cls(None)
        usual, before = metric(name).decimals, math.floor(math.log10(size)) + 1
        return cls(max(usual, 3 - before) if usual else max(0, 4 - before))

    def fitting(self, values: Iterable[float | None], digits: int = 3) -> Self:
        """This format, with one more decimal if some of the values need it."""
        if self.decimals is None:
            return self
        needed = [_decimals(value, digits) for value in values if value]
        near = [each for each in needed if each <= self.decimals + _EXTRA_DECIMALS]
        return type(self)(max([self.decimals, *near]), digits)

    def text(self, value: float | None, sign: str = "") -> str:
        if value is None:
            return ""
        if self.decimals is None or (value and _decimals(value, self.digits) > self.decimals):
            return f"{value:{sign}z.{self.digits - 1}e}"
        return f"{value:{sign}z.{self.decimals}f}"


def _decimals(value: float, digits: int) -> int:
    """The decimals that show `digits` significant digits, or fewer if those are exact (0.5)."""
    decimals = digits - 1 - math.floor(math.log10(abs(value)))
    exact = (n for n in range(decimals) if math.isclose(round(value, n), value, rel_tol=1e-12))
    return next(exact, decimals)

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ..errors import Problem
from ..files import Files
from ..numerics.arrays import Array, Float64
from ..settings import Whole
from .base import Outcome, Sampled, Samples, Seeded, TrainFraction, Value, Warmup
from .linear_probe import TARGET_BLOCK, LinearProbe, probe_bytes
from .replicate import Replicate
from .split import Split

# By chance, test rows · r² is χ² with one degree of freedom, and passes 24 once in a million.
# Targets and states share their inputs, which fattens that tail, so the bar is twice as high.
_CHANCE_BAR = 48
_LEAST_TEST = 200  # with fewer rows, even a clear capacity would fall below the bar


class ProcessingCapacity(Sampled, Seeded):
    """Information processing capacity (Dambre et al. 2012), by polynomial degree

    The targets are products Π_k P_{d_k}(u[t−k]) of Legendre polynomials, of degree Σ d_k. A
    target's capacity is its squared test correlation, or 0 if chance could explain it.
    """

    kind: Literal["processing_capacity"] = "processing_capacity"
    warmup: Warmup = 1000
    samples: Samples = 50000
    train_fraction: TrainFraction = 0.5
    max_degree: Whole = Field(3, ge=1, le=15, description="The highest degree.")
    max_delay: Whole = Field(500, ge=0, le=10**5, description="The longest delay in a target.")
    max_targets: Whole = Field(20000, ge=1, description="The most targets tried at one degree.")
    patience: Whole = Field(
        8, ge=1, description="A degree ends after this many delays in a row that add nothing."
    )

    has_readout: ClassVar[bool] = False

    def metrics(self) -> tuple[str, ...]:
        return "total_capacity", "capacity_1", "nonlinear_capacity"

    def split(self, files: Files) -> Split:
        return Split.of(self.samples - self.max_delay, self.train_fraction)

    def conflicts(self) -> Iterator[Problem]:
        return self.split({}).shortfall(
            "samples", "Raise `samples` or lower `max_delay`.", _LEAST_TEST
        )

    def memory_bytes(self, units: int, files: Files) -> int:
        return 2 * super().memory_bytes(units, files) + probe_bytes(units, self.split(files))

    def describe(self) -> str:
        return (
            f"information processing capacity up to degree {self.max_degree} "
            f"({self._describe_rows()}; {self._describe_seed()}; a product of Legendre polynomials "
            f"of delayed inputs counts with its squared test correlation if that is above "
            f"{_CHANCE_BAR / self.split({}).test:.2g}; each degree's search ends after "
            f"{self.patience} empty delays, at delay {self.max_delay} or at "
            f"{self.max_targets} targets)"
        )

    def evaluate(self, replicate: Replicate) -> Outcome:
        from ..numerics.twister import uniform32

        split = replicate.split
        start = self.warmup + self.max_delay
        u = uniform32(self._seed(replicate.data_seed), start + sum(split), -1, 1)
        probe = LinearProbe(replicate, u, start, ridge=0, centre=True)
        legendre = np.polynomial.legendre.legvander(u.astype(np.float64), self.max_degree).T.copy()
        # [degree, delay, row]
        factors = np.lib.stride_tricks.sliding_window_view(legendre, sum(split), 1)[:, start::-1]
        degrees, threshold = range(1, self.max_degree + 1), _CHANCE_BAR / split.test
        searches = [
            self._search(replicate, probe, factors, degree, threshold) for degree in degrees
        ]
        capacities, finished = zip(*searches, strict=True)
        values: dict[str, Value] = {
            "total_capacity": sum(capacities),
            "nonlinear_capacity": float(sum(capacities[1:])),
            **{f"capacity_{degree}": each for degree, each in enumerate(capacities, 1)},
            "cut_off": int(not all(finished)),
            **{f"cut_off_{degree}": int(not each) for degree, each in enumerate(finished, 1)},
        }
        return Outcome(values, {})

    def _search(
        self,
        replicate: Replicate,
        probe: LinearProbe,
        factors: Array,
        degree: int,
        threshold: float,
    ) -> tuple[float, bool]:
        """Widen the window of delays until it stops paying: the capacity, and whether it did."""
        total, tried, idle = 0.0, 0, 0
        for longest in range(self.max_delay + 1):
            tried += math.comb(longest + degree - 1, degree - 1)
            if tried > self.max_targets:
                break
            others = itertools.combinations_with_replacement(range(longest + 1), degree - 1)
            found = 0.0
            while block := list(itertools.islice(others, TARGET_BLOCK)):
                replicate.progress((degree - 1 + tried / self.max_targets) / self.max_degree)
                scores = probe.r2(_products(factors, [(*delays, longest) for delays in block]))
                found += float(scores[scores > threshold].sum())
            total, idle = total + found, 0 if found else idle + 1
            if idle == self.patience:
                return total, True
        return total, False


def _products(factors: Array, targets: list[tuple[int, ...]]) -> Float64:
    """A delay that occurs d times in a target gives it the factor P_d of that delayed input."""
    products = np.empty((len(targets), factors.shape[2]))
    for product, delays in zip(products, targets, strict=True):
        first, *others = (factors[degree, delay] for delay, degree in Counter(delays).items())
        np.multiply(first, others.pop() if others else 1.0, out=product)
        for other in others:
            product *= other
    return products

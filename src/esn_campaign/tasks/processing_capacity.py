import itertools
import math
from collections import Counter
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from ..files import Files
from ..numerics.arrays import Array, Float64
from ..settings import Whole
from .base import Outcome, Samples, TrainFraction, Value, Warmup
from .input_file import CanReadInput
from .input_file.independence import orthonormal_polynomials
from .linear_probe import TARGET_BLOCK, LinearProbe, probe_bytes
from .replicate import Replicate
from .split import Split

# By chance, test rows · r² is χ² with one degree of freedom, and passes 24 once in a million.
# Targets and states share their inputs, which fattens that tail, so the bar is twice as high.
_CHANCE_BAR = 48


class _Search(NamedTuple):
    """What was found at one degree."""

    capacity: float
    finished: bool
    counted: list[tuple[int, ...]]  # the delays of each target that has a capacity


class ProcessingCapacity(CanReadInput):
    """Information processing capacity (Dambre et al. 2012), by polynomial degree

    The targets are products Π_k P_{d_k}(u[t−k]) of Legendre polynomials, of degree Σ d_k. A
    target's capacity is its squared test correlation, or 0 if chance could explain it. For an
    input from a file, P are the polynomials that are orthogonal for its values.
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
    needs_independence: ClassVar[bool] = True
    least_test: ClassVar[int] = 200  # with fewer, even a clear capacity would fall below the bar

    def metrics(self) -> tuple[str, ...]:
        return "total_capacity", "capacity_1", "nonlinear_capacity"

    def split(self, files: Files) -> Split:
        return Split.of(self.samples - self.max_delay, self.train_fraction)

    def memory_bytes(self, units: int, files: Files) -> int:
        return 2 * super().memory_bytes(units, files) + probe_bytes(units, self.split(files))

    def describe(self) -> str:
        family = "orthogonal" if self.input else "Legendre"
        return (
            f"information processing capacity up to degree {self.max_degree} "
            f"({self._describe_rows()}; {self._describe_seed()}; a product of {family} polynomials "
            f"of delayed inputs counts with its squared test correlation if that is above "
            f"{_CHANCE_BAR / self.split({}).test:.2g}; each degree's search ends after "
            f"{self.patience} empty delays, at delay {self.max_delay} or at "
            f"{self.max_targets} targets)"
        )

    def evaluate(self, replicate: Replicate) -> Outcome:
        split = replicate.split
        start = self.warmup + self.max_delay
        u = self.uniform_or_played(replicate, start)
        probe = LinearProbe(replicate, u, start, ridge=0, centre=True)
        if self.input:
            basis: Array = orthonormal_polynomials(u, self.max_degree)
        else:
            basis = np.polynomial.legendre.legvander(u.astype(np.float64), self.max_degree).T.copy()
        # [degree, delay, row]
        factors = np.lib.stride_tricks.sliding_window_view(basis, sum(split), 1)[:, start::-1]
        degrees, threshold = range(1, self.max_degree + 1), _CHANCE_BAR / split.test
        searches = [
            self._search(replicate, probe, factors, degree, threshold) for degree in degrees
        ]
        capacities, finished, counted = zip(*searches, strict=True)
        values: dict[str, Value] = {
            "total_capacity": sum(capacities),
            "nonlinear_capacity": float(sum(capacities[1:])),
            **{f"capacity_{degree}": each for degree, each in enumerate(capacities, 1)},
            "cut_off": int(not all(finished)),
            **{f"cut_off_{degree}": int(not each) for degree, each in enumerate(finished, 1)},
        }
        if replicate.validation or not self.input:
            return Outcome(values, {})
        by_degree = np.array([_effects(probe, factors, targets) for targets in counted])
        effects = by_degree.sum(axis=0), by_degree[0], by_degree[1:].sum(axis=0)
        blocks = {name: each.tolist() for name, each in zip(self.metrics(), effects, strict=True)}
        return Outcome(values, {}, blocks=blocks)

    def _lengths_for(self, steps: int) -> dict[str, Any]:
        return self._lengths_with_delays(steps, "max_delay")

    def _other_remedy(self) -> str:
        return "lower `max_delay`"

    def _search(
        self,
        replicate: Replicate,
        probe: LinearProbe,
        factors: Array,
        degree: int,
        threshold: float,
    ) -> _Search:
        """Widen the window of delays until it stops paying."""
        total, tried, idle = 0.0, 0, 0
        counted: list[tuple[int, ...]] = []
        # An input with few levels has few polynomials, so a high degree takes several delays.
        highest = np.count_nonzero(factors[1:, 0].any(axis=1))
        for longest in range(self.max_delay + 1):
            tried += math.comb(longest + degree - 1, degree - 1)
            if tried > self.max_targets:
                break
            others = itertools.combinations_with_replacement(range(longest + 1), degree - 1)
            found = 0.0
            while block := list(itertools.islice(others, TARGET_BLOCK)):
                replicate.progress((degree - 1 + tried / self.max_targets) / self.max_degree)
                targets = [(*delays, longest) for delays in block]
                products = _products(factors, targets)
                scores = probe.r2(products)
                counts = scores > threshold
                if self.input:  # polynomials of a bell-shaped or skewed input have heavy tails
                    counts[counts] = probe.robustly_recalled(products[counts], _CHANCE_BAR / 2)
                counted += itertools.compress(targets, counts)
                found += float(scores[counts].sum())
            total += found
            idle = 0 if found or (longest + 1) * highest < degree else idle + 1
            if idle == self.patience:
                return _Search(total, True, counted)
        return _Search(total, False, counted)


def _effects(probe: LinearProbe, factors: Array, targets: list[tuple[int, ...]]) -> Float64:
    firsts = range(0, len(targets) + 1, TARGET_BLOCK)  # one at least, to give zeros for no target
    parts = [probe.effects(_products(factors, targets[at : at + TARGET_BLOCK])) for at in firsts]
    return np.asarray(np.sum(parts, axis=0))


def _products(factors: Array, targets: list[tuple[int, ...]]) -> Float64:
    """A delay that occurs d times in a target gives it the factor P_d of that delayed input."""
    products = np.empty((len(targets), factors.shape[2]))
    for product, delays in zip(products, targets, strict=True):
        first, *others = (factors[degree, delay] for delay, degree in Counter(delays).items())
        np.multiply(first, others.pop() if others else 1.0, out=product)
        for other in others:
            product *= other
    return products

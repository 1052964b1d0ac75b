"""Choose a ridge readout's strength, and the way of solving that the strength calls for.

Candidates are whole powers of ten, which are the same on every CPU and easy to quote.
"""

import functools
import math
from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from .base import Fit, Fitted, States, TrainingSet
from .least_squares import Factor
from .linear import Linear
from .moments import Moments
from .normal_equations import RELATIVE_FLOOR, rounding_error

# Powers of ten below the states' sum of squares: the reach of a Gram matrix, and that of a QR.
_GRAM_DECADES, QR_DECADES = 13, 34
_WORTH_GOING_ON = 0.999  # a weaker strength must bring the error below this share
_NEARLY_EXACT = 1e-13  # of the targets' size; the QR's own rounding then shows in the error
_FREE_RUN_STRIDE, _FREE_RUN_PATIENCE = 2, 3
# Every strength is tried while that costs less than the Gram matrix itself: for few features, or
# with this many rows for each feature.
_TRY_ALL_UP_TO, _ROWS_THAT_OUTWEIGH = 448, 12
_STRIDE = 4  # decades between the strengths that are tried first otherwise


def fit_at(strength: float, states: States, training: TrainingSet) -> Fit:
    # A free run amplifies the last bit of the weights, and only the QR has the same on every CPU.
    if not training.free_run_error:
        (moments,) = Moments.of(states, training.targets, [training.usable])
        if strength > RELATIVE_FLOOR * moments.trace:
            return _solved(moments, strength)
        states.rewind()
    (factor,) = Factor.of(states, training.targets, [training.usable])
    return _polished(factor, strength, states, training)


def fit_at_the_best(states: States, training: TrainingSet, depth: int) -> Fit:
    """At the strength with the least squared error on the validation rows."""
    parts = training.fitting_and_validation()
    fitting, validation = Moments.of(states, training.targets, parts)
    strength = functools.partial(_strength, fitting.trace)
    last = min(depth, _GRAM_DECADES)

    @functools.cache
    def readout(decades: int) -> Linear:
        return fitting.solve(strength(decades))

    @functools.cache
    def error(decades: int) -> float:
        return validation.squared_error(readout(decades))

    def is_rising(decades: int) -> bool:
        weaker = fitting.solve_slightly_weaker(strength(decades), readout(decades))
        return error(decades) <= validation.squared_error(weaker)

    tried: Iterable[int] = range(last + 1)
    if states.size > max(_TRY_ALL_UP_TO, fitting.count / _ROWS_THAT_OUTWEIGH):
        tried = _coarse_to_fine(last, error, is_rising)
    best = min(tried, key=error)
    if best == _GRAM_DECADES < depth and error(best) < _WORTH_GOING_ON * error(best - 1):
        states.rewind()
        return _fit_weaker(states, training, strength, depth)
    return _solved(fitting.merged(validation), strength(best))


def _coarse_to_fine(
    last: int, error: Callable[[int], float], is_rising: Callable[[int], bool]
) -> list[int]:
    """Try every fourth decade, and bisect each gap that holds a minimum. Returns all it tried.

    Bisection alone would not do: the error often rises a little before it falls much further.
    """
    coarse = sorted({last, *range(last, _STRIDE, -_STRIDE)})
    rising = {decades: is_rising(decades) for decades in coarse}
    gaps = [(0, coarse[0] - 1)] if rising[coarse[0]] else []
    for low, high in pairwise(coarse):
        ends_lower = error(high) < error(low)
        if (ends_lower or not rising[low]) and (rising[high] or not ends_lower):
            gaps.append((low + 1, high - 1))
    tried = coarse
    for low, high in gaps:
        while low <= high:
            middle = (low + high + 1) // 2
            tried.append(middle)
            low, high = (low, middle - 1) if is_rising(middle) else (middle + 1, high)
    return sorted(tried)


def _fit_weaker(
    states: States, training: TrainingSet, strength: Callable[[int], float], depth: int
) -> Fit:
    """Go on below the reach of the Gram matrix, for as long as that pays."""
    parts = training.fitting_and_validation()
    fitting, validation = Factor.of(states, training.targets, parts)
    best, least = _GRAM_DECADES, math.inf
    for decades in range(_GRAM_DECADES, depth + 1):
        error = validation.squared_error(fitting.solve(strength(decades)))
        if error >= _WORTH_GOING_ON * least:
            break
        best, least = decades, error
    fitting.merge(validation)
    return _polished(fitting, strength(best), states, training)


def fit_for_free_runs(
    states: States, training: TrainingSet, free_run_error: Callable[[Fitted], float], depth: int
) -> Fit:
    """At the strength whose free runs on the validation rows stay closest to the truth."""
    parts = training.fitting_and_validation()
    fitting, validation = Factor.of(states, training.targets, parts)
    strength = functools.partial(_strength, fitting.trace)
    errors: dict[int, float] = {}
    for decades in range(_FREE_RUN_STRIDE, depth + 1, _FREE_RUN_STRIDE):
        errors[decades] = free_run_error(fitting.solve(strength(decades)))
        best = min(errors, key=errors.__getitem__)
        if decades > _GRAM_DECADES and decades - best >= _FREE_RUN_PATIENCE * _FREE_RUN_STRIDE:
            break
    fitting.merge(validation)
    return _polished(fitting, strength(best), states, training)


def _strength(trace: float, decades: int) -> float:
    return float(f"1e{math.ceil(math.log10(trace or 1.0)) - decades}")


def _solved(moments: Moments, strength: float) -> Fit:
    tolerance = rounding_error(moments.trace, strength)
    return Fit(moments.solve(strength), {"ridge_strength": strength}, {}, tolerance)


def _polished(factor: Factor, strength: float, states: States, training: TrainingSet) -> Fit:
    """A fit that is nearly exact gains a digit from one step of iterative refinement."""
    readout, size = factor.solve(strength), np.square(training.targets[training.usable]).sum()
    if factor.squared_error(readout) < _NEARLY_EXACT**2 * size:
        states.rewind()
        (left,) = Factor.of(states, training.targets, [training.usable], less=readout)
        readout = readout.plus(left.solve(strength, less=readout))
    return Fit(readout, {"ridge_strength": strength}, {})

"""Scale the hypercube's weights to a spectral radius, by the original's very procedure.

The radius is that of the linear map on all remembered states, so it is not proportional to the
scale. An exact eigensolver would give a slightly different scale, and different tables.
"""

from typing import NamedTuple

import numpy as np

from ...errors import CellError
from ...numerics.arrays import Float32, Float64, aligned_copy
from ...numerics.jit import kernel
from ...numerics.tiles import WIDTH, load, store
from ..kernels.norm import Norm, log_length, new_norm, update_norm
from .recurrence import RECURRENCE, History, Weights, arrange

_MAX_STEPS, _SETTLING_STEPS, _LOOK_BACK, _STEADY = 1500, 32, 50, 1e-4
_MAX_ESTIMATES, _TOLERANCE = 20, 1e-3
# Estimates are noisy, so about one search in 100 ends a little off. The original keeps those too.
_LARGEST_MISS = 1e-2

_, _new_history, _remember, _sum_up, _rescale = RECURRENCE


class Calibration(NamedTuple):
    scale: float
    realized_radius: float


@kernel
def _estimate(
    weights: Weights,
    history: History,
    norm: Norm,
    newest: Float32,
    step: int,
    scale: float,
    means: Float64,
) -> tuple[float, int]:
    """Power iteration from `step` on: the geometric mean of the growth, and the step reached."""
    settled, counted = 0.0, 0
    for iteration in range(1, _MAX_STEPS + 1):
        _remember(history, step, newest)
        step += 1
        _sum_up(weights, history, step, newest)
        for at in range(0, newest.size, WIDTH):
            store(newest, at, 0, load(newest, at, 0, 1) * scale)
        factor = update_norm(norm, step, newest, 0)
        if factor != 1:
            _rescale(history, 0, factor)
        length = log_length(norm, 0)
        if not np.isfinite(length):
            return 0.0, step
        counted = iteration - _SETTLING_STEPS
        if counted <= 0:
            settled = length
            continue
        means[counted] = mean = np.exp((length - settled) / counted)
        if counted > _LOOK_BACK and abs(mean - means[counted - _LOOK_BACK]) < _STEADY * mean:
            break
    return means[counted], step


def calibrate(weights: Float32, probe: Float32, target: float) -> Calibration:
    laid_out = arrange(weights)
    history, norm = _new_history(laid_out, 1), new_norm(weights.shape[1])
    newest, means, step = aligned_copy(probe[None]), np.zeros(_MAX_STEPS), 0
    norm.squares[0] = 1

    last_scale = 1.0
    last_radius, step = _estimate(laid_out, history, norm, newest, step, last_scale, means)
    scale = target / last_radius
    for left in reversed(range(_MAX_ESTIMATES)):
        radius, step = _estimate(laid_out, history, norm, newest, step, scale, means)
        if abs(radius - target) <= (_TOLERANCE if left else _LARGEST_MISS) * target:
            return Calibration(scale, radius)
        if radius == 0:
            break
        if abs(radius - last_radius) < 1e-12:
            proposal = scale * target / radius
        else:
            proposal = scale - (radius - target) * (scale - last_scale) / (radius - last_radius)
        last_scale, last_radius = scale, radius
        scale = min(max(proposal, scale / 4), scale * 4)
    raise CellError(
        f"calibration reached a spectral radius of {radius:.4g}, not {target:g}; "
        "try a radius nearer 1 or a smaller history_depth"
    )

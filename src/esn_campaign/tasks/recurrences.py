"""The difference and differential equations behind the standard tasks, in float64.

The chaotic ones use only +, × and ÷, so that their whole course is the same on every CPU.
"""

import numpy as np

from ..numerics.arrays import Float64
from ..numerics.jit import inline, kernel


@kernel
def narma(
    u: Float64, y: Float64, order: int, lag: int, abd: tuple[float, float, float], squash: bool
) -> None:
    """Fill y from `order` on. The first `order` entries of both arrays are the past."""
    a, b, d = abd
    for t in range(order, len(y)):
        recent = 0.0
        for i in range(t - order, t):
            recent += y[i]
        value = a * y[t - 1] + b * y[t - 1] * recent + 1.5 * u[t - lag] * u[t] + d
        y[t] = np.tanh(value) if squash else value


@inline
def _production(x: float) -> float:
    fifth = x * x * (x * x) * x
    return 0.2 * x / (1 + fifth * fifth)


@kernel
def mackey_glass(x: Float64, delay: int, step: float) -> None:
    """Fill x after its first `delay` + 1 entries, by Runge–Kutta with a linear delayed term."""
    for t in range(delay, len(x) - 1):
        early, late = x[t - delay], x[t - delay + 1]
        middle = _production((early + late) / 2)
        k1 = _production(early) - 0.1 * x[t]
        k2 = middle - 0.1 * (x[t] + step / 2 * k1)
        k3 = middle - 0.1 * (x[t] + step / 2 * k2)
        k4 = _production(late) - 0.1 * (x[t] + step * k3)
        x[t + 1] = x[t] + step / 6 * (k1 + 2 * k2 + 2 * k3 + k4)


_Point = tuple[float, float, float]


@inline
def _moved(point: _Point, velocity: _Point, time: float) -> _Point:
    x, y, z = point
    return x + time * velocity[0], y + time * velocity[1], z + time * velocity[2]


@inline
def _lorenz_velocity(point: _Point) -> _Point:
    x, y, z = point
    return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


@kernel
def lorenz(path: Float64, step: float, steps_per_row: int) -> None:
    """Fill `path` from its first row, by Runge–Kutta."""
    point = (path[0, 0], path[0, 1], path[0, 2])
    for row in range(1, len(path)):
        for _ in range(steps_per_row):
            k1 = _lorenz_velocity(point)
            k2 = _lorenz_velocity(_moved(point, k1, step / 2))
            k3 = _lorenz_velocity(_moved(point, k2, step / 2))
            k4 = _lorenz_velocity(_moved(point, k3, step))
            point = _moved(point, _moved(_moved(_moved(k1, k2, 2.0), k3, 2.0), k4, 1.0), step / 6)
        path[row, 0], path[row, 1], path[row, 2] = point

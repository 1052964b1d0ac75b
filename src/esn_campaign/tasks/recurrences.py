"""The difference and differential equations behind the standard tasks, in float64.

The chaotic ones use only +, × and ÷, so that their trajectories are the same on every CPU.
"""

from collections.abc import Callable

import numpy as np

from ..numerics.arrays import Float64
from ..numerics.jit import inline, kernel, once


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
    """Fill x after its first `delay` + 1 entries, by Runge–Kutta.

    The delayed term is interpolated linearly at the half step.
    """
    for t in range(delay, len(x) - 1):
        early, late = x[t - delay], x[t - delay + 1]
        middle = _production((early + late) / 2)
        k1 = _production(early) - 0.1 * x[t]
        k2 = middle - 0.1 * (x[t] + step / 2 * k1)
        k3 = middle - 0.1 * (x[t] + step / 2 * k2)
        k4 = _production(late) - 0.1 * (x[t] + step * k3)
        x[t + 1] = x[t] + step / 6 * (k1 + 2 * k2 + 2 * k3 + k4)


@inline
def _lorenz(p: Float64, forcing: float, velocity: Float64) -> None:
    x, y, z = p[0], p[1], p[2]
    velocity[0], velocity[1], velocity[2] = 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


@inline
def _rossler(p: Float64, forcing: float, velocity: Float64) -> None:
    x, y, z = p[0], p[1], p[2]
    velocity[0], velocity[1], velocity[2] = -y - z, x + 0.2 * y, 0.2 + z * (x - 5.7)


@inline
def _lorenz96(p: Float64, forcing: float, velocity: Float64) -> None:
    for i in range(-1, len(p) - 1):  # negative indices close the ring
        velocity[i] = (p[i + 1] - p[i - 2]) * p[i - 1] - p[i] + forcing


_VELOCITIES = {"lorenz": _lorenz, "rossler": _rossler, "lorenz96": _lorenz96}


@once
def integrator(system: str) -> Callable[..., None]:
    """Return the compiled fourth-order Runge–Kutta integrator of a system."""
    velocity = _VELOCITIES[system]

    def runge_kutta(
        path: Float64, step: float, steps_per_row: int, forcing: float, scratch: Float64
    ) -> None:
        """Fill `path` from its first row. `scratch` has room for three more rows."""
        slope, total, trial = scratch[0], scratch[1], scratch[2]
        for row in range(1, len(path)):
            point = path[row]
            for i in range(len(point)):
                point[i] = path[row - 1, i]
            for _ in range(steps_per_row):
                velocity(point, forcing, slope)
                for i in range(len(point)):
                    total[i] = slope[i]
                for reach, weight in ((step / 2, 2.0), (step / 2, 2.0), (step, 1.0)):
                    for i in range(len(point)):
                        trial[i] = point[i] + reach * slope[i]
                    velocity(trial, forcing, slope)
                    for i in range(len(point)):
                        total[i] += weight * slope[i]
                for i in range(len(point)):
                    point[i] += step / 6 * total[i]

    return kernel(runge_kutta, system)

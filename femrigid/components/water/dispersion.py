"""The length of waves that a current carries: (ω - k U)² = g k tanh(k depth)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from femrigid.components.water.waves import Waves, wave_numbers

# Newton's method only halves its error at the double root, where the current just stops a wave.
_MOST_ITERATIONS = 80


class SeaState(NamedTuple):
    """The waves that a model runs in."""

    waves: np.ndarray  # rows of amplitude, kx, ky, angular frequency at a fixed point, and phase
    depth: float  # m; infinite in deep water
    current: float  # m/s along the heading, which carries the waves
    superposed: bool
    blocked: float = 0.0  # the fraction of the energy that the current keeps away


def sea_state(
    waves: Waves | None, depth: float, gravity: float, current: Sequence[float], superposed: bool
) -> SeaState:
    """`current` is that at the surface, in m/s and world axes. Blocked waves are left out."""
    if waves is None:
        return SeaState(np.zeros((0, 5)), depth, 0.0, superposed)
    amplitude, omega, phase = waves._spectrum()
    east, north = math.cos(waves.heading), math.sin(waves.heading)
    along = 0.0 if superposed else float(east * current[0] + north * current[1])
    k = carried_wave_numbers(omega, depth, gravity, along)
    lost, energy = np.isnan(k), amplitude**2
    blocked = energy[lost].sum() / energy.sum() if energy.any() else 0.0
    table = np.column_stack([amplitude, k * east, k * north, omega, phase])
    return SeaState(table[~lost], depth, along, superposed, blocked)


def carried_wave_numbers(
    omega: np.ndarray, depth: float, gravity: float, current: float
) -> np.ndarray:
    """The least roots k in rad/m, or NaN where the current outruns the waves' energy."""
    if not current:
        return wave_numbers(omega, depth, gravity)
    with np.errstate(invalid="ignore", divide="ignore"):
        k = (2 * omega / (gravity**0.5 + np.sqrt(gravity + 4 * current * omega))) ** 2
        if math.isinf(depth):
            return k
        # A bed only slows waves, and ω is concave in k, so each step stays below the root.
        for _ in range(_MOST_ITERATIONS):
            tanh = np.tanh(k * depth)
            intrinsic = np.sqrt(gravity * k * tanh)
            group = gravity * (tanh + k * depth * (1 - tanh**2)) / (2 * intrinsic) + current
            step = np.where(group > 0, (omega - k * current - intrinsic) / group, np.nan)
            k = k + step
            if not (abs(step) > 1e-14 * k).any():
                break
    return k

"""The length of waves that a current carries: (ω - k U)² = g k tanh(k depth)."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from femrigid.components.water.waves import Waves, wave_numbers

# Newton's method only halves its error at the double root, where the current just stops a wave.
_MOST_ITERATIONS = 80


class SeaState(NamedTuple):
    """The waves that a model runs in."""

    waves: np.ndarray  # rows of amplitude, kx, ky, angular frequency at a fixed point, and phase
    ramps: np.ndarray  # s, of each
    depth: float  # m; infinite in deep water
    current: np.ndarray  # (2,), m/s: the one that carries the waves
    superposed: bool
    blocked: float = 0.0  # the fraction of the energy that the current keeps away
    opposing: float = 0.0  # m/s of it against those waves, at most


def sea_state(
    trains: Sequence[Waves], depth: float, gravity: float, current: Any, superposed: bool
) -> SeaState:
    """`current` is that at the surface, in m/s and world axes. Blocked waves are left out."""
    carrier, parts = np.array(current[:2], float) * (not superposed), [np.zeros((7, 0))]
    for train in trains:
        *waves, turn, origin = train._spectrum()
        parts.append(
            np.array(np.broadcast_arrays(*waves, train.heading + turn, *origin, train.ramp))
        )
    amplitude, omega, phase, heading, x, y, ramps = np.hstack(parts)
    east, north = np.cos(heading), np.sin(heading)
    along = east * carrier[0] + north * carrier[1]
    k = carried_wave_numbers(omega, depth, gravity, along)
    lost, energy = np.isnan(k), amplitude**2
    blocked = energy[lost].sum() / energy.sum() if energy.any() else 0.0
    phase = phase - k * (east * x + north * y)
    table, opposing = np.column_stack([amplitude, k * east, k * north, omega, phase]), -along[lost]
    return SeaState(
        table[~lost], ramps[~lost], depth, carrier, superposed, blocked, opposing.max(initial=0)
    )


def carried_wave_numbers(
    omega: np.ndarray, depth: float, gravity: float, current: np.ndarray
) -> np.ndarray:
    """The least roots k in rad/m, or NaN where the current outruns the waves' energy."""
    if not current.any():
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

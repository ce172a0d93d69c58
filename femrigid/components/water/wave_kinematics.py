"""Linear waves that share one heading, summed four at a time.

Sines and exponentials are polynomials on SIMD lanes, good to 1e-9: a call into the C library for
each wave would cost ten times as much.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from femrigid._numba.jit import inline, routine
from femrigid._numba.lanes import lane_sum
from femrigid._numba.simd import Vec, splat, vec4, zero
from femrigid._numba.structs import Struct, VecRows, aligned

# A wave that has decayed by this many factors of e with depth is left out.
_DEAD = 16.0
_ROUNDER = 1.5 * 2.0**52  # adding it drops a number's fraction
_LEAST_EXPONENT = -32.0


def _fit(function: Callable, degree: int, low: float, high: float) -> tuple[float, ...]:
    series = Chebyshev.interpolate(function, degree, (low, high))
    return tuple(series.convert(kind=Polynomial).coef[::-1].tolist())


_SINE = _fit(lambda x: np.sin(np.pi * x**0.5) / x**0.5, 5, 0, 0.25)
_COSINE = _fit(lambda x: np.cos(np.pi * x**0.5), 6, 0, 0.25)
_EXPONENTIAL = _fit(lambda x: np.exp(x / 32), 8, _LEAST_EXPONENT, 0)


class Sea(Struct):
    """Waves in order of wave number. `s` runs along their heading, from the system's reference."""

    # A row for each four: amplitude a, wave number k, ω at a fixed point, phase, the speed
    # a σ / (1 - exp(-2 k depth)), and σ / k. σ = ω - k `current` is the intrinsic frequency.
    waves: VecRows
    depth: float  # infinite in deep water
    ramp: float  # s
    crest: float  # m: the surface is never farther from its still level
    current: float  # m/s along the heading, which carries the waves
    superposed: int  # whether all terms of second order in the flow are left out

    @classmethod
    def of(
        cls, waves: np.ndarray, depth: float, ramp: float, current: float, superposed: bool
    ) -> "Sea":
        """From rows of amplitude, wave number, angular frequency and phase."""
        count = len(waves)
        table = np.pad(waves, ((0, -count % 4), (0, 0)), "edge" if count else "constant")
        table[count:, 0] = 0.0
        amplitude, k, omega, _ = table.T
        intrinsic = omega - k * current
        speed = -amplitude / np.expm1(-2 * k * depth) * intrinsic
        rows = aligned(len(table) // 4, 6, 4)
        rows[:] = np.column_stack([table, speed, intrinsic / k]).reshape(-1, 4, 6).mT
        sea = cls(waves=rows, depth=depth, ramp=ramp, crest=amplitude.sum())
        sea.set(current=current, superposed=superposed)
        return sea


@inline
def _polynomial(coefficients: tuple[float, ...], x: Vec) -> Vec:
    total = splat(coefficients[0])
    for i in range(1, len(coefficients)):
        total = total * x + coefficients[i]
    return total


@inline
def _cosine_and_sine(angle: Vec) -> tuple[Vec, Vec]:
    turns = angle * (0.5 / math.pi)
    turns -= (turns + _ROUNDER) - _ROUNDER
    square = turns * turns
    half_sine, half_cosine = turns * _polynomial(_SINE, square), _polynomial(_COSINE, square)
    return 1.0 - 2.0 * half_sine * half_sine, 2.0 * half_sine * half_cosine


@inline
def _decay(exponent: Vec) -> Vec:
    """exp of what is not positive."""
    value = _polynomial(_EXPONENTIAL, max(exponent, _LEAST_EXPONENT))
    for _ in range(5):
        value *= value
    return value


@inline
def growth(sea: Sea, time: float) -> float:
    """The fraction of their height that the waves have reached."""
    if time >= sea.ramp or sea.ramp == 0.0:
        return 1.0
    return 0.5 - 0.5 * math.cos(math.pi * max(time, 0.0) / sea.ramp)


@inline
def growth_rate(sea: Sea, time: float) -> float:
    if not 0.0 < time < sea.ramp:
        return 0.0
    return 0.5 * math.pi / sea.ramp * math.sin(math.pi * time / sea.ramp)


@routine
def kinematics(sea: Sea, s: float, z: float, time: float, level: bool) -> tuple[Vec, Vec, Vec, Vec]:
    """The full-grown waves at a height `z` from -depth to 0 over the still level.

    Gives the velocity and its rate at a fixed point, each as (along, up, d along / ds,
    d along / dz). Then (elevation, slope, linear pressure over density), of which the first two
    need `level`. Then (d² along / ds², d² along / ds dz).
    """
    u = w = u_s = u_z = u_ss = u_sz = du = dw = du_s = du_z = height = slope = pressure = zero()
    for j in range(len(sea.waves)):
        wave = sea.waves[j]
        k, omega = wave[1], wave[2]
        if k[0] * z < -_DEAD and not level:
            break
        cosine, sine = _cosine_and_sine(k * s + (wave[3] - omega * time))
        height += wave[0] * cosine
        slope -= wave[0] * k * sine
        speed = wave[4]
        cosh = sinh = speed * _decay(k * z)
        if k[0] * (z + 2 * sea.depth) < _DEAD:
            mirrored = speed * _decay(k * -(z + 2 * sea.depth))
            cosh, sinh = cosh + mirrored, sinh - mirrored
        cc, cs, sc, ss = cosh * cosine, cosh * sine, sinh * cosine, sinh * sine
        u, w, u_s, u_z = u + cc, w + ss, u_s - k * cs, u_z + k * sc
        du, dw = du + omega * cs, dw - omega * sc
        du_s, du_z = du_s + (k * omega) * cc, du_z + (k * omega) * ss
        u_ss, u_sz = u_ss - (k * k) * cc, u_sz - (k * k) * ss
        pressure += wave[5] * cc
    return (
        vec4(lane_sum(u), lane_sum(w), lane_sum(u_s), lane_sum(u_z)),
        vec4(lane_sum(du), lane_sum(dw), lane_sum(du_s), lane_sum(du_z)),
        vec4(lane_sum(height), lane_sum(slope), lane_sum(pressure), 0.0),
        vec4(lane_sum(u_ss), lane_sum(u_sz), 0.0, 0.0),
    )

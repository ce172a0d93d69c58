"""Sines and exponentials as polynomials on SIMD lanes, good to 1e-9.

A call into the C library for each lane would cost ten times as much.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from femrigid._numba.jit import inline
from femrigid._numba.simd import Vec, splat

_ROUNDER = 1.5 * 2.0**52  # adding it drops a number's fraction
_LEAST_EXPONENT = -32.0


def _fit(function: Callable, degree: int, low: float, high: float) -> tuple[float, ...]:
    series = Chebyshev.interpolate(function, degree, (low, high))
    return tuple(series.convert(kind=Polynomial).coef[::-1].tolist())


_SINE = _fit(lambda x: np.sin(np.pi * x**0.5) / x**0.5, 5, 0, 0.25)
_COSINE = _fit(lambda x: np.cos(np.pi * x**0.5), 6, 0, 0.25)
_EXPONENTIAL = _fit(lambda x: np.exp(x / 32), 8, _LEAST_EXPONENT, 0)


@inline
def _polynomial(coefficients: tuple[float, ...], x: Vec) -> Vec:
    total = splat(coefficients[0])
    for i in range(1, len(coefficients)):
        total = total * x + coefficients[i]
    return total


@inline
def cosine_and_sine(angle: Vec) -> tuple[Vec, Vec]:
    turns = angle * (0.5 / math.pi)
    turns -= (turns + _ROUNDER) - _ROUNDER
    square = turns * turns
    half_sine, half_cosine = turns * _polynomial(_SINE, square), _polynomial(_COSINE, square)
    return 1.0 - 2.0 * half_sine * half_sine, 2.0 * half_sine * half_cosine


@inline
def decay(exponent: Vec) -> Vec:
    """exp of what is not positive."""
    value = _polynomial(_EXPONENTIAL, max(exponent, _LEAST_EXPONENT))
    for _ in range(5):
        value *= value
    return value

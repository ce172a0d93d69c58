"""Elementary functions on SIMD lanes.

They are polynomials, where a call into the C library for each lane would cost ten times as much.
`cosine_and_sine` and `decay` are good to 1e-9, and the rest to rounding.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from femrigid._numba.jit import inline, select
from femrigid._numba.simd import Vec, splat, vec4

_ROUNDER = 1.5 * 2.0**52  # adding it drops a number's fraction
_LEAST_EXPONENT = -32.0


def _fit(function: Callable, degree: int, low: float, high: float) -> tuple[float, ...]:
    series = Chebyshev.interpolate(function, degree, (low, high))
    return tuple(series.convert(kind=Polynomial).coef[::-1].tolist())


_SINE = _fit(lambda x: np.sin(np.pi * x**0.5) / x**0.5, 5, 0, 0.25)
_COSINE = _fit(lambda x: np.cos(np.pi * x**0.5), 6, 0, 0.25)
_EXPONENTIAL = _fit(lambda x: np.exp(x / 32), 8, _LEAST_EXPONENT, 0)
_ARC_SINE = _fit(lambda x: np.arcsin(x**0.5) / x**0.5, 12, 0, 0.25)
_TAYLOR = tuple((-1) ** (n // 2) / math.factorial(n) for n in range(21, -1, -1))
_ODD, _EVEN = _TAYLOR[::2], _TAYLOR[1::2]
_PI = float(np.float32(math.pi))  # its whole multiples are exact
_REST_OF_PI = math.sin(math.pi) + (math.pi - _PI)


@inline
def _rounded(x: Vec) -> Vec:
    return (x + _ROUNDER) - _ROUNDER


@inline
def _polynomial(coefficients: tuple[float, ...], x: Vec) -> Vec:
    total = splat(coefficients[0])
    for i in range(1, len(coefficients)):
        total = total * x + coefficients[i]
    return total


@inline
def cosine_and_sine(angle: Vec) -> tuple[Vec, Vec]:
    turns = angle * (0.5 / math.pi)
    turns -= _rounded(turns)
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


@inline
def _reduced(angle: Vec) -> tuple[Vec, Vec]:
    """Less whole half turns, and the sign that those give."""
    halves = _rounded(angle * (1.0 / math.pi))
    odd = abs(halves - 2.0 * _rounded(0.5 * halves))
    return angle - halves * _PI - halves * _REST_OF_PI, 1.0 - 2.0 * odd


@inline
def sin(angle: Vec) -> Vec:
    x, sign = _reduced(angle)
    return sign * x * _polynomial(_ODD, x * x)


@inline
def cos(angle: Vec) -> Vec:
    x, sign = _reduced(angle)
    return sign * _polynomial(_EVEN, x * x)


@inline
def acos(x: Vec) -> Vec:
    # By the arc sine of at most 1/2: that of x itself, or of the sine of half the angle.
    size = abs(x)
    square = select(size - 0.5, 0.5 - 0.5 * size, x * x)
    arc = select(size - 0.5, math.sqrt(square), size) * _polynomial(_ARC_SINE, square)
    acute = select(size - 0.5, 2.0 * arc, 0.5 * math.pi - arc)
    return select(x, acute, math.pi - acute)


@inline
def cosine_and_sinc(square: float) -> tuple[float, float]:
    """cos x and sin(x) / x, from an x² of up to 1/4."""
    both = splat(0.0)
    for n in range(3, len(_ODD)):
        both = both * square + vec4(_EVEN[n], _ODD[n], 0.0, 0.0)
    return both[0], both[1]

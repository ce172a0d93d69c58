# Generated from components.sheaves.laws.sheave_forces. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import inline, select


@inline
def capstan(first: Any, second: Any, speed: Any, mu: Any, angle: Any, ea: Any, density: Any) -> Any:
    s11 = (select(angle, angle, 0.0)) * mu
    s13 = math.tanh((0.5 * s11))
    s1 = select((ea - 1e-300), ea, 1e-300)
    s5 = 1.0 + 0.5 * ((1.0 / s1) * (first + second))
    s8 = first + second - 2.0 * (s5 * (speed * speed) * density)
    s14 = s13 * s5 * (select(s8, s8, 0.0))
    return (s14, (s13 * s5))


@inline
def drum_force(tension: Any, speed: Any, ea: Any, density: Any) -> Any:
    s1 = select((ea - 1e-100), ea, 1e-100)
    s2 = 1.0 / s1
    s3 = s2 * tension
    s6 = speed * speed
    s7 = 1.0 + s3
    s8 = s7 * s7
    s10 = ((1.0 + 0.5 * s3) * tension) - 0.5 * (s6 * s8 * density)
    s12 = 1.0 + s3 - (s2 * s6 * s7 * density)
    return (s10, s12, -(s8 * density * speed))


@inline
def outlet_tension(force: Any, speed: Any, ea: Any, density: Any) -> Any:
    s2 = select((ea - 1e-100), ea, 1e-100)
    s3 = 1.0 / s2
    s0 = speed * speed
    s6 = 1.0 / ((s0 * s3 * density) - 1.0)
    s8 = force + 0.5 * (s0 * density)
    s10 = 2.0 * (s3 * s6 * s8) - 1.0
    s13 = math.sqrt((-(select(-s10, s10, 0.0))) + 1e-60)
    return (-2.0 * ((1.0 / (1.0 + s13)) * s6 * s8),)

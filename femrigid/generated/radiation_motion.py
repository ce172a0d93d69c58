# Generated from components.potential_flow.laws.radiation_motion. Change that and run `make generate`.
from typing import Any

from femrigid._numba.jit import inline


@inline
def yaw_motion(r0x: Any, r0y: Any, r0z: Any, r1x: Any, r1y: Any, r1z: Any, r2x: Any, r2y: Any, r2z: Any, m0x: Any, m0y: Any, m0z: Any, m1x: Any, m1y: Any, m1z: Any, m2x: Any, m2y: Any, m2z: Any, m3x: Any, m3y: Any, m3z: Any, ux: Any, uy: Any, uz: Any, dux: Any, duy: Any, duz: Any) -> Any:
    s1 = 1.0 / (1.000000000001 + r2z)
    s2 = m0x - ux
    s3 = r0x + r1y
    s5 = m0y - uy
    s6 = r0y - r1x
    s8 = (s1 * s2 * s3) + (s1 * s5 * s6)
    s11 = (s1 * s3 * s5) - (s1 * s2 * s6)
    s15 = (s1 * s3 * m2x) + (s1 * s6 * m2y)
    s18 = (s1 * s6 * m2x) - (s1 * s3 * m2y)
    s19 = dux - m1x
    s21 = duy - m1y
    s27 = (m2x * r2x) + (m2y * r2y) + ((1.0 + r2z) * m2z)
    s29 = (s1 * s19 * s3) + (s1 * s21 * s6) - (s1 * s11 * s27)
    s33 = (s1 * s21 * s3) + (s1 * s27 * s8) - (s1 * s19 * s6)
    s38 = (s1 * s3 * m3x) + (s1 * s6 * m3y) - (s1 * s18 * s27)
    s42 = (s1 * s6 * m3x) + (s1 * s15 * s27) - (s1 * s3 * m3y)
    return (s8, s11, (m0z - uz), s15, -s18, m2z, -s29, -s33, -(duz - m1z), s38, -s42, m3z)

# Generated from components.gravity.laws.oblate_pull. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import inline


@inline
def acceleration(mu: Any, oblateness: Any, x: Any, y: Any, z: Any) -> Any:
    s2 = z * z
    s0 = x * x
    s1 = y * y
    s3 = s0 + s1 + s2
    s9 = 1.0 / s3
    s11 = 3.0 * (s2 * s9) - 1.0
    s7 = 1.0 / (2.0 * s0 + 2.0 * s1 + 2.0 * s2)
    s8 = s7 * s7
    s13 = s9 * s9
    s15 = 4.0 * (s11 * s8 * oblateness * x) + 6.0 * (s13 * s2 * s7 * oblateness * x)
    s5 = 1.0 / (math.sqrt(s3 + 1e-60))
    s17 = s5 * s5 * s5
    s19 = (s11 * s7 * oblateness) - 1.0
    s21 = (s15 * s5 * mu) + (s17 * s19 * mu * x)
    s24 = 4.0 * (s11 * s8 * oblateness * y) + 6.0 * (s13 * s2 * s7 * oblateness * y)
    s27 = (s24 * s5 * mu) + (s17 * s19 * mu * y)
    s31 = 6.0 * (s13 * (z * z * z)) - 6.0 * (s9 * z)
    s34 = (s31 * s7 * oblateness) + 4.0 * (s11 * s8 * oblateness * z)
    s37 = (s34 * s5 * mu) + (s17 * s19 * mu * z)
    return (s21, s27, s37)

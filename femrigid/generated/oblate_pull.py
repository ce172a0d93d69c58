# Generated from components.gravity.laws.oblate_pull. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import inline


@inline
def acceleration(mu: Any, oblateness: Any, x: Any, y: Any, z: Any) -> Any:
    s2 = z * z
    s3 = (x * x) + (y * y) + s2
    s6 = 1.0 / s3
    s7 = s6 * s6
    s9 = 3.0 * (s2 * s6) - 1.0
    s12 = (s7 * s9 * oblateness * x) + 3.0 * (s2 * s6 * s7 * oblateness * x)
    s5 = 1.0 / (math.sqrt(s3 + 1e-60))
    s14 = s5 * s5 * s5
    s16 = 0.5 * (s6 * s9 * oblateness) - 1.0
    s18 = (s12 * s5 * mu) + (s14 * s16 * mu * x)
    s21 = (s7 * s9 * oblateness * y) + 3.0 * (s2 * s6 * s7 * oblateness * y)
    s24 = (s21 * s5 * mu) + (s14 * s16 * mu * y)
    s29 = (((z * z * z) * s7) - (s6 * z)) * s6 * oblateness
    s31 = (s7 * s9 * oblateness * z) + 3.0 * s29
    s34 = (s31 * s5 * mu) + (s14 * s16 * mu * z)
    return (s18, s24, s34)

# Generated from components.magnetism.laws.dipole_field. Change that and run `make generate`.
from typing import Any

from femrigid._numba.jit import inline


@inline
def field(mx: Any, my: Any, mz: Any, cosine: Any, sine: Any, x: Any, y: Any, z: Any, distance: Any) -> Any:
    s0 = 1.0 / distance
    s1 = s0 * s0 * s0
    s7 = cosine * my
    s8 = mx * sine
    s2 = my * sine
    s3 = cosine * mx
    s11 = (s0 * (s7 + s8) * y) + (s0 * mz * z) - (s0 * (s2 - s3) * x)
    s14 = s1 * (s2 + 3.0 * (s0 * s11 * x) - s3)
    s17 = s1 * (s7 + s8 - 3.0 * (s0 * s11 * y))
    s20 = s1 * (mz - 3.0 * (s0 * s11 * z))
    return (s14, -s17, -s20)

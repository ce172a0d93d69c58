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
    s11 = 3.0 * (s0 * (s7 + s8) * y) + 3.0 * (s0 * mz * z) - 3.0 * (s0 * (s2 - s3) * x)
    return ((s1 * ((s0 * s11 * x) + s2 - s3)), -(s1 * (s7 + s8 - (s0 * s11 * y))), -(s1 * (mz - (s0 * s11 * z))))

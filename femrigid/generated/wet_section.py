# Generated from components.members.laws.wet_section. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import inline


@inline
def wet_section(x: Any) -> Any:
    s3 = math.sqrt((-((x * x) - 1.0)) + 1e-60)
    s4 = s3 * x
    s7 = 0.5 + 0.3183098861837907 * (s4 + (math.asin(x)))
    return (s7, 0.2122065907891938 * (s3 * s3 * s3), 0.6366197723675814 * s3, -0.6366197723675814 * s4)

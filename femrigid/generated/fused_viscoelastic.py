# Generated from components.fused_tether.laws.fused_viscoelastic. Change that and run `make generate`.
from typing import Any

from femrigid._numba.jit import inline, select


@inline
def spring(x: Any, ratio: Any, slope: Any, weight: Any, rate: Any) -> Any:
    s2 = ((select(x, x, 0.0)) * slope) + ratio
    s4 = 1.0 / s2
    s6 = (s4 - 1.0) * x
    s9 = s4 * (1.0 / weight) * (weight - 1.0) * x
    return ((s2 * weight), -(s6 - s9), -s6)


@inline
def state_rate(x: Any, ratio: Any, slope: Any, weight: Any, rate: Any, tension: Any, ea: Any) -> Any:
    s9 = select((ea - 1e-300), ea, 1e-300)
    s0 = select(x, x, 0.0)
    s3 = 1.0 / ((s0 * slope) + ratio)
    s6 = 1.0 + (s0 * (s3 * s3) * slope) - s3
    s13 = (((1.0 / s9) * tension) - x) * (1.0 / s6) * rate
    return (s13,)

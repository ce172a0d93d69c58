# Generated from components.fused_tether.laws.fused_tether. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import inline, select


@inline
def span(chord_x: Any, chord_y: Any, chord_z: Any, slip_x: Any, slip_y: Any, slip_z: Any) -> Any:
    s3 = (chord_x * chord_x) + (chord_y * chord_y) + (chord_z * chord_z)
    s4 = math.sqrt(s3 + 1e-60)
    s5 = 1.0 / s4
    s12 = (chord_y * slip_y) + (chord_z * slip_z) + (chord_x * slip_x)
    return ((s5 * chord_x), (s5 * chord_y), (s5 * chord_z), s4, (s12 * s5))


@inline
def pull(length: Any, rate: Any, rest: Any, per_rest: Any, ea: Any, ba: Any, buckling: Any) -> Any:
    s2 = (length - rest) * ea * per_rest
    s3 = s2 + buckling
    s0 = ba * per_rest * rate
    s5 = s0 + s2 + buckling
    s6 = select(-(s0 - 1000.0 * s3), s5, 1001.0 * s3)
    s8 = buckling - (select(s6, s6, 0.0))
    return (-s8, s3, s5, (ba * per_rest))

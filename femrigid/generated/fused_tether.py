# Generated from components.fused_tether.laws.fused_tether. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import inline, select


@inline
def pull(chord_x: Any, chord_y: Any, chord_z: Any, slip_x: Any, slip_y: Any, slip_z: Any, rest: Any, per_rest: Any, ea: Any, ba: Any, buckling: Any) -> Any:
    s3 = (chord_x * chord_x) + (chord_y * chord_y) + (chord_z * chord_z)
    s4 = math.sqrt(s3 + 1e-60)
    s5 = 1.0 / s4
    s11 = (1.0 / (1e-300 + 0.001 * ba)) * ba
    s14 = (rest - s4) * ea * per_rest
    s15 = buckling - s14
    s16 = (1.0 + s11) * s15
    s20 = (chord_x * slip_x) + (chord_y * slip_y) + (chord_z * slip_z)
    s21 = s20 * s5 * ba * per_rest
    s23 = s21 + buckling - s14
    s24 = select(-(s21 + buckling - s14 - s16), s23, s16)
    s26 = buckling - (select(s24, s24, 0.0))
    return ((s5 * chord_x), (s5 * chord_y), (s5 * chord_z), -s26, s15, s23, (ba * per_rest))

# Generated from components.fused_tether.laws.fused_tether. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import inline, select


@inline
def pull(chord_x: Any, chord_y: Any, chord_z: Any, slip_x: Any, slip_y: Any, slip_z: Any, rest: Any, per_rest: Any, ea: Any, ba: Any, buckling: Any) -> Any:
    s3 = (chord_x * chord_x) + (chord_y * chord_y) + (chord_z * chord_z)
    s4 = math.sqrt(s3 + 1e-60)
    s5 = 1.0 / s4
    s10 = (rest - s4) * ea * per_rest
    s14 = (chord_x * slip_x) + (chord_y * slip_y) + (chord_z * slip_z)
    s15 = s14 * s5 * ba * per_rest
    s16 = s15 + 1000.0 * s10 - 1000.0 * buckling
    s17 = s15 + buckling - s10
    s18 = 1001.0 * buckling - 1001.0 * s10
    s19 = select(-s16, s17, s18)
    s21 = buckling - (select(s19, s19, 0.0))
    return ((s5 * chord_x), (s5 * chord_y), (s5 * chord_z), -s21, (buckling - s10), s17, (ba * per_rest))

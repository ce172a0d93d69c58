# Generated from components.fused_tether.laws.fused_tether. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import inline, select


@inline
def pull(chord_x: Any, chord_y: Any, chord_z: Any, slip_x: Any, slip_y: Any, slip_z: Any, rest: Any, per_rest: Any, ea: Any, ba: Any) -> Any:
    s3 = (chord_x * chord_x) + (chord_y * chord_y) + (chord_z * chord_z)
    s4 = math.sqrt(s3 + 1e-60)
    s5 = 1.0 / s4
    s14 = (chord_x * slip_x) + (chord_y * slip_y) + (chord_z * slip_z)
    s16 = ((rest - s4) * ea * per_rest) - (s14 * s5 * ba * per_rest)
    return ((s5 * chord_x), (s5 * chord_y), (s5 * chord_z), -(select(-s16, s16, 0.0)), -s16, (ba * per_rest))

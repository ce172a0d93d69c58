# Generated from components.rods.laws.rod_strain. Change that and run `make generate`.
from typing import Any

from femrigid._numba.jit import inline


@inline
def strains(r0: Any, r1: Any, r2: Any, r3: Any, r4: Any, r5: Any, r6: Any, r7: Any, r8: Any, spin_x: Any, spin_y: Any, spin_z: Any, chord_x: Any, chord_y: Any, chord_z: Any, slip_x: Any, slip_y: Any, slip_z: Any, rest: Any) -> Any:
    s0 = 1.0 / rest
    s4 = (chord_x * r0) + (chord_y * r3) + (chord_z * r6)
    s10 = (chord_x * r1) + (chord_y * r4) + (chord_z * r7)
    s15 = (chord_x * r2) + (chord_y * r5) + (chord_z * r8)
    s19 = (chord_y * spin_z) + slip_x - (chord_z * spin_y)
    s23 = (chord_z * spin_x) + slip_y - (chord_x * spin_z)
    s27 = (chord_x * spin_y) + slip_z - (chord_y * spin_x)
    s29 = (r0 * s19) + (r3 * s23) + (r6 * s27)
    s34 = (r1 * s19) + (r4 * s23) + (r7 * s27)
    s39 = (r2 * s19) + (r5 * s23) + (r8 * s27)
    return (((s0 * s4) - 1.0), (s0 * s10), (s0 * s15), (s0 * s29), (s0 * s34), (s0 * s39))

# Generated from components.contact.laws.penalty_forces. Change that and run `make generate`.
from typing import Any

from femrigid._numba.jit import inline, select


@inline
def floor_push(stiffness: Any, damping: Any, depth: Any, rate: Any) -> Any:
    s0 = depth * stiffness
    s1 = damping * rate
    s2 = 10.0 * s0 - s1
    s4 = s0 + (select(-s2, 10.0 * s0, s1))
    s6 = select(-s2, 10.0 * stiffness, 0.0)
    s8 = select(s4, (s6 + stiffness), 0.0)
    s10 = select(s4, (select(-s2, 0.0, damping)), 0.0)
    s11 = select(depth, depth, 0.0)
    return ((select(s4, s4, 0.0)), s8, s10, 0.5 * ((s11 * s11) * stiffness))


@inline
def contact_push(stiffness: Any, damping: Any, stage_depth: Any, ratio: Any, depth: Any, rate: Any) -> Any:
    s0 = select(depth, depth, 0.0)
    s1 = s0 * stiffness
    s10 = depth - 3.0 * stage_depth
    s11 = select(s10, s10, 0.0)
    s9 = ratio * ratio * ratio
    s12 = s11 * s9 * stiffness
    s13 = ratio * ratio * ratio * ratio
    s14 = depth - 4.0 * stage_depth
    s15 = select(s14, s14, 0.0)
    s16 = s13 * s15 * stiffness
    s2 = depth - stage_depth
    s3 = select(s2, s2, 0.0)
    s4 = s3 * ratio * stiffness
    s5 = ratio * ratio
    s6 = depth - 2.0 * stage_depth
    s7 = select(s6, s6, 0.0)
    s8 = s5 * s7 * stiffness
    s17 = s1 + s12 + s16 + s4 + s8
    s18 = s17 * damping * rate
    s19 = 10.0 * s1 + 10.0 * s12 + 10.0 * s16 + 10.0 * s4 + 10.0 * s8 - s18
    s20 = 10.0 * s1 + 10.0 * s12 + 10.0 * s16 + 10.0 * s4 + 10.0 * s8
    s22 = s1 + s12 + s16 + (select(-s19, s20, s18)) + s4 + s8
    s25 = (select(depth, 1.0, 0.0)) * stiffness
    s27 = (select(s2, 1.0, 0.0)) * ratio * stiffness
    s29 = (select(s6, 1.0, 0.0)) * s5 * stiffness
    s31 = (select(s10, 1.0, 0.0)) * s9 * stiffness
    s33 = s13 * (select(s14, 1.0, 0.0)) * stiffness
    s34 = 10.0 * s25 + 10.0 * s27 + 10.0 * s29 + 10.0 * s31 + 10.0 * s33
    s36 = (s25 + s27 + s29 + s31 + s33) * damping * rate
    s38 = s25 + s27 + s29 + s31 + s33 + (select(-s19, s34, s36))
    s41 = select(-s19, 0.0, (s17 * damping))
    s53 = 0.5 * ((s0 * s0) * stiffness) + 0.5 * ((s3 * s3) * ratio * stiffness) + 0.5 * ((s7 * s7) * s5 * stiffness) + 0.5 * ((s11 * s11) * s9 * stiffness) + 0.5 * (s13 * (s15 * s15) * stiffness)
    return ((select(s22, s22, 0.0)), (select(s22, s38, 0.0)), (select(s22, s41, 0.0)), s53)

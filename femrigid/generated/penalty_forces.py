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
def contact_push(stiffness: Any, damping: Any, stage_depth: Any, ratio: Any, least: Any, most: Any, depth: Any, rate: Any) -> Any:
    s0 = select(depth, depth, 0.0)
    s10 = depth - 3.0 * stage_depth
    s11 = select(s10, s10, 0.0)
    s9 = ratio * ratio * ratio
    s13 = ratio * ratio * ratio * ratio
    s14 = depth - 4.0 * stage_depth
    s15 = select(s14, s14, 0.0)
    s2 = depth - stage_depth
    s3 = select(s2, s2, 0.0)
    s5 = ratio * ratio
    s6 = depth - 2.0 * stage_depth
    s7 = select(s6, s6, 0.0)
    s17 = (s0 * stiffness) + (s11 * s9 * stiffness) + (s13 * s15 * stiffness) + (s3 * ratio * stiffness) + (s5 * s7 * stiffness)
    s18 = damping * rate
    s19 = 1.0 + s18 - most
    s21 = select(-s19, (1.0 + s18), most)
    s22 = least - s21
    s23 = select(-s22, s21, least)
    s26 = (select(depth, 1.0, 0.0)) * stiffness
    s28 = (select(s2, 1.0, 0.0)) * ratio * stiffness
    s30 = (select(s6, 1.0, 0.0)) * s5 * stiffness
    s32 = (select(s10, 1.0, 0.0)) * s9 * stiffness
    s34 = s13 * (select(s14, 1.0, 0.0)) * stiffness
    s36 = s23 * (s26 + s28 + s30 + s32 + s34)
    s38 = select(-s22, (select(-s19, damping, 0.0)), 0.0)
    s50 = ((s0 * s0) * stiffness) + ((s3 * s3) * ratio * stiffness) + ((s7 * s7) * s5 * stiffness) + ((s11 * s11) * s9 * stiffness) + (s13 * (s15 * s15) * stiffness)
    return ((s17 * s23), s36, (s17 * s38), 0.5 * s50)
MOST_DAMPING = 10

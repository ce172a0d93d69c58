# Printed from symbolic.sources.touch. Change that and regenerate.
from typing import Any

from femrigid._jit import inline, select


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

# Generated from components.air.laws.dry_part. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import inline, select


@inline
def spreads(m00: Any, m01: Any, m02: Any, m03: Any, m11: Any, m12: Any, m13: Any, m22: Any, m23: Any, m33: Any, least: Any) -> Any:
    s1 = m33 + 1e-09 * (least * least * least)
    s2 = 1.0 / s1
    s9 = s2 * s2
    s10 = (m03 * m03) * s9
    s6 = least * least
    s7 = s2 * m00
    s13 = select(-(s10 + s6 - s7), (s10 - s7), -s6)
    s15 = math.sqrt((-s13) + 1e-60)
    s16 = 1.0 / s15
    s19 = (s2 * m01) - (s9 * m03 * m13)
    s23 = (s2 * m02) - (s9 * m03 * m23)
    s25 = s2 * m11
    s27 = (m13 * m13) * s9
    s29 = 1.0 / s13
    s30 = (s19 * s19) * s29
    s33 = select((s25 + s30 - s27 - s6), (s25 + s30 - s27), s6)
    s34 = math.sqrt(s33 + 1e-60)
    s39 = (s2 * m12) + (s19 * s23 * s29) - (s9 * m13 * m23)
    s41 = s2 * m22
    s43 = (m23 * m23) * s9
    s45 = s29 * (s23 * s23)
    s48 = (s39 * s39) * (1.0 / s33)
    s51 = select(-(s43 + s48 + s6 - s41 - s45), (s41 + s45 - s43 - s48), s6)
    return ((s2 * m03), (s2 * m13), (s2 * m23), s15, (s16 * s19), (s16 * s23), 0.0, s34, ((1.0 / s34) * s39), 0.0, 0.0, (math.sqrt(s51 + 1e-60)))

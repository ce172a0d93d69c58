# Generated from components.lines.laws.bend. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import inline, select


@inline
def energy(uu: Any, ww: Any, uw: Any, ei: Any, whole: Any, rest_u: Any, rest_w: Any) -> Any:
    s1 = select(-(rest_u - 0.001 * whole), 0.001 * whole, rest_u)
    s2 = s1 * s1
    s6 = 1.0 / (uu + 0.25 * s2)
    s3 = 0.25 * s2 - uu
    s25 = select(-s3, (1.0 / (math.sqrt(uu + 1e-60))), (s1 * s6))
    s12 = select(-(rest_w - 0.001 * whole), 0.001 * whole, rest_w)
    s13 = s12 * s12
    s14 = 0.25 * s13 - ww
    s17 = 1.0 / (ww + 0.25 * s13)
    s29 = select(-s14, (1.0 / (math.sqrt(ww + 1e-60))), (s12 * s17))
    s30 = s25 * s29 * uw
    s9 = select(-s3, (1.0 / uu), (s2 * (s6 * s6)))
    s10 = s9 * uu
    s20 = select(-s14, (1.0 / ww), (s13 * (s17 * s17)))
    s21 = s20 * ww
    s32 = 1e-06 + 0.5 * s30 + 0.25 * (s10 + s21)
    s35 = 1.0 / (1.0 + (math.sqrt(s32 + 1e-60)))
    s40 = select((rest_u - rest_w), rest_w, rest_u)
    s41 = (1.0 / whole) * s40
    s43 = select(-(10.0 * s41 - 1.0), 10.0 * s41, 1.0)
    s46 = s35 * (1.0 / (s1 + s12)) * (s43 * s43) * (s10 + s21 - 2.0 * s30) * ei
    return (2.0 * s46,)


@inline
def derivatives(uu: Any, ww: Any, uw: Any, ei: Any, whole: Any, rest_u: Any, rest_w: Any) -> Any:
    s23 = 1.0 / (math.sqrt(uu + 1e-60))
    s1 = select(-(rest_u - 0.001 * whole), 0.001 * whole, rest_u)
    s2 = s1 * s1
    s6 = 1.0 / (uu + 0.25 * s2)
    s3 = 0.25 * s2 - uu
    s25 = select(-s3, s23, (s1 * s6))
    s12 = select(-(rest_w - 0.001 * whole), 0.001 * whole, rest_w)
    s13 = s12 * s12
    s14 = 0.25 * s13 - ww
    s27 = 1.0 / (math.sqrt(ww + 1e-60))
    s17 = 1.0 / (ww + 0.25 * s13)
    s29 = select(-s14, s27, (s12 * s17))
    s30 = s25 * s29 * uw
    s4 = 1.0 / uu
    s7 = s6 * s6
    s9 = select(-s3, s4, (s2 * s7))
    s10 = s9 * uu
    s15 = 1.0 / ww
    s18 = s17 * s17
    s20 = select(-s14, s15, (s13 * s18))
    s21 = s20 * ww
    s32 = 1e-06 + 0.5 * s30 + 0.25 * (s10 + s21)
    s33 = math.sqrt(s32 + 1e-60)
    s35 = 1.0 / (1.0 + s33)
    s37 = 1.0 / (s1 + s12)
    s40 = select((rest_u - rest_w), rest_w, rest_u)
    s41 = (1.0 / whole) * s40
    s43 = select(-(10.0 * s41 - 1.0), 10.0 * s41, 1.0)
    s44 = s43 * s43
    s48 = select(-s3, (s4 * s4), 2.0 * (s2 * (s6 * s6 * s6)))
    s49 = s48 * uu
    s52 = select(-s3, 0.5 * (s23 * s23 * s23), (s1 * s7))
    s53 = s29 * s52 * uw
    s55 = s35 * s37 * s44 * (s9 + 2.0 * s53 - s49) * ei
    s56 = s35 * s35
    s57 = 1.0 / s33
    s60 = s10 + s21 - 2.0 * s30
    s61 = s37 * s44 * s56 * s57 * (0.25 * s53 + 0.125 * (s49 - s9)) * s60 * ei
    s66 = select(-s14, (s15 * s15), 2.0 * (s13 * (s17 * s17 * s17)))
    s67 = s66 * ww
    s70 = select(-s14, 0.5 * (s27 * s27 * s27), (s12 * s18))
    s71 = s25 * s70 * uw
    s73 = s35 * s37 * s44 * (s20 + 2.0 * s71 - s67) * ei
    s75 = 0.25 * s71 - 0.125 * (s20 - s67)
    s76 = s37 * s44 * s56 * s57 * s60 * s75 * ei
    s78 = s25 * s29 * s35 * s37 * s44 * ei
    s79 = s25 * s29 * s37 * s44 * s56 * s57 * s60 * ei
    return (2.0 * (s55 + s61), 2.0 * (s73 + s76), -(0.5 * s79 + 4.0 * s78))


@inline
def second_derivatives(uu: Any, ww: Any, uw: Any, ei: Any, whole: Any, rest_u: Any, rest_w: Any) -> Any:
    s23 = 1.0 / (math.sqrt(uu + 1e-60))
    s1 = select(-(rest_u - 0.001 * whole), 0.001 * whole, rest_u)
    s2 = s1 * s1
    s6 = 1.0 / (uu + 0.25 * s2)
    s3 = 0.25 * s2 - uu
    s25 = select(-s3, s23, (s1 * s6))
    s12 = select(-(rest_w - 0.001 * whole), 0.001 * whole, rest_w)
    s13 = s12 * s12
    s14 = 0.25 * s13 - ww
    s27 = 1.0 / (math.sqrt(ww + 1e-60))
    s17 = 1.0 / (ww + 0.25 * s13)
    s29 = select(-s14, s27, (s12 * s17))
    s30 = s25 * s29 * uw
    s4 = 1.0 / uu
    s7 = s6 * s6
    s9 = select(-s3, s4, (s2 * s7))
    s10 = s9 * uu
    s15 = 1.0 / ww
    s18 = s17 * s17
    s20 = select(-s14, s15, (s13 * s18))
    s21 = s20 * ww
    s32 = 1e-06 + 0.5 * s30 + 0.25 * (s10 + s21)
    s33 = math.sqrt(s32 + 1e-60)
    s35 = 1.0 / (1.0 + s33)
    s37 = 1.0 / (s1 + s12)
    s40 = select((rest_u - rest_w), rest_w, rest_u)
    s41 = (1.0 / whole) * s40
    s43 = select(-(10.0 * s41 - 1.0), 10.0 * s41, 1.0)
    s44 = s43 * s43
    s52 = select(-s3, 2.0 * (s4 * s4 * s4), 6.0 * (s2 * (s6 * s6 * s6 * s6)))
    s53 = s52 * uu
    s46 = s6 * s6 * s6
    s48 = select(-s3, (s4 * s4), 2.0 * (s2 * s46))
    s56 = select(-s3, 0.75 * (s23 * s23 * s23 * s23 * s23), 2.0 * (s1 * s46))
    s57 = s29 * s56 * uw
    s60 = s35 * s37 * s44 * (s53 - 2.0 * (s48 + s57)) * ei
    s61 = s35 * s35
    s62 = 1.0 / s33
    s73 = 0.125 * s53 - 0.25 * (s48 - s57)
    s74 = s10 + s21 - 2.0 * s30
    s75 = s37 * s44 * s61 * s62 * s73 * s74 * ei
    s66 = select(-s3, 0.5 * (s23 * s23 * s23), (s1 * s7))
    s67 = s29 * s66 * uw
    s63 = s48 * uu
    s69 = 0.25 * s67 + 0.125 * (s63 - s9)
    s80 = s62 * s62 * s62
    s81 = s37 * s44 * s61 * s74 * s80 * ei * s69 * s69
    s70 = s9 + 2.0 * s67 - s63
    s71 = s37 * s44 * s61 * s62 * s69 * s70 * ei
    s76 = s35 * s35 * s35
    s78 = 1.0 / s32
    s79 = s37 * s44 * s74 * s76 * (s69 * s69) * s78 * ei
    s84 = 2.0 * (s60 + s81 - s75) + 4.0 * (s71 + s79)
    s87 = select(-s14, 0.5 * (s27 * s27 * s27), (s12 * s18))
    s102 = s37 * s44 * s61 * s62 * s66 * s74 * s87 * ei * uw
    s94 = s25 * s87 * uw
    s90 = s17 * s17 * s17
    s92 = select(-s14, (s15 * s15), 2.0 * (s13 * s90))
    s93 = s92 * ww
    s98 = 0.25 * s94 - 0.125 * (s20 - s93)
    s101 = s37 * s44 * s69 * s74 * s76 * s78 * s98 * ei
    s88 = s35 * s37 * s44 * s66 * s87 * ei * uw
    s100 = s37 * s44 * s61 * s69 * s74 * s80 * s98 * ei
    s95 = s20 + 2.0 * s94 - s93
    s96 = s37 * s44 * s61 * s62 * s69 * s95 * ei
    s99 = s37 * s44 * s61 * s62 * s70 * s98 * ei
    s105 = 2.0 * (s100 + s96 + s99) + 4.0 * (s101 - s88) - 0.5 * s102
    s110 = s25 * s29 * s37 * s44 * s69 * s74 * s76 * s78 * ei
    s108 = s29 * s37 * s44 * s61 * s62 * s66 * s74 * ei
    s109 = s25 * s29 * s37 * s44 * s61 * s62 * s70 * ei
    s111 = s25 * s29 * s37 * s44 * s61 * s69 * s74 * s80 * ei
    s106 = s29 * s35 * s37 * s44 * s66 * ei
    s107 = s25 * s29 * s37 * s44 * s61 * s62 * s69 * ei
    s114 = s110 + 0.5 * (s109 + s111 - s108) - 4.0 * (s106 - s107)
    s118 = select(-s14, 2.0 * (s15 * s15 * s15), 6.0 * ((s17 * s17 * s17 * s17) * s13))
    s119 = s118 * ww
    s122 = select(-s14, 0.75 * (s27 * s27 * s27 * s27 * s27), 2.0 * (s12 * s90))
    s123 = s122 * s25 * uw
    s126 = (s119 - 2.0 * (s123 + s92)) * s35 * s37 * s44 * ei
    s129 = 0.25 * (s123 - s92) + 0.125 * s119
    s130 = s129 * s37 * s44 * s61 * s62 * s74 * ei
    s133 = s37 * s44 * s61 * s74 * s80 * ei * s98 * s98
    s127 = s37 * s44 * s61 * s62 * s95 * s98 * ei
    s132 = (s98 * s98) * s37 * s44 * s74 * s76 * s78 * ei
    s136 = 2.0 * (s126 + s133 - s130) + 4.0 * (s127 + s132)
    s141 = s25 * s29 * s37 * s44 * s74 * s76 * s78 * s98 * ei
    s139 = s25 * s37 * s44 * s61 * s62 * s74 * s87 * ei
    s140 = s25 * s29 * s37 * s44 * s61 * s62 * s95 * ei
    s142 = s25 * s29 * s37 * s44 * s61 * s74 * s80 * s98 * ei
    s137 = s25 * s35 * s37 * s44 * s87 * ei
    s138 = s25 * s29 * s37 * s44 * s61 * s62 * s98 * ei
    s145 = s141 + 0.5 * (s140 + s142 - s139) - 4.0 * (s137 - s138)
    s146 = s20 * s37 * s44 * s61 * s62 * s9 * ei
    s147 = s20 * s37 * s44 * s74 * s76 * s78 * s9 * ei
    s148 = s20 * s37 * s44 * s61 * s74 * s80 * s9 * ei
    s149 = 2.0 * s146 + 0.25 * s147 + 0.125 * s148
    return (s84, s105, -s114, s136, -s145, s149)

# Generated from components.lines.laws.bend. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import inline, select


@inline
def energy(uu: Any, ww: Any, uw: Any, ei: Any, whole: Any, rest_u: Any, rest_w: Any) -> Any:
    s1 = select(-(rest_u - 0.001 * whole), 0.001 * whole, rest_u)
    s2 = s1 * s1
    s3 = 0.25 * s2 - uu
    s6 = 1.0 / (uu + 0.25 * s2)
    s9 = select(-s3, (1.0 / uu), (s2 * (s6 * s6)))
    s10 = s9 * uu
    s12 = select(-(rest_w - 0.001 * whole), 0.001 * whole, rest_w)
    s13 = s12 * s12
    s14 = 0.25 * s13 - ww
    s17 = 1.0 / (ww + 0.25 * s13)
    s20 = select(-s14, (1.0 / ww), (s13 * (s17 * s17)))
    s21 = s20 * ww
    s25 = select(-s3, (1.0 / (math.sqrt(uu + 1e-60))), (s1 * s6))
    s29 = select(-s14, (1.0 / (math.sqrt(ww + 1e-60))), (s12 * s17))
    s30 = s25 * s29 * uw
    s31 = 1e-06 + 0.5 * s30 + 0.25 * s10 + 0.25 * s21
    s34 = 1.0 / (1.0 + (math.sqrt(s31 + 1e-60)))
    s39 = select((rest_u - rest_w), rest_w, rest_u)
    s40 = (1.0 / whole) * s39
    s42 = select(-(10.0 * s40 - 1.0), 10.0 * s40, 1.0)
    s45 = s34 * (1.0 / (s1 + s12)) * (s42 * s42) * (s10 + s21 - 2.0 * s30) * ei
    return (2.0 * s45,)


@inline
def derivatives(uu: Any, ww: Any, uw: Any, ei: Any, whole: Any, rest_u: Any, rest_w: Any) -> Any:
    s1 = select(-(rest_u - 0.001 * whole), 0.001 * whole, rest_u)
    s2 = s1 * s1
    s3 = 0.25 * s2 - uu
    s4 = 1.0 / uu
    s6 = 1.0 / (uu + 0.25 * s2)
    s7 = s6 * s6
    s9 = select(-s3, s4, (s2 * s7))
    s10 = s9 * uu
    s12 = select(-(rest_w - 0.001 * whole), 0.001 * whole, rest_w)
    s13 = s12 * s12
    s14 = 0.25 * s13 - ww
    s15 = 1.0 / ww
    s17 = 1.0 / (ww + 0.25 * s13)
    s18 = s17 * s17
    s20 = select(-s14, s15, (s13 * s18))
    s21 = s20 * ww
    s23 = 1.0 / (math.sqrt(uu + 1e-60))
    s25 = select(-s3, s23, (s1 * s6))
    s27 = 1.0 / (math.sqrt(ww + 1e-60))
    s29 = select(-s14, s27, (s12 * s17))
    s30 = s25 * s29 * uw
    s31 = 1e-06 + 0.5 * s30 + 0.25 * s10 + 0.25 * s21
    s32 = math.sqrt(s31 + 1e-60)
    s34 = 1.0 / (1.0 + s32)
    s36 = 1.0 / (s1 + s12)
    s39 = select((rest_u - rest_w), rest_w, rest_u)
    s40 = (1.0 / whole) * s39
    s42 = select(-(10.0 * s40 - 1.0), 10.0 * s40, 1.0)
    s43 = s42 * s42
    s47 = select(-s3, (s4 * s4), 2.0 * (s2 * (s6 * s6 * s6)))
    s48 = s47 * uu
    s51 = select(-s3, 0.5 * (s23 * s23 * s23), (s1 * s7))
    s52 = s29 * s51 * uw
    s54 = s34 * s36 * s43 * (s9 + 2.0 * s52 - s48) * ei
    s55 = s34 * s34
    s56 = 1.0 / s32
    s57 = 0.25 * s52 + 0.125 * s48 - 0.125 * s9
    s58 = s10 + s21 - 2.0 * s30
    s59 = s36 * s43 * s55 * s56 * s57 * s58 * ei
    s64 = select(-s14, (s15 * s15), 2.0 * (s13 * (s17 * s17 * s17)))
    s65 = s64 * ww
    s68 = select(-s14, 0.5 * (s27 * s27 * s27), (s12 * s18))
    s69 = s25 * s68 * uw
    s71 = s34 * s36 * s43 * (s20 + 2.0 * s69 - s65) * ei
    s72 = 0.25 * s69 + 0.125 * s65 - 0.125 * s20
    s73 = s36 * s43 * s55 * s56 * s58 * s72 * ei
    s75 = s25 * s29 * s34 * s36 * s43 * ei
    s76 = s25 * s29 * s36 * s43 * s55 * s56 * s58 * ei
    return ((2.0 * s54 + 2.0 * s59), (2.0 * s71 + 2.0 * s73), -(0.5 * s76 + 4.0 * s75))


@inline
def second_derivatives(uu: Any, ww: Any, uw: Any, ei: Any, whole: Any, rest_u: Any, rest_w: Any) -> Any:
    s1 = select(-(rest_u - 0.001 * whole), 0.001 * whole, rest_u)
    s2 = s1 * s1
    s3 = 0.25 * s2 - uu
    s4 = 1.0 / uu
    s6 = 1.0 / (uu + 0.25 * s2)
    s7 = s6 * s6
    s9 = select(-s3, s4, (s2 * s7))
    s10 = s9 * uu
    s12 = select(-(rest_w - 0.001 * whole), 0.001 * whole, rest_w)
    s13 = s12 * s12
    s14 = 0.25 * s13 - ww
    s15 = 1.0 / ww
    s17 = 1.0 / (ww + 0.25 * s13)
    s18 = s17 * s17
    s20 = select(-s14, s15, (s13 * s18))
    s21 = s20 * ww
    s23 = 1.0 / (math.sqrt(uu + 1e-60))
    s25 = select(-s3, s23, (s1 * s6))
    s27 = 1.0 / (math.sqrt(ww + 1e-60))
    s29 = select(-s14, s27, (s12 * s17))
    s30 = s25 * s29 * uw
    s31 = 1e-06 + 0.5 * s30 + 0.25 * s10 + 0.25 * s21
    s32 = math.sqrt(s31 + 1e-60)
    s34 = 1.0 / (1.0 + s32)
    s36 = 1.0 / (s1 + s12)
    s39 = select((rest_u - rest_w), rest_w, rest_u)
    s40 = (1.0 / whole) * s39
    s42 = select(-(10.0 * s40 - 1.0), 10.0 * s40, 1.0)
    s43 = s42 * s42
    s45 = s6 * s6 * s6
    s47 = select(-s3, (s4 * s4), 2.0 * (s2 * s45))
    s51 = select(-s3, 2.0 * (s4 * s4 * s4), 6.0 * (s2 * (s6 * s6 * s6 * s6)))
    s52 = s51 * uu
    s55 = select(-s3, 0.75 * (s23 * s23 * s23 * s23 * s23), 2.0 * (s1 * s45))
    s56 = s29 * s55 * uw
    s58 = s34 * s36 * s43 * (2.0 * s47 + 2.0 * s56 - s52) * ei
    s59 = s34 * s34
    s60 = 1.0 / s32
    s61 = s47 * uu
    s64 = select(-s3, 0.5 * (s23 * s23 * s23), (s1 * s7))
    s65 = s29 * s64 * uw
    s66 = 0.25 * s65 + 0.125 * s61 - 0.125 * s9
    s67 = s9 + 2.0 * s65 - s61
    s68 = s36 * s43 * s59 * s60 * s66 * s67 * ei
    s69 = 0.25 * s56 + 0.125 * s52 - 0.25 * s47
    s70 = s10 + s21 - 2.0 * s30
    s71 = s36 * s43 * s59 * s60 * s69 * s70 * ei
    s72 = s34 * s34 * s34
    s74 = 1.0 / s31
    s75 = s36 * s43 * s70 * s72 * (s66 * s66) * s74 * ei
    s76 = s60 * s60 * s60
    s77 = s36 * s43 * s59 * s70 * s76 * ei * s66 * s66
    s78 = 2.0 * s77 + 4.0 * s68 + 4.0 * s75 - 2.0 * s58 - 2.0 * s71
    s81 = select(-s14, 0.5 * (s27 * s27 * s27), (s12 * s18))
    s82 = s34 * s36 * s43 * s64 * s81 * ei * uw
    s84 = s17 * s17 * s17
    s86 = select(-s14, (s15 * s15), 2.0 * (s13 * s84))
    s87 = s86 * ww
    s88 = s25 * s81 * uw
    s89 = s20 + 2.0 * s88 - s87
    s90 = s36 * s43 * s59 * s60 * s66 * s89 * ei
    s91 = 0.25 * s88 + 0.125 * s87 - 0.125 * s20
    s92 = s36 * s43 * s59 * s60 * s67 * s91 * ei
    s93 = s36 * s43 * s59 * s66 * s70 * s76 * s91 * ei
    s94 = s36 * s43 * s66 * s70 * s72 * s74 * s91 * ei
    s95 = s36 * s43 * s59 * s60 * s64 * s70 * s81 * ei * uw
    s96 = 2.0 * s90 + 2.0 * s92 + 2.0 * s93 + 4.0 * s94 - 4.0 * s82 - 0.5 * s95
    s100 = s25 * s29 * s36 * s43 * s59 * s60 * s67 * ei
    s101 = s25 * s29 * s36 * s43 * s66 * s70 * s72 * s74 * ei
    s102 = s25 * s29 * s36 * s43 * s59 * s66 * s70 * s76 * ei
    s97 = s29 * s34 * s36 * s43 * s64 * ei
    s98 = s25 * s29 * s36 * s43 * s59 * s60 * s66 * ei
    s99 = s29 * s36 * s43 * s59 * s60 * s64 * s70 * ei
    s103 = s101 + 0.5 * s100 + 0.5 * s102 + 4.0 * s98 - 4.0 * s97 - 0.5 * s99
    s107 = select(-s14, 2.0 * (s15 * s15 * s15), 6.0 * ((s17 * s17 * s17 * s17) * s13))
    s108 = s107 * ww
    s111 = select(-s14, 0.75 * (s27 * s27 * s27 * s27 * s27), 2.0 * (s12 * s84))
    s112 = s111 * s25 * uw
    s114 = (2.0 * s112 + 2.0 * s86 - s108) * s34 * s36 * s43 * ei
    s115 = s36 * s43 * s59 * s60 * s89 * s91 * ei
    s116 = 0.25 * s112 + 0.125 * s108 - 0.25 * s86
    s117 = s116 * s36 * s43 * s59 * s60 * s70 * ei
    s119 = (s91 * s91) * s36 * s43 * s70 * s72 * s74 * ei
    s120 = s36 * s43 * s59 * s70 * s76 * ei * s91 * s91
    s121 = 2.0 * s120 + 4.0 * s115 + 4.0 * s119 - 2.0 * s114 - 2.0 * s117
    s122 = s25 * s34 * s36 * s43 * s81 * ei
    s123 = s25 * s29 * s36 * s43 * s59 * s60 * s91 * ei
    s124 = s25 * s36 * s43 * s59 * s60 * s70 * s81 * ei
    s125 = s25 * s29 * s36 * s43 * s59 * s60 * s89 * ei
    s126 = s25 * s29 * s36 * s43 * s70 * s72 * s74 * s91 * ei
    s127 = s25 * s29 * s36 * s43 * s59 * s70 * s76 * s91 * ei
    s128 = s126 + 0.5 * s125 + 0.5 * s127 + 4.0 * s123 - 4.0 * s122 - 0.5 * s124
    s129 = s20 * s36 * s43 * s59 * s60 * s9 * ei
    s130 = s20 * s36 * s43 * s70 * s72 * s74 * s9 * ei
    s131 = s20 * s36 * s43 * s59 * s70 * s76 * s9 * ei
    s132 = 2.0 * s129 + 0.25 * s130 + 0.125 * s131
    return (s78, s96, -s103, s121, -s128, s132)

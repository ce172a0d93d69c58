# Generated from components.water.laws.wet_segment. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import inline, select


@inline
def fractions(first: Any, second: Any, rest: Any, diameter: Any) -> Any:
    s0 = first - second
    s2 = diameter * diameter
    s3 = rest * rest
    s5 = select((0.15421256876702122 * s2 - s3), 0.15421256876702122 * s2, s3)
    s8 = 0.15421256876702122 * (s2 * (1.0 / s5)) - 0.25
    s9 = select(-s8, s8, 0.0)
    s11 = ((s0 * s0) * s9) - 0.15421256876702122 * s2
    s13 = math.sqrt((-s11) + 1e-60)
    s14 = 1.0 / s13
    s16 = s14 * (0.5 * first + 0.5 * second)
    s17 = 0.5 + 0.5 * s16
    s18 = select(s17, s17, 0.0)
    s20 = select(-(s18 - 1.0), s18, 1.0)
    s22 = s0 * s14 * s20 * (s20 - 1.0) * s9
    s27 = 0.5 * first + 0.5 * second - s13
    s29 = (s13 * (s20 * s20)) + (select(s27, s27, 0.0))
    return ((s20 + 2.0 * s22), (s20 - 2.0 * s22), s29)


@inline
def fraction_derivatives(first: Any, second: Any, rest: Any, diameter: Any) -> Any:
    s0 = first - second
    s2 = diameter * diameter
    s3 = rest * rest
    s5 = select((0.15421256876702122 * s2 - s3), 0.15421256876702122 * s2, s3)
    s8 = 0.15421256876702122 * (s2 * (1.0 / s5)) - 0.25
    s9 = select(-s8, s8, 0.0)
    s11 = ((s0 * s0) * s9) - 0.15421256876702122 * s2
    s14 = 1.0 / (math.sqrt((-s11) + 1e-60))
    s15 = s14 * s14 * s14
    s16 = 0.5 * first + 0.5 * second
    s17 = 2.0 * first - 2.0 * second
    s18 = s15 * s16 * s17 * s9
    s19 = 0.25 * s14 + 0.25 * s18
    s21 = 0.5 + 0.5 * (s14 * s16)
    s22 = select(s21, s21, 0.0)
    s23 = s22 - 1.0
    s25 = select(-s23, (select(s23, 0.5, 1.0)), 0.0)
    s27 = select(s21, (select(-s21, 0.5, 1.0)), 0.0)
    s28 = s19 * s25 * s27
    s29 = select(-s23, s22, 1.0)
    s30 = s29 - 1.0
    s31 = s14 * s29 * s30 * s9
    s33 = s0 * s15 * s17 * s29 * s30 * (s9 * s9)
    s34 = s0 * s14 * s19 * s25 * s27 * s29 * s9
    s35 = s0 * s14 * s19 * s25 * s27 * s30 * s9
    s36 = s28 + s33 + 2.0 * s31 + 2.0 * s34 + 2.0 * s35
    s37 = 0.25 * s14 - 0.25 * s18
    s38 = s25 * s27 * s37
    s39 = s0 * s14 * s25 * s27 * s29 * s37 * s9
    s40 = s0 * s14 * s25 * s27 * s30 * s37 * s9
    s41 = s38 + 2.0 * s39 + 2.0 * s40 - s33 - 2.0 * s31
    s42 = s33 + 2.0 * s31 + 2.0 * s34 + 2.0 * s35 - s28
    s43 = s33 + s38 + 2.0 * s31 - 2.0 * s39 - 2.0 * s40
    return (s36, s41, -s42, s43)


@inline
def metre_force(t_x: Any, t_y: Any, t_z: Any, slip_x: Any, slip_y: Any, slip_z: Any, water_x: Any, water_y: Any, water_z: Any, own_x: Any, own_y: Any, own_z: Any, displaced: Any, normal_drag: Any, axial_drag: Any, normal_added: Any, axial_added: Any, g_x: Any, g_y: Any, g_z: Any) -> Any:
    s9 = (slip_x * t_x) + (slip_y * t_y) + (slip_z * t_z)
    s11 = (select(s9, s9, -s9)) * s9 * axial_drag
    s0 = axial_added - normal_added
    s4 = (t_x * water_x) + (t_y * water_y) + (t_z * water_z)
    s12 = s11 + (s0 * s4)
    s14 = displaced + normal_added
    s19 = (s9 * t_x) - slip_x
    s22 = (s9 * t_y) - slip_y
    s25 = (s9 * t_z) - slip_z
    s27 = (s19 * s19) + (s22 * s22) + (s25 * s25)
    s28 = math.sqrt(s27 + 1e-60)
    s33 = (own_x * t_x) + (own_y * t_y) + (own_z * t_z)
    s35 = (displaced * g_x) + (normal_added * own_x) + (s19 * s28 * normal_drag) + (s0 * s33 * t_x) - (s12 * t_x) - (s14 * water_x)
    s42 = (displaced * g_y) + (normal_added * own_y) + (s22 * s28 * normal_drag) + (s0 * s33 * t_y) - (s12 * t_y) - (s14 * water_y)
    s49 = (displaced * g_z) + (normal_added * own_z) + (s25 * s28 * normal_drag) + (s0 * s33 * t_z) - (s12 * t_z) - (s14 * water_z)
    return (-s35, -s42, -s49)


@inline
def metre_derivatives(t_x: Any, t_y: Any, t_z: Any, slip_x: Any, slip_y: Any, slip_z: Any, water_x: Any, water_y: Any, water_z: Any, own_x: Any, own_y: Any, own_z: Any, displaced: Any, normal_drag: Any, axial_drag: Any, normal_added: Any, axial_added: Any, g_x: Any, g_y: Any, g_z: Any, w0: Any, w1: Any, w2: Any, w3: Any) -> Any:
    s0 = axial_added - normal_added
    s2 = slip_x * t_x
    s3 = slip_y * t_y
    s4 = slip_z * t_z
    s5 = s2 + s3 + s4
    s9 = select(s5, (select(-s5, 0.0, 1.0)), -1.0)
    s6 = select(s5, s5, -s5)
    s11 = (s0 * water_x) + (s5 * s9 * axial_drag * slip_x) + (s6 * axial_drag * slip_x)
    s12 = s11 * t_x
    s16 = (t_x * water_x) + (t_y * water_y) + (t_z * water_z)
    s17 = s0 * s16
    s21 = (own_x * t_x) + (own_y * t_y) + (own_z * t_z)
    s22 = s0 * s21
    s23 = s5 * s6 * axial_drag
    s25 = (s5 * t_x) - slip_x
    s28 = (s5 * t_y) - slip_y
    s31 = (s5 * t_z) - slip_z
    s33 = (s25 * s25) + (s28 * s28) + (s31 * s31)
    s34 = math.sqrt(s33 + 1e-60)
    s36 = s34 * (s3 + s4 + 2.0 * s2) * normal_drag
    s37 = s0 * own_x * t_x
    s38 = 1.0 / s34
    s40 = s25 * (2.0 * s3 + 2.0 * s4 + 4.0 * s2)
    s43 = (s28 * slip_x * t_y) + (s31 * slip_x * t_z) + 0.5 * s40
    s44 = s25 * s38 * s43 * normal_drag
    s45 = s22 + s36 + s37 + s44 - s12 - s17 - s23
    s50 = (s0 * water_y) + (s6 * axial_drag * slip_y) + (s5 * s9 * axial_drag * slip_y)
    s51 = s50 * t_x
    s52 = s0 * own_y * t_x
    s54 = s28 * (2.0 * s2 + 2.0 * s4 + 4.0 * s3)
    s57 = (s25 * slip_y * t_x) + (s31 * slip_y * t_z) + 0.5 * s54
    s58 = s25 * s38 * s57 * normal_drag
    s59 = s34 * normal_drag * slip_y * t_x
    s65 = (s0 * water_z) + (s6 * axial_drag * slip_z) + (s5 * s9 * axial_drag * slip_z)
    s66 = s65 * t_x
    s67 = s0 * own_z * t_x
    s69 = s31 * (2.0 * s2 + 2.0 * s3 + 4.0 * s4)
    s72 = (s25 * slip_z * t_x) + (s28 * slip_z * t_y) + 0.5 * s69
    s73 = s25 * s38 * s72 * normal_drag
    s74 = s34 * normal_drag * slip_z * t_x
    s77 = (s45 * t_x) + ((s52 + s58 + s59 - s51) * t_y) + ((s67 + s73 + s74 - s66) * t_z)
    s79 = s12 + s17 + s23 + (s77 * t_x) - s22 - s36 - s37 - s44
    s81 = s11 * t_y
    s82 = s0 * own_x * t_y
    s83 = s28 * s38 * s43 * normal_drag
    s84 = s34 * normal_drag * slip_x * t_y
    s87 = s50 * t_y
    s89 = s34 * (s2 + s4 + 2.0 * s3) * normal_drag
    s90 = s0 * own_y * t_y
    s91 = s28 * s38 * s57 * normal_drag
    s92 = s22 + s89 + s90 + s91 - s17 - s23 - s87
    s94 = s65 * t_y
    s95 = s0 * own_z * t_y
    s96 = s28 * s38 * s72 * normal_drag
    s97 = s34 * normal_drag * slip_z * t_y
    s100 = ((s82 + s83 + s84 - s81) * t_x) + (s92 * t_y) + ((s95 + s96 + s97 - s94) * t_z)
    s102 = s82 + s83 + s84 - (s100 * t_x) - s81
    s104 = s11 * t_z
    s105 = s0 * own_x * t_z
    s106 = s31 * s38 * s43 * normal_drag
    s107 = s34 * normal_drag * slip_x * t_z
    s109 = (s105 + s106 + s107 - s104) * t_x
    s110 = s50 * t_z
    s111 = s0 * own_y * t_z
    s112 = s31 * s38 * s57 * normal_drag
    s113 = s34 * normal_drag * slip_y * t_z
    s115 = (s111 + s112 + s113 - s110) * t_y
    s116 = s65 * t_z
    s118 = (s2 + s3 + 2.0 * s4) * s34 * normal_drag
    s119 = s0 * own_z * t_z
    s120 = s31 * s38 * s72 * normal_drag
    s121 = s118 + s119 + s120 + s22 - s116 - s17 - s23
    s123 = s109 + s115 + (s121 * t_z)
    s125 = s105 + s106 + s107 - s104 - (s123 * t_x)
    s128 = s52 + s58 + s59 - (s77 * t_y) - s51
    s131 = (s100 * t_y) + s17 + s23 + s87 - s22 - s89 - s90 - s91
    s134 = s111 + s112 + s113 - s110 - (s123 * t_y)
    s137 = s67 + s73 + s74 - (s77 * t_z) - s66
    s140 = s95 + s96 + s97 - (s100 * t_z) - s94
    s143 = s116 + (s123 * t_z) + s17 + s23 - s118 - s119 - s120 - s22
    s147 = (s6 * axial_drag * t_x) + (s5 * s9 * axial_drag * t_x)
    s149 = t_x * t_x
    s151 = (s149 - 1.0) * s34 * normal_drag
    s156 = (s28 * t_x * t_y) + (s31 * t_x * t_z) + 0.5 * ((2.0 * s149 - 2.0) * s25)
    s158 = s151 + (s156 * s25 * s38 * normal_drag) - (s147 * t_x)
    s160 = s0 * s149
    s162 = (s160 + displaced + normal_added) * w2
    s165 = (s158 * w1) + ((s160 + normal_added) * w3) - s162
    s168 = s34 * normal_drag * t_x * t_y
    s169 = (s156 * s28 * s38 * normal_drag) + s168 - (s147 * t_y)
    s171 = s0 * t_x * t_y * w2
    s172 = s0 * t_x * t_y * w3
    s176 = s34 * normal_drag * t_x * t_z
    s177 = (s156 * s31 * s38 * normal_drag) + s176 - (s147 * t_z)
    s179 = s0 * t_x * t_z * w2
    s180 = s0 * t_x * t_z * w3
    s184 = (s6 * axial_drag * t_y) + (s5 * s9 * axial_drag * t_y)
    s186 = t_y * t_y
    s191 = (s25 * t_x * t_y) + (s31 * t_y * t_z) + 0.5 * ((2.0 * s186 - 2.0) * s28)
    s193 = s168 + (s191 * s25 * s38 * normal_drag) - (s184 * t_x)
    s198 = (s186 - 1.0) * s34 * normal_drag
    s200 = s198 + (s191 * s28 * s38 * normal_drag) - (s184 * t_y)
    s202 = s0 * s186
    s204 = (s202 + displaced + normal_added) * w2
    s207 = (s200 * w1) + ((s202 + normal_added) * w3) - s204
    s210 = s34 * normal_drag * t_y * t_z
    s211 = (s191 * s31 * s38 * normal_drag) + s210 - (s184 * t_z)
    s213 = s0 * t_y * t_z * w2
    s214 = s0 * t_y * t_z * w3
    s218 = (s6 * axial_drag * t_z) + (s5 * s9 * axial_drag * t_z)
    s220 = t_z * t_z
    s225 = (s25 * t_x * t_z) + (s28 * t_y * t_z) + 0.5 * ((2.0 * s220 - 2.0) * s31)
    s227 = s176 + (s225 * s25 * s38 * normal_drag) - (s218 * t_x)
    s232 = s210 + (s225 * s28 * s38 * normal_drag) - (s218 * t_y)
    s237 = (s220 - 1.0) * s34 * normal_drag
    s239 = s237 + (s225 * s31 * s38 * normal_drag) - (s218 * t_z)
    s241 = s0 * s220
    s243 = (s241 + displaced + normal_added) * w2
    s246 = (s239 * w1) + ((s241 + normal_added) * w3) - s243
    return ((s79 * w0), -(s102 * w0), -(s125 * w0), -(s128 * w0), (s131 * w0), -(s134 * w0), -(s137 * w0), -(s140 * w0), (s143 * w0), -s165, -((s169 * w1) + s172 - s171), -((s177 * w1) + s180 - s179), -(s172 + (s193 * w1) - s171), -s207, -((s211 * w1) + s214 - s213), -(s180 + (s227 * w1) - s179), -(s214 + (s232 * w1) - s213), -s246)


@inline
def metre_kinetic(t_x: Any, t_y: Any, t_z: Any, own_x: Any, own_y: Any, own_z: Any, displaced: Any, normal_drag: Any, axial_drag: Any, normal_added: Any, axial_added: Any) -> Any:
    s1 = axial_added - normal_added
    s5 = (own_x * t_x) + (own_y * t_y) + (own_z * t_z)
    s11 = (s1 * s5 * t_y) + (normal_added * own_y)
    s15 = (normal_added * own_z) + (s1 * s5 * t_z)
    s7 = (normal_added * own_x) + (s1 * s5 * t_x)
    s17 = 0.5 * (s11 * own_y) + 0.5 * (s15 * own_z) + 0.5 * (s7 * own_x)
    return (s17,)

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
    s15 = first + second
    s17 = 0.5 + 0.25 * (s14 * s15)
    s18 = select(s17, s17, 0.0)
    s20 = select(-(s18 - 1.0), s18, 1.0)
    s22 = s0 * s14 * s20 * (s20 - 1.0) * s9
    s27 = s13 - 0.5 * s15
    s29 = (s13 * (s20 * s20)) - (select(-s27, s27, 0.0))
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
    s16 = first + second
    s17 = s0 * s15 * s16 * s9
    s18 = s14 + s17
    s20 = 0.5 + 0.25 * (s14 * s16)
    s21 = select(s20, s20, 0.0)
    s22 = s21 - 1.0
    s24 = select(-s22, (select(s22, 0.5, 1.0)), 0.0)
    s26 = select(s20, (select(-s20, 0.5, 1.0)), 0.0)
    s27 = s18 * s24 * s26
    s28 = select(-s22, s21, 1.0)
    s33 = s0 * s14 * s18 * s24 * s26 * s28 * s9
    s29 = s28 - 1.0
    s34 = s0 * s14 * s18 * s24 * s26 * s29 * s9
    s35 = s33 + s34
    s32 = s15 * s28 * s29 * (s9 * s9) * s0 * s0
    s36 = (s14 * s28 * s29 * s9) + s32
    s37 = 0.5 * s35 + 2.0 * s36 + 0.25 * s27
    s38 = s14 - s17
    s39 = s24 * s26 * s38
    s40 = s0 * s14 * s24 * s26 * s28 * s38 * s9
    s41 = s0 * s14 * s24 * s26 * s29 * s38 * s9
    s42 = s40 + s41
    s43 = 0.5 * s42 + 0.25 * s39 - 2.0 * s36
    s44 = 0.5 * s35 + 2.0 * s36 - 0.25 * s27
    s45 = 2.0 * s36 + 0.25 * s39 - 0.5 * s42
    return (s37, s43, -s44, s45)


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
    s41 = s25 * (2.0 * (s3 + s4) + 4.0 * s2)
    s44 = (s28 * slip_x * t_y) + (s31 * slip_x * t_z) + 0.5 * s41
    s45 = s25 * s38 * s44 * normal_drag
    s46 = s22 + s36 + s37 + s45 - s12 - s17 - s23
    s51 = (s0 * water_y) + (s6 * axial_drag * slip_y) + (s5 * s9 * axial_drag * slip_y)
    s52 = s51 * t_x
    s53 = s0 * own_y * t_x
    s56 = s28 * (2.0 * (s2 + s4) + 4.0 * s3)
    s59 = (s25 * slip_y * t_x) + (s31 * slip_y * t_z) + 0.5 * s56
    s60 = s25 * s38 * s59 * normal_drag
    s61 = s34 * normal_drag * slip_y * t_x
    s67 = (s0 * water_z) + (s6 * axial_drag * slip_z) + (s5 * s9 * axial_drag * slip_z)
    s68 = s67 * t_x
    s69 = s0 * own_z * t_x
    s72 = s31 * (2.0 * (s2 + s3) + 4.0 * s4)
    s75 = (s25 * slip_z * t_x) + (s28 * slip_z * t_y) + 0.5 * s72
    s76 = s25 * s38 * s75 * normal_drag
    s77 = s34 * normal_drag * slip_z * t_x
    s80 = (s46 * t_x) + ((s53 + s60 + s61 - s52) * t_y) + ((s69 + s76 + s77 - s68) * t_z)
    s82 = s12 + s17 + s23 + (s80 * t_x) - s22 - s36 - s37 - s45
    s100 = s34 * normal_drag * slip_z * t_y
    s97 = s67 * t_y
    s98 = s0 * own_z * t_y
    s99 = s28 * s38 * s75 * normal_drag
    s84 = s11 * t_y
    s85 = s0 * own_x * t_y
    s86 = s28 * s38 * s44 * normal_drag
    s87 = s34 * normal_drag * slip_x * t_y
    s90 = s51 * t_y
    s92 = s34 * (s2 + s4 + 2.0 * s3) * normal_drag
    s93 = s0 * own_y * t_y
    s94 = s28 * s38 * s59 * normal_drag
    s95 = s22 + s92 + s93 + s94 - s17 - s23 - s90
    s103 = ((s100 + s98 + s99 - s97) * t_z) + ((s85 + s86 + s87 - s84) * t_x) + (s95 * t_y)
    s105 = s85 + s86 + s87 - (s103 * t_x) - s84
    s107 = s11 * t_z
    s108 = s0 * own_x * t_z
    s109 = s31 * s38 * s44 * normal_drag
    s110 = s34 * normal_drag * slip_x * t_z
    s112 = (s108 + s109 + s110 - s107) * t_x
    s113 = s51 * t_z
    s114 = s0 * own_y * t_z
    s115 = s31 * s38 * s59 * normal_drag
    s116 = s34 * normal_drag * slip_y * t_z
    s118 = (s114 + s115 + s116 - s113) * t_y
    s119 = s67 * t_z
    s121 = (s2 + s3 + 2.0 * s4) * s34 * normal_drag
    s122 = s0 * own_z * t_z
    s123 = s31 * s38 * s75 * normal_drag
    s124 = s121 + s122 + s123 + s22 - s119 - s17 - s23
    s126 = s112 + s118 + (s124 * t_z)
    s128 = s108 + s109 + s110 - s107 - (s126 * t_x)
    s131 = s53 + s60 + s61 - (s80 * t_y) - s52
    s134 = (s103 * t_y) + s17 + s23 + s90 - s22 - s92 - s93 - s94
    s137 = s114 + s115 + s116 - s113 - (s126 * t_y)
    s140 = s69 + s76 + s77 - (s80 * t_z) - s68
    s143 = s100 + s98 + s99 - (s103 * t_z) - s97
    s146 = s119 + (s126 * t_z) + s17 + s23 - s121 - s122 - s123 - s22
    s150 = (s6 * axial_drag * t_x) + (s5 * s9 * axial_drag * t_x)
    s152 = t_x * t_x
    s153 = s152 - 1.0
    s158 = (s153 * s25) + (s28 * t_x * t_y) + (s31 * t_x * t_z)
    s160 = (s153 * s34 * normal_drag) + (s158 * s25 * s38 * normal_drag) - (s150 * t_x)
    s162 = s0 * s152
    s164 = (s162 + displaced + normal_added) * w2
    s167 = (s160 * w1) + ((s162 + normal_added) * w3) - s164
    s170 = s34 * normal_drag * t_x * t_y
    s171 = (s158 * s28 * s38 * normal_drag) + s170 - (s150 * t_y)
    s173 = s0 * t_x * t_y * w2
    s174 = s0 * t_x * t_y * w3
    s178 = s34 * normal_drag * t_x * t_z
    s179 = (s158 * s31 * s38 * normal_drag) + s178 - (s150 * t_z)
    s181 = s0 * t_x * t_z * w2
    s182 = s0 * t_x * t_z * w3
    s186 = (s6 * axial_drag * t_y) + (s5 * s9 * axial_drag * t_y)
    s188 = t_y * t_y
    s189 = s188 - 1.0
    s193 = (s189 * s28) + (s25 * t_x * t_y) + (s31 * t_y * t_z)
    s195 = s170 + (s193 * s25 * s38 * normal_drag) - (s186 * t_x)
    s201 = (s189 * s34 * normal_drag) + (s193 * s28 * s38 * normal_drag) - (s186 * t_y)
    s203 = s0 * s188
    s205 = (s203 + displaced + normal_added) * w2
    s208 = (s201 * w1) + ((s203 + normal_added) * w3) - s205
    s211 = s34 * normal_drag * t_y * t_z
    s212 = (s193 * s31 * s38 * normal_drag) + s211 - (s186 * t_z)
    s214 = s0 * t_y * t_z * w2
    s215 = s0 * t_y * t_z * w3
    s219 = (s6 * axial_drag * t_z) + (s5 * s9 * axial_drag * t_z)
    s221 = t_z * t_z
    s222 = s221 - 1.0
    s226 = (s222 * s31) + (s25 * t_x * t_z) + (s28 * t_y * t_z)
    s228 = s178 + (s226 * s25 * s38 * normal_drag) - (s219 * t_x)
    s233 = s211 + (s226 * s28 * s38 * normal_drag) - (s219 * t_y)
    s239 = (s222 * s34 * normal_drag) + (s226 * s31 * s38 * normal_drag) - (s219 * t_z)
    s241 = s0 * s221
    s243 = (s241 + displaced + normal_added) * w2
    s246 = (s239 * w1) + ((s241 + normal_added) * w3) - s243
    return ((s82 * w0), -(s105 * w0), -(s128 * w0), -(s131 * w0), (s134 * w0), -(s137 * w0), -(s140 * w0), -(s143 * w0), (s146 * w0), -s167, -((s171 * w1) + s174 - s173), -((s179 * w1) + s182 - s181), -(s174 + (s195 * w1) - s173), -s208, -((s212 * w1) + s215 - s214), -(s182 + (s228 * w1) - s181), -(s215 + (s233 * w1) - s214), -s246)


@inline
def metre_kinetic(t_x: Any, t_y: Any, t_z: Any, own_x: Any, own_y: Any, own_z: Any, displaced: Any, normal_drag: Any, axial_drag: Any, normal_added: Any, axial_added: Any) -> Any:
    s1 = axial_added - normal_added
    s5 = (own_x * t_x) + (own_y * t_y) + (own_z * t_z)
    s11 = (s1 * s5 * t_y) + (normal_added * own_y)
    s15 = (normal_added * own_z) + (s1 * s5 * t_z)
    s7 = (normal_added * own_x) + (s1 * s5 * t_x)
    s17 = (s11 * own_y) + (s15 * own_z) + (s7 * own_x)
    return (0.5 * s17,)

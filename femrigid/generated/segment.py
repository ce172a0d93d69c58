# Generated from components.lines.laws.segment. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import select

NAME = "segment"
OUTPUTS = 1


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1 = nodes[0], nodes[1]
        gx = system.gravity[0][0]
        mass = parameters[1]
        s17 = gx * mass
        q0x = q[n0][0]
        q1x = q[n1][0]
        s18 = q0x - q1x
        q0y = q[n0][1]
        q1y = q[n1][1]
        s20 = q0y - q1y
        q0z = q[n0][2]
        q1z = q[n1][2]
        s22 = q0z - q1z
        s24 = (s18 * s18) + (s20 * s20) + (s22 * s22)
        s25 = math.sqrt(s24 + 1e-60)
        s26 = 1.0 / s25
        ea = parameters[2]
        rest = parameters[0]
        s27 = 1.0 / rest
        ba = parameters[3]
        v0x = v[n0][0]
        v1x = v[n1][0]
        s30 = v0x - v1x
        v0y = v[n0][1]
        v1y = v[n1][1]
        s32 = v0y - v1y
        v0z = v[n0][2]
        v1z = v[n1][2]
        s34 = v0z - v1z
        s36 = (s18 * s30) + (s20 * s32) + (s22 * s34)
        s38 = (s27 * (rest - s25) * ea) - (s26 * s27 * s36 * ba)
        s39 = select(-s38, s38, 0.0)
        s40 = s18 * s26 * s39
        a0x = a[n0][0]
        o2x = system.reference[2][0]
        s62 = (s40 + 0.5 * s17) - 0.5 * ((a0x + o2x) * mass)
        gy = system.gravity[0][1]
        s63 = gy * mass
        s64 = s20 * s26 * s39
        a0y = a[n0][1]
        o2y = system.reference[2][1]
        s69 = (s64 + 0.5 * s63) - 0.5 * ((a0y + o2y) * mass)
        gz = system.gravity[0][2]
        s70 = gz * mass
        s71 = s22 * s26 * s39
        a0z = a[n0][2]
        o2z = system.reference[2][2]
        s76 = (s71 + 0.5 * s70) - 0.5 * ((a0z + o2z) * mass)
        force[n0] += (s62, s69, s76)
        a1x = a[n1][0]
        s81 = (0.5 * s17 - s40) - 0.5 * ((a1x + o2x) * mass)
        a1y = a[n1][1]
        s86 = (0.5 * s63 - s64) - 0.5 * ((a1y + o2y) * mass)
        a1z = a[n1][2]
        s91 = (0.5 * s70 - s71) - 0.5 * ((a1z + o2z) * mass)
        force[n1] += (s81, s86, s91)
        batch.outputs[i, 0] = -s39
        if system.linearize:
            stiffness_weight = system.stiffness_weight
            s115 = (s26 * s39) * stiffness_weight
            s101 = s27 * ea
            s96 = s26 * (s18 * stiffness_weight)
            s106 = s26 * s27 * ba
            damping_weight = system.damping_weight
            s109 = (s18 * damping_weight) + (s30 * stiffness_weight)
            s104 = s27 * s36 * ba
            s97 = s26 * s26
            s98 = s96 * s97
            s113 = (s101 * s96) + ((s106 * s109) - (s104 * s98))
            s114 = select(-s38, s113, 0.0)
            s94 = s18 * s26
            s93 = s18 * s39
            s118 = (s114 * s94) + (s93 * s98) - s115
            mass_weight = system.mass_weight
            s119 = mass * mass_weight
            s122 = s20 * s26
            s121 = s20 * s39
            s125 = (s114 * s122) + (s121 * s98)
            s127 = s22 * s26
            s126 = s22 * s39
            s130 = (s114 * s127) + (s126 * s98)
            s132 = (s20 * stiffness_weight) * s26
            s133 = s132 * s97
            s137 = (s20 * damping_weight) + (s32 * stiffness_weight)
            s141 = (s101 * s132) + ((s106 * s137) - (s104 * s133))
            s142 = select(-s38, s141, 0.0)
            s145 = (s133 * s93) + (s142 * s94)
            s148 = (s121 * s133) + (s122 * s142) - s115
            s152 = (s126 * s133) + (s127 * s142)
            s154 = (s22 * stiffness_weight) * s26
            s155 = s154 * s97
            s159 = (s22 * damping_weight) + (s34 * stiffness_weight)
            s163 = (s101 * s154) + ((s106 * s159) - (s104 * s155))
            s164 = select(-s38, s163, 0.0)
            s167 = (s155 * s93) + (s164 * s94)
            s170 = (s121 * s155) + (s122 * s164)
            s173 = (s126 * s155) + (s127 * s164) - s115
            block0 = ((s118 + 0.5 * s119), s125, s130), (s145, (s148 + 0.5 * s119), s152), (s167, s170, (s173 + 0.5 * s119))
            blocks[slots[0]] += block0
            block1 = (-s118, -s125, -s130), (-s145, -s148, -s152), (-s167, -s170, -s173)
            blocks[slots[2]] += block1
            blocks[slots[1]] += block1
            blocks[slots[3]] += block0
    return 1


def measure(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1 = nodes[0], nodes[1]
        mass = parameters[1]
        o1x = system.reference[1][0]
        v0x = v[n0][0]
        s42 = o1x + v0x
        o1y = system.reference[1][1]
        v0y = v[n0][1]
        s44 = o1y + v0y
        o1z = system.reference[1][2]
        v0z = v[n0][2]
        s46 = o1z + v0z
        s48 = (s42 * s42) + (s44 * s44) + (s46 * s46)
        v1x = v[n1][0]
        s50 = o1x + v1x
        v1y = v[n1][1]
        s52 = o1y + v1y
        v1z = v[n1][2]
        s54 = o1z + v1z
        s56 = (s50 * s50) + (s52 * s52) + (s54 * s54)
        s58 = 0.25 * (s48 * mass) + 0.25 * (s56 * mass)
        system.kinetic += s58
        gy = system.gravity[0][1]
        o0y = system.reference[0][1]
        q1y = q[n1][1]
        gz = system.gravity[0][2]
        o0z = system.reference[0][2]
        q1z = q[n1][2]
        gx = system.gravity[0][0]
        o0x = system.reference[0][0]
        q1x = q[n1][0]
        s14 = ((o0y + q1y) * gy) + ((o0z + q1z) * gz) + ((o0x + q1x) * gx)
        ea = parameters[2]
        rest = parameters[0]
        q0x = q[n0][0]
        s18 = q0x - q1x
        q0y = q[n0][1]
        s20 = q0y - q1y
        q0z = q[n0][2]
        s22 = q0z - q1z
        s24 = (s18 * s18) + (s20 * s20) + (s22 * s22)
        s99 = (1.0 / rest) * (rest - (math.sqrt(s24 + 1e-60)))
        s175 = select(-s99, s99, 0.0)
        s6 = ((o0x + q0x) * gx) + ((o0y + q0y) * gy) + ((o0z + q0z) * gz)
        s178 = 0.5 * (s14 * mass) + 0.5 * (s6 * mass) - 0.5 * ((s175 * s175) * ea * rest)
        system.potential += -s178
    return 1

# Generated from components.lines.laws.segment. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.gather import four_from, scatter, scatter_add, scatter_blocks
from femrigid._numba.jit import select
from femrigid._numba.lanes import lane_sum

NAME = "segment"
OUTPUTS = 1


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for first in range(batch.skip, batch.count, 4):
        i, live = four_from(first, batch.count)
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
        buckling = parameters[4]
        ba = parameters[3]
        ea = parameters[2]
        stage = system.damping_weight * (system.step > 0.0)
        s28 = 1e-300 + (ea * stage) + 0.001 * ba
        s31 = 1.0 + ((1.0 / s28) * ba)
        rest = parameters[0]
        s32 = 1.0 / rest
        s34 = s32 * (rest - s25) * ea
        s36 = s31 * (buckling - s34)
        v0x = v[n0][0]
        v1x = v[n1][0]
        s37 = v0x - v1x
        v0y = v[n0][1]
        v1y = v[n1][1]
        s39 = v0y - v1y
        v0z = v[n0][2]
        v1z = v[n1][2]
        s41 = v0z - v1z
        s43 = (s18 * s37) + (s20 * s39) + (s22 * s41)
        s44 = s26 * s32 * s43 * ba
        s45 = s44 + buckling - s34 - s36
        s47 = select(-s45, (s44 + buckling - s34), s36)
        s49 = buckling - (select(s47, s47, 0.0))
        s50 = s18 * s26 * s49
        a0x = a[n0][0]
        o2x = system.reference[2][0]
        s72 = (s50 + 0.5 * s17) - 0.5 * ((a0x + o2x) * mass)
        gy = system.gravity[0][1]
        s73 = gy * mass
        s74 = s20 * s26 * s49
        a0y = a[n0][1]
        o2y = system.reference[2][1]
        s79 = (s74 + 0.5 * s73) - 0.5 * ((a0y + o2y) * mass)
        gz = system.gravity[0][2]
        s80 = gz * mass
        s81 = s22 * s26 * s49
        a0z = a[n0][2]
        o2z = system.reference[2][2]
        s86 = (s81 + 0.5 * s80) - 0.5 * ((a0z + o2z) * mass)
        scatter_add(force[n0], live, (s72, s79, s86))
        a1x = a[n1][0]
        s91 = (0.5 * s17 - s50) - 0.5 * ((a1x + o2x) * mass)
        a1y = a[n1][1]
        s96 = (0.5 * s73 - s74) - 0.5 * ((a1y + o2y) * mass)
        a1z = a[n1][2]
        s101 = 0.5 * ((a1z + o2z) * mass) - (0.5 * s80 - s81)
        scatter_add(force[n1], live, (s91, s96, -s101))
        scatter(batch.outputs[i], 0, -s49)
        if system.linearize:
            stiffness_weight = live * system.stiffness_weight
            s127 = (s26 * s49) * stiffness_weight
            s103 = s18 * s49
            s106 = (s18 * stiffness_weight) * s26
            s107 = s26 * s26
            s108 = s106 * s107
            s104 = s18 * s26
            s111 = s32 * ea
            s112 = s106 * s111
            s116 = s26 * s32 * ba
            damping_weight = live * system.damping_weight
            s119 = (s18 * damping_weight) + (s37 * stiffness_weight)
            s114 = s32 * s43 * ba
            s123 = s112 + ((s116 * s119) - (s108 * s114))
            s125 = select(-s45, s123, (s112 * s31))
            s126 = select(s47, s125, 0.0)
            s130 = (s103 * s108) + (s104 * s126) - s127
            mass_weight = live * system.mass_weight
            s131 = mass * mass_weight
            s133 = s20 * s49
            s134 = s20 * s26
            s137 = (s108 * s133) + (s126 * s134)
            s138 = s22 * s49
            s139 = s22 * s26
            s142 = (s108 * s138) + (s126 * s139)
            s144 = (s20 * stiffness_weight) * s26
            s145 = s107 * s144
            s146 = s111 * s144
            s149 = (s20 * damping_weight) + (s39 * stiffness_weight)
            s153 = s146 + ((s116 * s149) - (s114 * s145))
            s155 = select(-s45, s153, (s146 * s31))
            s156 = select(s47, s155, 0.0)
            s159 = (s103 * s145) + (s104 * s156)
            s162 = (s133 * s145) + (s134 * s156) - s127
            s166 = (s138 * s145) + (s139 * s156)
            s168 = (s22 * stiffness_weight) * s26
            s169 = s107 * s168
            s170 = s111 * s168
            s173 = (s22 * damping_weight) + (s41 * stiffness_weight)
            s177 = s170 + ((s116 * s173) - (s114 * s169))
            s179 = select(-s45, s177, (s170 * s31))
            s180 = select(s47, s179, 0.0)
            s183 = (s103 * s169) + (s104 * s180)
            s186 = (s133 * s169) + (s134 * s180)
            s189 = (s138 * s169) + (s139 * s180) - s127
            block0 = ((s130 + 0.5 * s131), s137, s142), (s159, (s162 + 0.5 * s131), s166), (s183, s186, (s189 + 0.5 * s131))
            scatter_blocks(blocks[slots[0]], 1.0, block0)
            block1 = (-s130, -s137, -s142), (-s159, -s162, -s166), (-s183, -s186, -s189)
            scatter_blocks(blocks[slots[2]], 1.0, block1)
            scatter_blocks(blocks[slots[1]], 1.0, block1)
            scatter_blocks(blocks[slots[3]], 1.0, block0)
    return 1


def measure(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for first in range(batch.skip, batch.count, 4):
        i, live = four_from(first, batch.count)
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1 = nodes[0], nodes[1]
        mass = parameters[1]
        o1x = system.reference[1][0]
        v0x = v[n0][0]
        s52 = o1x + v0x
        o1y = system.reference[1][1]
        v0y = v[n0][1]
        s54 = o1y + v0y
        o1z = system.reference[1][2]
        v0z = v[n0][2]
        s56 = o1z + v0z
        s58 = (s52 * s52) + (s54 * s54) + (s56 * s56)
        v1x = v[n1][0]
        s60 = o1x + v1x
        v1y = v[n1][1]
        s62 = o1y + v1y
        v1z = v[n1][2]
        s64 = o1z + v1z
        s66 = (s60 * s60) + (s62 * s62) + (s64 * s64)
        system.kinetic += lane_sum(live * 0.25 * ((s58 * mass) + (s66 * mass)))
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
        q0x = q[n0][0]
        q0y = q[n0][1]
        q0z = q[n0][2]
        s6 = ((o0x + q0x) * gx) + ((o0y + q0y) * gy) + ((o0z + q0z) * gz)
        rest = parameters[0]
        buckling = parameters[4]
        ea = parameters[2]
        s32 = 1.0 / rest
        s18 = q0x - q1x
        s20 = q0y - q1y
        s22 = q0z - q1z
        s24 = (s18 * s18) + (s20 * s20) + (s22 * s22)
        s33 = rest - (math.sqrt(s24 + 1e-60))
        s34 = s32 * s33 * ea
        s194 = select((buckling - s34), s34, buckling)
        s192 = select((ea - 1e-300), ea, 1e-300)
        s196 = (s32 * s33) - 0.5 * ((1.0 / s192) * s194)
        s198 = 0.5 * ((s14 * mass) + (s6 * mass)) - (s194 * s196 * rest)
        system.potential += lane_sum(live * -s198)
    return 1


def load_few(system: Any, batch: Any) -> int:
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
        buckling = parameters[4]
        ba = parameters[3]
        ea = parameters[2]
        stage = system.damping_weight * (system.step > 0.0)
        s28 = 1e-300 + (ea * stage) + 0.001 * ba
        s31 = 1.0 + ((1.0 / s28) * ba)
        rest = parameters[0]
        s32 = 1.0 / rest
        s34 = s32 * (rest - s25) * ea
        s36 = s31 * (buckling - s34)
        v0x = v[n0][0]
        v1x = v[n1][0]
        s37 = v0x - v1x
        v0y = v[n0][1]
        v1y = v[n1][1]
        s39 = v0y - v1y
        v0z = v[n0][2]
        v1z = v[n1][2]
        s41 = v0z - v1z
        s43 = (s18 * s37) + (s20 * s39) + (s22 * s41)
        s44 = s26 * s32 * s43 * ba
        s45 = s44 + buckling - s34 - s36
        s47 = select(-s45, (s44 + buckling - s34), s36)
        s49 = buckling - (select(s47, s47, 0.0))
        s50 = s18 * s26 * s49
        a0x = a[n0][0]
        o2x = system.reference[2][0]
        s72 = (s50 + 0.5 * s17) - 0.5 * ((a0x + o2x) * mass)
        gy = system.gravity[0][1]
        s73 = gy * mass
        s74 = s20 * s26 * s49
        a0y = a[n0][1]
        o2y = system.reference[2][1]
        s79 = (s74 + 0.5 * s73) - 0.5 * ((a0y + o2y) * mass)
        gz = system.gravity[0][2]
        s80 = gz * mass
        s81 = s22 * s26 * s49
        a0z = a[n0][2]
        o2z = system.reference[2][2]
        s86 = (s81 + 0.5 * s80) - 0.5 * ((a0z + o2z) * mass)
        force[n0] += (s72, s79, s86)
        a1x = a[n1][0]
        s91 = (0.5 * s17 - s50) - 0.5 * ((a1x + o2x) * mass)
        a1y = a[n1][1]
        s96 = (0.5 * s73 - s74) - 0.5 * ((a1y + o2y) * mass)
        a1z = a[n1][2]
        s101 = 0.5 * ((a1z + o2z) * mass) - (0.5 * s80 - s81)
        force[n1] += (s91, s96, -s101)
        batch.outputs[i, 0] = -s49
        if system.linearize:
            stiffness_weight = system.stiffness_weight
            s127 = (s26 * s49) * stiffness_weight
            s103 = s18 * s49
            s106 = (s18 * stiffness_weight) * s26
            s107 = s26 * s26
            s108 = s106 * s107
            s104 = s18 * s26
            s111 = s32 * ea
            s112 = s106 * s111
            s116 = s26 * s32 * ba
            damping_weight = system.damping_weight
            s119 = (s18 * damping_weight) + (s37 * stiffness_weight)
            s114 = s32 * s43 * ba
            s123 = s112 + ((s116 * s119) - (s108 * s114))
            s125 = select(-s45, s123, (s112 * s31))
            s126 = select(s47, s125, 0.0)
            s130 = (s103 * s108) + (s104 * s126) - s127
            mass_weight = system.mass_weight
            s131 = mass * mass_weight
            s133 = s20 * s49
            s134 = s20 * s26
            s137 = (s108 * s133) + (s126 * s134)
            s138 = s22 * s49
            s139 = s22 * s26
            s142 = (s108 * s138) + (s126 * s139)
            s144 = (s20 * stiffness_weight) * s26
            s145 = s107 * s144
            s146 = s111 * s144
            s149 = (s20 * damping_weight) + (s39 * stiffness_weight)
            s153 = s146 + ((s116 * s149) - (s114 * s145))
            s155 = select(-s45, s153, (s146 * s31))
            s156 = select(s47, s155, 0.0)
            s159 = (s103 * s145) + (s104 * s156)
            s162 = (s133 * s145) + (s134 * s156) - s127
            s166 = (s138 * s145) + (s139 * s156)
            s168 = (s22 * stiffness_weight) * s26
            s169 = s107 * s168
            s170 = s111 * s168
            s173 = (s22 * damping_weight) + (s41 * stiffness_weight)
            s177 = s170 + ((s116 * s173) - (s114 * s169))
            s179 = select(-s45, s177, (s170 * s31))
            s180 = select(s47, s179, 0.0)
            s183 = (s103 * s169) + (s104 * s180)
            s186 = (s133 * s169) + (s134 * s180)
            s189 = (s138 * s169) + (s139 * s180) - s127
            block0 = ((s130 + 0.5 * s131), s137, s142), (s159, (s162 + 0.5 * s131), s166), (s183, s186, (s189 + 0.5 * s131))
            blocks[slots[0]] += block0
            block1 = (-s130, -s137, -s142), (-s159, -s162, -s166), (-s183, -s186, -s189)
            blocks[slots[2]] += block1
            blocks[slots[1]] += block1
            blocks[slots[3]] += block0
    return 1

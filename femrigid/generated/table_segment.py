# Generated from components.lines.laws.table_segment. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.gather import four_from, scatter, scatter_add, scatter_blocks
from femrigid._numba.jit import select
from femrigid._numba.lanes import lane_sum

NAME = "table segment"
OUTPUTS = 2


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
        slope = parameters[5]
        stage = system.damping_weight * (system.step > 0.0)
        s28 = 1e-300 + (ea * slope * stage) + 0.001 * ba
        s31 = 1.0 + ((1.0 / s28) * ba)
        origin = parameters[6]
        rest = parameters[0]
        s32 = 1.0 / rest
        s34 = s32 * (rest - s25)
        s36 = (s34 + origin) * ea * slope
        s38 = s31 * (buckling - s36)
        v0x = v[n0][0]
        v1x = v[n1][0]
        s39 = v0x - v1x
        v0y = v[n0][1]
        v1y = v[n1][1]
        s41 = v0y - v1y
        v0z = v[n0][2]
        v1z = v[n1][2]
        s43 = v0z - v1z
        s45 = (s18 * s39) + (s20 * s41) + (s22 * s43)
        s46 = s26 * s32 * s45 * ba
        s47 = s46 + buckling - s36 - s38
        s49 = select(-s47, (s46 + buckling - s36), s38)
        s51 = buckling - (select(s49, s49, 0.0))
        s52 = s18 * s26 * s51
        a0x = a[n0][0]
        o2x = system.reference[2][0]
        s74 = (s52 + 0.5 * s17) - 0.5 * ((a0x + o2x) * mass)
        gy = system.gravity[0][1]
        s75 = gy * mass
        s76 = s20 * s26 * s51
        a0y = a[n0][1]
        o2y = system.reference[2][1]
        s81 = (s76 + 0.5 * s75) - 0.5 * ((a0y + o2y) * mass)
        gz = system.gravity[0][2]
        s82 = gz * mass
        s83 = s22 * s26 * s51
        a0z = a[n0][2]
        o2z = system.reference[2][2]
        s88 = (s83 + 0.5 * s82) - 0.5 * ((a0z + o2z) * mass)
        scatter_add(force[n0], live, (s74, s81, s88))
        a1x = a[n1][0]
        s93 = (0.5 * s17 - s52) - 0.5 * ((a1x + o2x) * mass)
        a1y = a[n1][1]
        s98 = (0.5 * s75 - s76) - 0.5 * ((a1y + o2y) * mass)
        a1z = a[n1][2]
        s103 = 0.5 * ((a1z + o2z) * mass) - (0.5 * s82 - s83)
        scatter_add(force[n1], live, (s93, s98, -s103))
        scatter(batch.outputs[i], 0, -s51)
        scatter(batch.outputs[i], 1, -s34)
        if system.linearize:
            stiffness_weight = live * system.stiffness_weight
            s130 = (s26 * s51) * stiffness_weight
            s105 = s18 * s51
            s108 = (s18 * stiffness_weight) * s26
            s109 = s26 * s26
            s110 = s108 * s109
            s106 = s18 * s26
            s113 = ea * slope
            s115 = (s108 * s32) * s113
            s119 = s26 * s32 * ba
            damping_weight = live * system.damping_weight
            s122 = (s18 * damping_weight) + (s39 * stiffness_weight)
            s117 = s32 * s45 * ba
            s126 = s115 + ((s119 * s122) - (s110 * s117))
            s128 = select(-s47, s126, (s115 * s31))
            s129 = select(s49, s128, 0.0)
            s133 = (s105 * s110) + (s106 * s129) - s130
            mass_weight = live * system.mass_weight
            s134 = mass * mass_weight
            s136 = s20 * s51
            s137 = s20 * s26
            s140 = (s110 * s136) + (s129 * s137)
            s141 = s22 * s51
            s142 = s22 * s26
            s145 = (s110 * s141) + (s129 * s142)
            s147 = (s20 * stiffness_weight) * s26
            s148 = s109 * s147
            s150 = s113 * (s147 * s32)
            s153 = (s20 * damping_weight) + (s41 * stiffness_weight)
            s157 = s150 + ((s119 * s153) - (s117 * s148))
            s159 = select(-s47, s157, (s150 * s31))
            s160 = select(s49, s159, 0.0)
            s163 = (s105 * s148) + (s106 * s160)
            s166 = (s136 * s148) + (s137 * s160) - s130
            s170 = (s141 * s148) + (s142 * s160)
            s172 = (s22 * stiffness_weight) * s26
            s173 = s109 * s172
            s175 = s113 * (s172 * s32)
            s178 = (s22 * damping_weight) + (s43 * stiffness_weight)
            s182 = s175 + ((s119 * s178) - (s117 * s173))
            s184 = select(-s47, s182, (s175 * s31))
            s185 = select(s49, s184, 0.0)
            s188 = (s105 * s173) + (s106 * s185)
            s191 = (s136 * s173) + (s137 * s185)
            s194 = (s141 * s173) + (s142 * s185) - s130
            block0 = ((s133 + 0.5 * s134), s140, s145), (s163, (s166 + 0.5 * s134), s170), (s188, s191, (s194 + 0.5 * s134))
            scatter_blocks(blocks[slots[0]], 1.0, block0)
            block1 = (-s133, -s140, -s145), (-s163, -s166, -s170), (-s188, -s191, -s194)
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
        s54 = o1x + v0x
        o1y = system.reference[1][1]
        v0y = v[n0][1]
        s56 = o1y + v0y
        o1z = system.reference[1][2]
        v0z = v[n0][2]
        s58 = o1z + v0z
        s60 = (s54 * s54) + (s56 * s56) + (s58 * s58)
        v1x = v[n1][0]
        s62 = o1x + v1x
        v1y = v[n1][1]
        s64 = o1y + v1y
        v1z = v[n1][2]
        s66 = o1z + v1z
        s68 = (s62 * s62) + (s64 * s64) + (s66 * s66)
        s70 = 0.25 * (s60 * mass) + 0.25 * (s68 * mass)
        system.kinetic += lane_sum(live * s70)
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
        energy = parameters[7]
        rest = parameters[0]
        buckling = parameters[4]
        origin = parameters[6]
        q0x = q[n0][0]
        s18 = q0x - q1x
        q0y = q[n0][1]
        s20 = q0y - q1y
        q0z = q[n0][2]
        s22 = q0z - q1z
        s24 = (s18 * s18) + (s20 * s20) + (s22 * s22)
        s34 = (1.0 / rest) * (rest - (math.sqrt(s24 + 1e-60)))
        slope = parameters[5]
        s36 = (s34 + origin) * ea * slope
        s200 = select((buckling - s36), s36, buckling)
        s113 = ea * slope
        s198 = select((s113 - 1e-300), s113, 1e-300)
        s202 = s34 + origin - 0.5 * ((1.0 / s198) * s200)
        s6 = ((o0x + q0x) * gx) + ((o0y + q0y) * gy) + ((o0z + q0z) * gz)
        s204 = 0.5 * (s14 * mass) + 0.5 * (s6 * mass) - (ea * energy * rest) - (s200 * s202 * rest)
        system.potential += lane_sum(live * -s204)
    return 1

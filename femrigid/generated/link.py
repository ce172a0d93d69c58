# Generated from components.lines.laws.link. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.gather import four_from, scatter, scatter_add, scatter_blocks
from femrigid._numba.lanes import lane_sum
from femrigid._numba.simd import splat

NAME = "link"
OUTPUTS = 1


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for first in range(batch.skip, batch.count, 4):
        i, live = four_from(first, batch.count)
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1, n2 = nodes[0], nodes[1], nodes[2]
        gx = system.gravity[0][0]
        mass = parameters[1]
        s28 = gx * mass
        multiplier0 = a[n2][0]
        q0x = q[n0][0]
        q1x = q[n1][0]
        s0 = q0x - q1x
        q0y = q[n0][1]
        q1y = q[n1][1]
        s2 = q0y - q1y
        q0z = q[n0][2]
        q1z = q[n1][2]
        s4 = q0z - q1z
        s6 = (s0 * s0) + (s2 * s2) + (s4 * s4)
        s7 = math.sqrt(s6 + 1e-60)
        s9 = 1.0 / s7
        s10 = s0 * s9
        s29 = s10 * multiplier0
        a0x = a[n0][0]
        a1x = a[n1][0]
        o2x = system.reference[2][0]
        s64 = (o2x + 0.5 * a0x + 0.5 * a1x) * mass
        rest = parameters[0]
        diameter = parameters[2]
        s41 = 0.08333333333333333 * (rest * rest) + 0.0625 * (diameter * diameter)
        s60 = s41 * mass
        s42 = 1.0 / rest
        s43 = s42 * s42
        s65 = a0x - a1x
        s67 = s60 * (s43 * s65)
        s69 = (0.5 * s28 - s29) - (s67 + 0.5 * s64)
        gy = system.gravity[0][1]
        s71 = gy * mass
        s70 = s2 * s9
        s72 = s70 * multiplier0
        a0y = a[n0][1]
        a1y = a[n1][1]
        o2y = system.reference[2][1]
        s79 = (o2y + 0.5 * a0y + 0.5 * a1y) * mass
        s80 = a0y - a1y
        s82 = s60 * (s43 * s80)
        s84 = (0.5 * s71 - s72) - (s82 + 0.5 * s79)
        gz = system.gravity[0][2]
        s86 = gz * mass
        s85 = s4 * s9
        s87 = s85 * multiplier0
        a0z = a[n0][2]
        a1z = a[n1][2]
        o2z = system.reference[2][2]
        s94 = (o2z + 0.5 * a0z + 0.5 * a1z) * mass
        s95 = a0z - a1z
        s97 = s60 * (s43 * s95)
        s99 = (0.5 * s86 - s87) - (s97 + 0.5 * s94)
        scatter_add(force[n0], live, (s69, s84, s99))
        s103 = (s29 + 0.5 * s28) - (0.5 * s64 - s67)
        s107 = (s72 + 0.5 * s71) - (0.5 * s79 - s82)
        s111 = (s87 + 0.5 * s86) - (0.5 * s94 - s97)
        scatter_add(force[n1], live, (s103, s107, s111))
        scatter(batch.outputs[i], 0, multiplier0)
        if system.level == 0:
            constraint_scale = system.constraint_scale
            scatter_add(force[n2], -live, (-((rest - s7) * constraint_scale), splat(0.0), splat(0.0)))
        elif system.level == 1:
            constraint_scale = system.constraint_scale
            v0x = v[n0][0]
            v1x = v[n1][0]
            s44 = v0x - v1x
            s113 = s0 * s44
            v0y = v[n0][1]
            v1y = v[n1][1]
            s47 = v0y - v1y
            s114 = s2 * s47
            v0z = v[n0][2]
            v1z = v[n1][2]
            s50 = v0z - v1z
            s115 = s4 * s50
            s116 = 2.0 * s113 + 2.0 * s114 + 2.0 * s115
            s117 = s116 * s9
            scatter_add(force[n2], -live, (0.5 * (s117 * constraint_scale), splat(0.0), splat(0.0)))
        else:
            constraint_scale = system.constraint_scale
            v0x = v[n0][0]
            v1x = v[n1][0]
            s44 = v0x - v1x
            v0y = v[n0][1]
            v1y = v[n1][1]
            s47 = v0y - v1y
            v0z = v[n0][2]
            v1z = v[n1][2]
            s50 = v0z - v1z
            s125 = 2.0 * ((s0 * s65) + (s44 * s44)) + 2.0 * ((s2 * s80) + (s47 * s47)) + 2.0 * ((s4 * s95) + (s50 * s50))
            s113 = s0 * s44
            s114 = s2 * s47
            s115 = s4 * s50
            s116 = 2.0 * s113 + 2.0 * s114 + 2.0 * s115
            s117 = s116 * s9
            s126 = s9 * s9
            s130 = (s125 * s9) - 0.5 * (s116 * (s117 * s126))
            scatter_add(force[n2], -live, (0.5 * (s130 * constraint_scale), splat(0.0), splat(0.0)))
        if system.linearize:
            stiffness_weight = live * system.stiffness_weight
            s149 = s9 * stiffness_weight
            s126 = s9 * s9
            s148 = s126 * ((s0 * stiffness_weight) * s9)
            s152 = (s149 - (s0 * s148)) * multiplier0
            mass_weight = live * system.mass_weight
            s153 = mass * mass_weight
            s155 = (s43 * mass_weight) * s60
            s156 = s155 + 0.25 * s153
            s159 = (s148 * s2) * multiplier0
            s161 = (s148 * s4) * multiplier0
            s164 = s126 * ((s2 * stiffness_weight) * s9)
            s166 = (s0 * s164) * multiplier0
            s169 = (s149 - (s164 * s2)) * multiplier0
            s172 = (s164 * s4) * multiplier0
            s175 = s126 * ((s4 * stiffness_weight) * s9)
            s177 = (s0 * s175) * multiplier0
            s179 = (s175 * s2) * multiplier0
            s182 = (s149 - (s175 * s4)) * multiplier0
            block0 = ((s152 + s156), -s159, -s161), (-s166, (s156 + s169), -s172), (-s177, -s179, (s156 + s182))
            scatter_blocks(blocks[slots[0]], 1.0, block0)
            s184 = 0.25 * s153 - s155
            block1 = (-(s152 - s184), s159, s161), (s166, -(s169 - s184), s172), (s177, s179, -(s182 - s184))
            scatter_blocks(blocks[slots[3]], 1.0, block1)
            s188 = s10 * mass_weight
            s189 = s70 * mass_weight
            s190 = s85 * mass_weight
            block2 = (s188, splat(0.0), splat(0.0)), (s189, splat(0.0), splat(0.0)), (s190, splat(0.0), splat(0.0))
            scatter_blocks(blocks[slots[6]], 1.0, block2)
            scatter_blocks(blocks[slots[1]], 1.0, block1)
            scatter_blocks(blocks[slots[4]], 1.0, block0)
            scatter_blocks(blocks[slots[7]], -1.0, block2)
            block3 = (s188, s189, s190), (splat(0.0), splat(0.0), splat(0.0)), (splat(0.0), splat(0.0), splat(0.0))
            scatter_blocks(blocks[slots[2]], 1.0, block3)
            scatter_blocks(blocks[slots[5]], -1.0, block3)
            block4 = (splat(0.0), splat(0.0), splat(0.0)), (splat(0.0), -mass_weight, splat(0.0)), (splat(0.0), splat(0.0), -mass_weight)
            scatter_blocks(blocks[slots[8]], 1.0, block4)
    return 1


def measure(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for first in range(batch.skip, batch.count, 4):
        i, live = four_from(first, batch.count)
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1, n2 = nodes[0], nodes[1], nodes[2]
        mass = parameters[1]
        o1x = system.reference[1][0]
        v0x = v[n0][0]
        v1x = v[n1][0]
        s31 = o1x + 0.5 * v0x + 0.5 * v1x
        o1y = system.reference[1][1]
        v0y = v[n0][1]
        v1y = v[n1][1]
        s33 = o1y + 0.5 * v0y + 0.5 * v1y
        o1z = system.reference[1][2]
        v0z = v[n0][2]
        v1z = v[n1][2]
        s35 = o1z + 0.5 * v0z + 0.5 * v1z
        s37 = (s31 * s31) + (s33 * s33) + (s35 * s35)
        rest = parameters[0]
        diameter = parameters[2]
        s41 = 0.08333333333333333 * (rest * rest) + 0.0625 * (diameter * diameter)
        s42 = 1.0 / rest
        s43 = s42 * s42
        s44 = v0x - v1x
        s47 = v0y - v1y
        s50 = v0z - v1z
        s53 = (s43 * (s44 * s44)) + (s43 * (s47 * s47)) + (s43 * (s50 * s50))
        s55 = 0.5 * (s37 * mass) + 0.5 * (s41 * s53 * mass)
        system.kinetic += lane_sum(live * s55)
        gx = system.gravity[0][0]
        o0x = system.reference[0][0]
        q0x = q[n0][0]
        gy = system.gravity[0][1]
        o0y = system.reference[0][1]
        q0y = q[n0][1]
        gz = system.gravity[0][2]
        o0z = system.reference[0][2]
        q0z = q[n0][2]
        s17 = ((o0x + q0x) * gx) + ((o0y + q0y) * gy) + ((o0z + q0z) * gz)
        q1x = q[n1][0]
        q1y = q[n1][1]
        q1z = q[n1][2]
        s25 = ((o0x + q1x) * gx) + ((o0y + q1y) * gy) + ((o0z + q1z) * gz)
        s27 = 0.5 * (s17 * mass) + 0.5 * (s25 * mass)
        system.potential += lane_sum(live * -s27)
    return 1


def load_few(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1, n2 = nodes[0], nodes[1], nodes[2]
        gx = system.gravity[0][0]
        mass = parameters[1]
        s28 = gx * mass
        multiplier0 = a[n2][0]
        q0x = q[n0][0]
        q1x = q[n1][0]
        s0 = q0x - q1x
        q0y = q[n0][1]
        q1y = q[n1][1]
        s2 = q0y - q1y
        q0z = q[n0][2]
        q1z = q[n1][2]
        s4 = q0z - q1z
        s6 = (s0 * s0) + (s2 * s2) + (s4 * s4)
        s7 = math.sqrt(s6 + 1e-60)
        s9 = 1.0 / s7
        s10 = s0 * s9
        s29 = s10 * multiplier0
        a0x = a[n0][0]
        a1x = a[n1][0]
        o2x = system.reference[2][0]
        s64 = (o2x + 0.5 * a0x + 0.5 * a1x) * mass
        rest = parameters[0]
        diameter = parameters[2]
        s41 = 0.08333333333333333 * (rest * rest) + 0.0625 * (diameter * diameter)
        s60 = s41 * mass
        s42 = 1.0 / rest
        s43 = s42 * s42
        s65 = a0x - a1x
        s67 = s60 * (s43 * s65)
        s69 = (0.5 * s28 - s29) - (s67 + 0.5 * s64)
        gy = system.gravity[0][1]
        s71 = gy * mass
        s70 = s2 * s9
        s72 = s70 * multiplier0
        a0y = a[n0][1]
        a1y = a[n1][1]
        o2y = system.reference[2][1]
        s79 = (o2y + 0.5 * a0y + 0.5 * a1y) * mass
        s80 = a0y - a1y
        s82 = s60 * (s43 * s80)
        s84 = (0.5 * s71 - s72) - (s82 + 0.5 * s79)
        gz = system.gravity[0][2]
        s86 = gz * mass
        s85 = s4 * s9
        s87 = s85 * multiplier0
        a0z = a[n0][2]
        a1z = a[n1][2]
        o2z = system.reference[2][2]
        s94 = (o2z + 0.5 * a0z + 0.5 * a1z) * mass
        s95 = a0z - a1z
        s97 = s60 * (s43 * s95)
        s99 = (0.5 * s86 - s87) - (s97 + 0.5 * s94)
        force[n0] += (s69, s84, s99)
        s103 = (s29 + 0.5 * s28) - (0.5 * s64 - s67)
        s107 = (s72 + 0.5 * s71) - (0.5 * s79 - s82)
        s111 = (s87 + 0.5 * s86) - (0.5 * s94 - s97)
        force[n1] += (s103, s107, s111)
        batch.outputs[i, 0] = multiplier0
        if system.level == 0:
            constraint_scale = system.constraint_scale
            force[n2] -= (-((rest - s7) * constraint_scale), 0.0, 0.0)
        elif system.level == 1:
            constraint_scale = system.constraint_scale
            v0x = v[n0][0]
            v1x = v[n1][0]
            s44 = v0x - v1x
            s113 = s0 * s44
            v0y = v[n0][1]
            v1y = v[n1][1]
            s47 = v0y - v1y
            s114 = s2 * s47
            v0z = v[n0][2]
            v1z = v[n1][2]
            s50 = v0z - v1z
            s115 = s4 * s50
            s116 = 2.0 * s113 + 2.0 * s114 + 2.0 * s115
            s117 = s116 * s9
            force[n2] -= (0.5 * (s117 * constraint_scale), 0.0, 0.0)
        else:
            constraint_scale = system.constraint_scale
            v0x = v[n0][0]
            v1x = v[n1][0]
            s44 = v0x - v1x
            v0y = v[n0][1]
            v1y = v[n1][1]
            s47 = v0y - v1y
            v0z = v[n0][2]
            v1z = v[n1][2]
            s50 = v0z - v1z
            s125 = 2.0 * ((s0 * s65) + (s44 * s44)) + 2.0 * ((s2 * s80) + (s47 * s47)) + 2.0 * ((s4 * s95) + (s50 * s50))
            s113 = s0 * s44
            s114 = s2 * s47
            s115 = s4 * s50
            s116 = 2.0 * s113 + 2.0 * s114 + 2.0 * s115
            s117 = s116 * s9
            s126 = s9 * s9
            s130 = (s125 * s9) - 0.5 * (s116 * (s117 * s126))
            force[n2] -= (0.5 * (s130 * constraint_scale), 0.0, 0.0)
        if system.linearize:
            stiffness_weight = system.stiffness_weight
            s149 = s9 * stiffness_weight
            s126 = s9 * s9
            s148 = s126 * ((s0 * stiffness_weight) * s9)
            s152 = (s149 - (s0 * s148)) * multiplier0
            mass_weight = system.mass_weight
            s153 = mass * mass_weight
            s155 = (s43 * mass_weight) * s60
            s156 = s155 + 0.25 * s153
            s159 = (s148 * s2) * multiplier0
            s161 = (s148 * s4) * multiplier0
            s164 = s126 * ((s2 * stiffness_weight) * s9)
            s166 = (s0 * s164) * multiplier0
            s169 = (s149 - (s164 * s2)) * multiplier0
            s172 = (s164 * s4) * multiplier0
            s175 = s126 * ((s4 * stiffness_weight) * s9)
            s177 = (s0 * s175) * multiplier0
            s179 = (s175 * s2) * multiplier0
            s182 = (s149 - (s175 * s4)) * multiplier0
            block0 = ((s152 + s156), -s159, -s161), (-s166, (s156 + s169), -s172), (-s177, -s179, (s156 + s182))
            blocks[slots[0]] += block0
            s184 = 0.25 * s153 - s155
            block1 = (-(s152 - s184), s159, s161), (s166, -(s169 - s184), s172), (s177, s179, -(s182 - s184))
            blocks[slots[3]] += block1
            s188 = s10 * mass_weight
            s189 = s70 * mass_weight
            s190 = s85 * mass_weight
            block2 = (s188, 0.0, 0.0), (s189, 0.0, 0.0), (s190, 0.0, 0.0)
            blocks[slots[6]] += block2
            blocks[slots[1]] += block1
            blocks[slots[4]] += block0
            blocks[slots[7]] -= block2
            block3 = (s188, s189, s190), (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
            blocks[slots[2]] += block3
            blocks[slots[5]] -= block3
            block4 = (0.0, 0.0, 0.0), (0.0, -mass_weight, 0.0), (0.0, 0.0, -mass_weight)
            blocks[slots[8]] += block4
    return 1

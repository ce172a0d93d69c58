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
        o2x = system.reference[2][0]
        a0x = a[n0][0]
        a1x = a[n1][0]
        s68 = (o2x + 0.5 * (a0x + a1x)) * mass
        rest = parameters[0]
        diameter = parameters[2]
        s44 = 0.08333333333333333 * (rest * rest) + 0.0625 * (diameter * diameter)
        s63 = s44 * mass
        s45 = 1.0 / rest
        s46 = s45 * s45
        s69 = a0x - a1x
        s71 = s63 * (s46 * s69)
        s73 = (0.5 * s28 - s29) - 0.5 * (s68 + 2.0 * s71)
        gy = system.gravity[0][1]
        s75 = gy * mass
        s74 = s2 * s9
        s76 = s74 * multiplier0
        o2y = system.reference[2][1]
        a0y = a[n0][1]
        a1y = a[n1][1]
        s84 = (o2y + 0.5 * (a0y + a1y)) * mass
        s85 = a0y - a1y
        s87 = s63 * (s46 * s85)
        s89 = (0.5 * s75 - s76) - 0.5 * (s84 + 2.0 * s87)
        o2z = system.reference[2][2]
        a0z = a[n0][2]
        a1z = a[n1][2]
        s100 = (o2z + 0.5 * (a0z + a1z)) * mass
        s101 = a0z - a1z
        s103 = (s101 * s46) * s63
        gz = system.gravity[0][2]
        s91 = gz * mass
        s90 = s4 * s9
        s92 = s90 * multiplier0
        s105 = 0.5 * (s100 + 2.0 * s103) - (0.5 * s91 - s92)
        scatter_add(force[n0], live, (s73, s89, -s105))
        s109 = (s29 + 0.5 * s28) - 0.5 * (s68 - 2.0 * s71)
        s113 = (s76 + 0.5 * s75) - 0.5 * (s84 - 2.0 * s87)
        s117 = (s92 + 0.5 * s91) - 0.5 * (s100 - 2.0 * s103)
        scatter_add(force[n1], live, (s109, s113, s117))
        scatter(batch.outputs[i], 0, multiplier0)
        if system.level == 0:
            constraint_scale = system.constraint_scale
            scatter_add(force[n2], -live, (-((rest - s7) * constraint_scale), splat(0.0), splat(0.0)))
        elif system.level == 1:
            constraint_scale = system.constraint_scale
            v0x = v[n0][0]
            v1x = v[n1][0]
            s47 = v0x - v1x
            s119 = s0 * s47
            v0y = v[n0][1]
            v1y = v[n1][1]
            s50 = v0y - v1y
            s120 = s2 * s50
            v0z = v[n0][2]
            v1z = v[n1][2]
            s53 = v0z - v1z
            s121 = s4 * s53
            s122 = s119 + s120 + s121
            s123 = s122 * s9
            scatter_add(force[n2], -live, ((s123 * constraint_scale), splat(0.0), splat(0.0)))
        else:
            constraint_scale = system.constraint_scale
            v0x = v[n0][0]
            v1x = v[n1][0]
            s47 = v0x - v1x
            v0y = v[n0][1]
            v1y = v[n1][1]
            s50 = v0y - v1y
            v0z = v[n0][2]
            v1z = v[n1][2]
            s53 = v0z - v1z
            s131 = ((s0 * s69) + (s47 * s47)) + ((s2 * s85) + (s50 * s50)) + ((s101 * s4) + (s53 * s53))
            s119 = s0 * s47
            s120 = s2 * s50
            s121 = s4 * s53
            s122 = s119 + s120 + s121
            s123 = s122 * s9
            s132 = s9 * s9
            s136 = (s131 * s9) - (s122 * (s123 * s132))
            scatter_add(force[n2], -live, ((s136 * constraint_scale), splat(0.0), splat(0.0)))
        if system.linearize:
            stiffness_weight = live * system.stiffness_weight
            s155 = s9 * stiffness_weight
            s132 = s9 * s9
            s154 = s132 * ((s0 * stiffness_weight) * s9)
            s158 = (s155 - (s0 * s154)) * multiplier0
            mass_weight = live * system.mass_weight
            s159 = mass * mass_weight
            s161 = (s46 * mass_weight) * s63
            s162 = 0.5 * s159 + 2.0 * s161
            s165 = (s154 * s2) * multiplier0
            s167 = (s154 * s4) * multiplier0
            s170 = s132 * ((s2 * stiffness_weight) * s9)
            s172 = (s0 * s170) * multiplier0
            s175 = (s155 - (s170 * s2)) * multiplier0
            s178 = (s170 * s4) * multiplier0
            s181 = s132 * ((s4 * stiffness_weight) * s9)
            s183 = (s0 * s181) * multiplier0
            s185 = (s181 * s2) * multiplier0
            s188 = (s155 - (s181 * s4)) * multiplier0
            block0 = ((s158 + 0.5 * s162), -s165, -s167), (-s172, (s175 + 0.5 * s162), -s178), (-s183, -s185, (s188 + 0.5 * s162))
            scatter_blocks(blocks[slots[0]], 1.0, block0)
            s190 = 0.5 * s159 - 2.0 * s161
            block1 = (-(s158 - 0.5 * s190), s165, s167), (s172, -(s175 - 0.5 * s190), s178), (s183, s185, -(s188 - 0.5 * s190))
            scatter_blocks(blocks[slots[3]], 1.0, block1)
            s194 = s10 * mass_weight
            s195 = s74 * mass_weight
            s196 = s90 * mass_weight
            block2 = (s194, splat(0.0), splat(0.0)), (s195, splat(0.0), splat(0.0)), (s196, splat(0.0), splat(0.0))
            scatter_blocks(blocks[slots[6]], 1.0, block2)
            scatter_blocks(blocks[slots[1]], 1.0, block1)
            scatter_blocks(blocks[slots[4]], 1.0, block0)
            scatter_blocks(blocks[slots[7]], -1.0, block2)
            block3 = (s194, s195, s196), (splat(0.0), splat(0.0), splat(0.0)), (splat(0.0), splat(0.0), splat(0.0))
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
        s32 = o1x + 0.5 * (v0x + v1x)
        o1y = system.reference[1][1]
        v0y = v[n0][1]
        v1y = v[n1][1]
        s35 = o1y + 0.5 * (v0y + v1y)
        o1z = system.reference[1][2]
        v0z = v[n0][2]
        v1z = v[n1][2]
        s38 = o1z + 0.5 * (v0z + v1z)
        s40 = (s32 * s32) + (s35 * s35) + (s38 * s38)
        rest = parameters[0]
        diameter = parameters[2]
        s44 = 0.08333333333333333 * (rest * rest) + 0.0625 * (diameter * diameter)
        s45 = 1.0 / rest
        s46 = s45 * s45
        s47 = v0x - v1x
        s50 = v0y - v1y
        s53 = v0z - v1z
        s56 = (s46 * (s47 * s47)) + (s46 * (s50 * s50)) + (s46 * (s53 * s53))
        s58 = (s40 * mass) + (s44 * s56 * mass)
        system.kinetic += lane_sum(live * 0.5 * s58)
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
        system.potential += lane_sum(live * -0.5 * ((s17 * mass) + (s25 * mass)))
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
        o2x = system.reference[2][0]
        a0x = a[n0][0]
        a1x = a[n1][0]
        s68 = (o2x + 0.5 * (a0x + a1x)) * mass
        rest = parameters[0]
        diameter = parameters[2]
        s44 = 0.08333333333333333 * (rest * rest) + 0.0625 * (diameter * diameter)
        s63 = s44 * mass
        s45 = 1.0 / rest
        s46 = s45 * s45
        s69 = a0x - a1x
        s71 = s63 * (s46 * s69)
        s73 = (0.5 * s28 - s29) - 0.5 * (s68 + 2.0 * s71)
        gy = system.gravity[0][1]
        s75 = gy * mass
        s74 = s2 * s9
        s76 = s74 * multiplier0
        o2y = system.reference[2][1]
        a0y = a[n0][1]
        a1y = a[n1][1]
        s84 = (o2y + 0.5 * (a0y + a1y)) * mass
        s85 = a0y - a1y
        s87 = s63 * (s46 * s85)
        s89 = (0.5 * s75 - s76) - 0.5 * (s84 + 2.0 * s87)
        o2z = system.reference[2][2]
        a0z = a[n0][2]
        a1z = a[n1][2]
        s100 = (o2z + 0.5 * (a0z + a1z)) * mass
        s101 = a0z - a1z
        s103 = (s101 * s46) * s63
        gz = system.gravity[0][2]
        s91 = gz * mass
        s90 = s4 * s9
        s92 = s90 * multiplier0
        s105 = 0.5 * (s100 + 2.0 * s103) - (0.5 * s91 - s92)
        force[n0] += (s73, s89, -s105)
        s109 = (s29 + 0.5 * s28) - 0.5 * (s68 - 2.0 * s71)
        s113 = (s76 + 0.5 * s75) - 0.5 * (s84 - 2.0 * s87)
        s117 = (s92 + 0.5 * s91) - 0.5 * (s100 - 2.0 * s103)
        force[n1] += (s109, s113, s117)
        batch.outputs[i, 0] = multiplier0
        if system.level == 0:
            constraint_scale = system.constraint_scale
            force[n2] -= (-((rest - s7) * constraint_scale), 0.0, 0.0)
        elif system.level == 1:
            constraint_scale = system.constraint_scale
            v0x = v[n0][0]
            v1x = v[n1][0]
            s47 = v0x - v1x
            s119 = s0 * s47
            v0y = v[n0][1]
            v1y = v[n1][1]
            s50 = v0y - v1y
            s120 = s2 * s50
            v0z = v[n0][2]
            v1z = v[n1][2]
            s53 = v0z - v1z
            s121 = s4 * s53
            s122 = s119 + s120 + s121
            s123 = s122 * s9
            force[n2] -= ((s123 * constraint_scale), 0.0, 0.0)
        else:
            constraint_scale = system.constraint_scale
            v0x = v[n0][0]
            v1x = v[n1][0]
            s47 = v0x - v1x
            v0y = v[n0][1]
            v1y = v[n1][1]
            s50 = v0y - v1y
            v0z = v[n0][2]
            v1z = v[n1][2]
            s53 = v0z - v1z
            s131 = ((s0 * s69) + (s47 * s47)) + ((s2 * s85) + (s50 * s50)) + ((s101 * s4) + (s53 * s53))
            s119 = s0 * s47
            s120 = s2 * s50
            s121 = s4 * s53
            s122 = s119 + s120 + s121
            s123 = s122 * s9
            s132 = s9 * s9
            s136 = (s131 * s9) - (s122 * (s123 * s132))
            force[n2] -= ((s136 * constraint_scale), 0.0, 0.0)
        if system.linearize:
            stiffness_weight = system.stiffness_weight
            s155 = s9 * stiffness_weight
            s132 = s9 * s9
            s154 = s132 * ((s0 * stiffness_weight) * s9)
            s158 = (s155 - (s0 * s154)) * multiplier0
            mass_weight = system.mass_weight
            s159 = mass * mass_weight
            s161 = (s46 * mass_weight) * s63
            s162 = 0.5 * s159 + 2.0 * s161
            s165 = (s154 * s2) * multiplier0
            s167 = (s154 * s4) * multiplier0
            s170 = s132 * ((s2 * stiffness_weight) * s9)
            s172 = (s0 * s170) * multiplier0
            s175 = (s155 - (s170 * s2)) * multiplier0
            s178 = (s170 * s4) * multiplier0
            s181 = s132 * ((s4 * stiffness_weight) * s9)
            s183 = (s0 * s181) * multiplier0
            s185 = (s181 * s2) * multiplier0
            s188 = (s155 - (s181 * s4)) * multiplier0
            block0 = ((s158 + 0.5 * s162), -s165, -s167), (-s172, (s175 + 0.5 * s162), -s178), (-s183, -s185, (s188 + 0.5 * s162))
            blocks[slots[0]] += block0
            s190 = 0.5 * s159 - 2.0 * s161
            block1 = (-(s158 - 0.5 * s190), s165, s167), (s172, -(s175 - 0.5 * s190), s178), (s183, s185, -(s188 - 0.5 * s190))
            blocks[slots[3]] += block1
            s194 = s10 * mass_weight
            s195 = s74 * mass_weight
            s196 = s90 * mass_weight
            block2 = (s194, 0.0, 0.0), (s195, 0.0, 0.0), (s196, 0.0, 0.0)
            blocks[slots[6]] += block2
            blocks[slots[1]] += block1
            blocks[slots[4]] += block0
            blocks[slots[7]] -= block2
            block3 = (s194, s195, s196), (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
            blocks[slots[2]] += block3
            blocks[slots[5]] -= block3
            block4 = (0.0, 0.0, 0.0), (0.0, -mass_weight, 0.0), (0.0, 0.0, -mass_weight)
            blocks[slots[8]] += block4
    return 1

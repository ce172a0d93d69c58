# Generated from components.lines.laws.viscoelastic_segment. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.gather import four_from, scatter, scatter_add, scatter_blocks
from femrigid._numba.jit import select
from femrigid._numba.lanes import lane_sum
from femrigid._numba.simd import splat

NAME = "viscoelastic segment"
OUTPUTS = 2


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for first in range(batch.skip, batch.count, 4):
        i, live = four_from(first, batch.count)
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1, n2 = nodes[0], nodes[1], nodes[2]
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
        weight = parameters[7]
        s27 = ba * weight
        ea = parameters[2]
        ratio = parameters[5]
        q2x = q[n2][0]
        s28 = select(q2x, q2x, 0.0)
        slope = parameters[6]
        s29 = s28 * slope
        s30 = s29 + ratio
        stage = system.damping_weight * (system.step > 0.0)
        s32 = 1e-300 + (s30 * ea * stage * weight) + 0.001 * s27
        s33 = 1.0 / s32
        s35 = 1.0 + (s33 * ba * weight)
        rest = parameters[0]
        s36 = 1.0 / rest
        s39 = 1.0 / s30
        s40 = s39 - 1.0
        s41 = s40 * q2x
        s42 = 1.0 / weight
        s43 = weight - 1.0
        s45 = (s36 * (rest - s25)) + (s39 * s42 * s43 * q2x) - s41
        s46 = s30 * s45 * ea * weight
        s47 = buckling - s46
        s48 = s35 * s47
        v0x = v[n0][0]
        v1x = v[n1][0]
        s49 = v0x - v1x
        v0y = v[n0][1]
        v1y = v[n1][1]
        s51 = v0y - v1y
        v0z = v[n0][2]
        v1z = v[n1][2]
        s53 = v0z - v1z
        s55 = (s18 * s49) + (s20 * s51) + (s22 * s53)
        s56 = s26 * s36 * s55 * ba * weight
        s57 = s56 + buckling - s46 - s48
        s59 = select(-s57, (s56 + buckling - s46), s48)
        s61 = buckling - (select(s59, s59, 0.0))
        s62 = s18 * s26 * s61
        a0x = a[n0][0]
        o2x = system.reference[2][0]
        s84 = (s62 + 0.5 * s17) - 0.5 * ((a0x + o2x) * mass)
        gy = system.gravity[0][1]
        s85 = gy * mass
        s86 = s20 * s26 * s61
        a0y = a[n0][1]
        o2y = system.reference[2][1]
        s91 = (s86 + 0.5 * s85) - 0.5 * ((a0y + o2y) * mass)
        gz = system.gravity[0][2]
        s92 = gz * mass
        s93 = s22 * s26 * s61
        a0z = a[n0][2]
        o2z = system.reference[2][2]
        s98 = (s93 + 0.5 * s92) - 0.5 * ((a0z + o2z) * mass)
        scatter_add(force[n0], live, (s84, s91, s98))
        a1x = a[n1][0]
        s103 = 0.5 * ((a1x + o2x) * mass) - (0.5 * s17 - s62)
        a1y = a[n1][1]
        s108 = (0.5 * s85 - s86) - 0.5 * ((a1y + o2y) * mass)
        a1z = a[n1][2]
        s113 = (0.5 * s92 - s93) - 0.5 * ((a1z + o2z) * mass)
        scatter_add(force[n1], live, (-s103, s108, s113))
        rate = parameters[8]
        s114 = s39 * s39
        s116 = 1.0 + (s114 * s28 * slope) - s39
        s117 = 1.0 / s116
        s119 = select((ea - 1e-300), ea, 1e-300)
        s120 = 1.0 / s119
        s122 = (s120 * s61) + q2x
        scatter_add(force[n2], live, (-(s117 * s122 * rate), splat(0.0), splat(0.0)))
        scatter(batch.outputs[i], 0, -s61)
        scatter(batch.outputs[i], 1, -s41)
        if system.linearize:
            stiffness_weight = live * system.stiffness_weight
            s152 = (s26 * s61) * stiffness_weight
            s125 = s18 * s61
            s128 = (s18 * stiffness_weight) * s26
            s129 = s26 * s26
            s130 = s128 * s129
            s126 = s18 * s26
            s134 = s30 * ea * weight
            s136 = (s128 * s36) * s134
            s140 = s26 * s36 * ba * weight
            damping_weight = live * system.damping_weight
            s144 = (s18 * damping_weight) + (s49 * stiffness_weight)
            s138 = s36 * s55 * ba * weight
            s148 = s136 + ((s140 * s144) - (s130 * s138))
            s150 = select(-s57, s148, (s136 * s35))
            s151 = select(s59, s150, 0.0)
            s155 = (s125 * s130) + (s126 * s151) - s152
            mass_weight = live * system.mass_weight
            s156 = mass * mass_weight
            s158 = s20 * s61
            s159 = s20 * s26
            s162 = (s130 * s158) + (s151 * s159)
            s163 = s22 * s61
            s164 = s22 * s26
            s167 = (s130 * s163) + (s151 * s164)
            s169 = (s20 * stiffness_weight) * s26
            s170 = s129 * s169
            s172 = s134 * (s169 * s36)
            s175 = (s20 * damping_weight) + (s51 * stiffness_weight)
            s179 = s172 + ((s140 * s175) - (s138 * s170))
            s181 = select(-s57, s179, (s172 * s35))
            s182 = select(s59, s181, 0.0)
            s185 = (s125 * s170) + (s126 * s182)
            s188 = (s158 * s170) + (s159 * s182) - s152
            s192 = (s163 * s170) + (s164 * s182)
            s194 = (s22 * stiffness_weight) * s26
            s195 = s129 * s194
            s197 = s134 * (s194 * s36)
            s200 = (s22 * damping_weight) + (s53 * stiffness_weight)
            s204 = s197 + ((s140 * s200) - (s138 * s195))
            s206 = select(-s57, s204, (s197 * s35))
            s207 = select(s59, s206, 0.0)
            s210 = (s125 * s195) + (s126 * s207)
            s213 = (s158 * s195) + (s159 * s207)
            s216 = (s163 * s195) + (s164 * s207) - s152
            block0 = ((s155 + 0.5 * s156), s162, s167), (s185, (s188 + 0.5 * s156), s192), (s210, s213, (s216 + 0.5 * s156))
            scatter_blocks(blocks[slots[0]], 1.0, block0)
            block1 = (-s155, -s162, -s167), (-s185, -s188, -s192), (-s210, -s213, -s216)
            scatter_blocks(blocks[slots[3]], 1.0, block1)
            s221 = s117 * rate
            block2 = (-((s120 * s151) * s221), splat(0.0), splat(0.0)), (-(s221 * (s120 * s182)), splat(0.0), splat(0.0)), (-(s221 * (s120 * s207)), splat(0.0), splat(0.0))
            scatter_blocks(blocks[slots[6]], 1.0, block2)
            scatter_blocks(blocks[slots[1]], 1.0, block1)
            scatter_blocks(blocks[slots[4]], 1.0, block0)
            scatter_blocks(blocks[slots[7]], -1.0, block2)
            state_weight = live * system.state_weight
            s227 = select(q2x, state_weight, 0.0)
            s228 = s227 * slope
            s229 = s114 * s228
            s232 = (s40 * state_weight) - (s229 * q2x)
            s237 = (s39 * s42 * s43) * state_weight
            s239 = s237 - (s229 * (s42 * s43 * q2x))
            s243 = ((s45 * ea * weight) * s228) - (s134 * (s232 - s239))
            s249 = (s228 * (ea * stage * weight)) * (s33 * s33)
            s255 = (s243 * s35) + ((s249 * s27) * s47)
            s257 = select(s59, (select(-s57, s243, s255)), 0.0)
            block3 = (-(s126 * s257), -(s159 * s257), -(s164 * s257)), (splat(0.0), splat(0.0), splat(0.0)), (splat(0.0), splat(0.0), splat(0.0))
            scatter_blocks(blocks[slots[2]], 1.0, block3)
            scatter_blocks(blocks[slots[5]], -1.0, block3)
            s272 = s221 * ((s120 * s257) + state_weight)
            s266 = (s227 * (s114 * slope)) - 2.0 * ((s229 * s39) * s29)
            s273 = (s122 * rate) * ((s229 + s266) * (s117 * s117))
            block4 = ((s272 - s273), splat(0.0), splat(0.0)), (splat(0.0), splat(0.0), splat(0.0)), (splat(0.0), splat(0.0), splat(0.0))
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
        s64 = o1x + v0x
        o1y = system.reference[1][1]
        v0y = v[n0][1]
        s66 = o1y + v0y
        o1z = system.reference[1][2]
        v0z = v[n0][2]
        s68 = o1z + v0z
        s70 = (s64 * s64) + (s66 * s66) + (s68 * s68)
        v1x = v[n1][0]
        s72 = o1x + v1x
        v1y = v[n1][1]
        s74 = o1y + v1y
        v1z = v[n1][2]
        s76 = o1z + v1z
        s78 = (s72 * s72) + (s74 * s74) + (s76 * s76)
        s80 = 0.25 * (s70 * mass) + 0.25 * (s78 * mass)
        system.kinetic += lane_sum(live * s80)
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
        rest = parameters[0]
        buckling = parameters[4]
        ea = parameters[2]
        q0x = q[n0][0]
        s18 = q0x - q1x
        q0y = q[n0][1]
        s20 = q0y - q1y
        q0z = q[n0][2]
        s22 = q0z - q1z
        s24 = (s18 * s18) + (s20 * s20) + (s22 * s22)
        s38 = (1.0 / rest) * (rest - (math.sqrt(s24 + 1e-60)))
        q2x = q[n2][0]
        ratio = parameters[5]
        slope = parameters[6]
        s30 = ((select(q2x, q2x, 0.0)) * slope) + ratio
        s40 = (1.0 / s30) - 1.0
        s41 = s40 * q2x
        s280 = (s38 - s41) * s30 * ea
        s282 = select((buckling - s280), s280, buckling)
        s275 = s30 * ea
        s277 = select((s275 - 1e-300), s275, 1e-300)
        s284 = s41 + 0.5 * ((1.0 / s277) * s282) - s38
        s6 = ((o0x + q0x) * gx) + ((o0y + q0y) * gy) + ((o0z + q0z) * gz)
        s288 = (s282 * s284 * rest) + 0.5 * (s14 * mass) + 0.5 * ((q2x * q2x) * s40 * ea * rest) + 0.5 * (s6 * mass)
        system.potential += lane_sum(live * -s288)
    return 1

# Generated from components.air.laws.point_in_air. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba.jit import select

NAME = "air on point"
OUTPUTS = 0


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0 = nodes[0]
        drag = parameters[4]
        o1z = system.reference[1][2]
        v0z = v[n0][2]
        wind_z = system.signals[batch.signals[i, 2]][0]
        s0 = o1z + v0z - wind_z
        o1x = system.reference[1][0]
        o0y = system.reference[0][1]
        q0y = q[n0][1]
        s2 = o0y + q0y
        spin = batch.spin
        v0x = v[n0][0]
        wind_x = system.signals[batch.signals[i, 0]][0]
        s4 = (s2 * spin) + o1x + v0x - wind_x
        o1y = system.reference[1][1]
        o0x = system.reference[0][0]
        q0x = q[n0][0]
        s6 = o0x + q0x
        v0y = v[n0][1]
        wind_y = system.signals[batch.signals[i, 1]][0]
        s8 = o1y + v0y - (s6 * spin) - wind_y
        s10 = (s0 * s0) + (s4 * s4) + (s8 * s8)
        s11 = math.sqrt(s10 + 1e-60)
        size = parameters[3]
        s12 = 1.0 / size
        level = parameters[2]
        o0z = system.reference[0][2]
        q0z = q[n0][2]
        s14 = s12 * (o0z + q0z - level)
        s15 = s14 - 1.0
        s16 = select(-s15, s14, 1.0)
        s17 = 1.0 + s16
        s18 = select(s17, s16, -1.0)
        s19 = s18 - 1.0
        s20 = s19 * s19
        s21 = 2.0 + s18
        s23 = 0.25 * (s20 * s21) - 1.0
        intercept = parameters[0]
        radius = batch.radius
        s24 = o0z + q0z
        s28 = (s6 * s6) + (s2 * s2) + (s24 * s24)
        s29 = math.sqrt(s28 + 1e-60)
        s31 = select(-radius, s24, -(radius - s29))
        slope = parameters[1]
        s32 = s31 * slope
        s33 = s32 + intercept - 12.0
        s35 = select(-s33, (s32 + intercept), 12.0)
        s36 = math.exp(s35)
        force[n0] += ((s11 * s23 * s36 * s4 * drag), (s11 * s23 * s36 * s8 * drag), (s0 * s11 * s23 * s36 * drag))
        if system.linearize:
            damping_weight = system.damping_weight
            stiffness_weight = system.stiffness_weight
            s41 = spin * stiffness_weight
            s43 = (s4 * damping_weight) - (s41 * s8)
            s44 = 1.0 / s11
            s45 = s43 * s44
            s47 = s23 * s36 * s4 * drag
            s49 = s11 * s23 * s4 * drag
            s52 = 1.0 / s29
            s54 = select(-radius, 0.0, ((s6 * stiffness_weight) * s52))
            s56 = select(-s33, (s54 * slope), 0.0)
            s57 = s36 * s56
            s50 = s11 * s23 * s36 * drag
            s60 = s50 * damping_weight
            s63 = s23 * s36 * s8 * drag
            s65 = s11 * s23 * s8 * drag
            s68 = s41 * s50
            s71 = s0 * s23 * s36 * drag
            s73 = s0 * s11 * s23 * drag
            s79 = (s4 * s41) + (s8 * damping_weight)
            s80 = s44 * s79
            s83 = select(-radius, 0.0, (s52 * (s2 * stiffness_weight)))
            s85 = select(-s33, (s83 * slope), 0.0)
            s86 = s36 * s85
            s107 = select(-radius, stiffness_weight, ((s24 * stiffness_weight) * s52))
            s109 = select(-s33, (s107 * slope), 0.0)
            s110 = s109 * s36
            s97 = s44 * (s0 * damping_weight)
            s99 = select(-s15, (s12 * stiffness_weight), 0.0)
            s100 = select(s17, s99, 0.0)
            s104 = (s100 * s20) + 2.0 * ((s100 * s19) * s21)
            s114 = (s110 * s49) + (s47 * s97) + 0.25 * (s104 * (s11 * s36 * s4 * drag))
            s118 = (s110 * s65) + (s63 * s97) + 0.25 * (s104 * (s11 * s36 * s8 * drag))
            s122 = (s110 * s73) + (s71 * s97) + s60 + 0.25 * (s104 * (s0 * s11 * s36 * drag))
            block0 = (-((s45 * s47) + (s49 * s57) + s60), -((s45 * s63) + (s57 * s65) - s68), -((s45 * s71) + (s57 * s73))), (-(s68 + (s47 * s80) + (s49 * s86)), -(s60 + (s63 * s80) + (s65 * s86)), -((s71 * s80) + (s73 * s86))), (-s114, -s118, -s122)
            blocks[slots[0]] += block0
    return 1

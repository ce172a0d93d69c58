# Generated from components.loads.laws.spring. Change that and run `make generate`.
import math
from typing import Any

NAME = "spring"
OUTPUTS = 2


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1 = nodes[0], nodes[1]
        q0x = q[n0][0]
        q1x = q[n1][0]
        s0 = q0x - q1x
        rest = parameters[0]
        q0y = q[n0][1]
        q1y = q[n1][1]
        s2 = q0y - q1y
        q0z = q[n0][2]
        q1z = q[n1][2]
        s4 = q0z - q1z
        s6 = (s0 * s0) + (s2 * s2) + (s4 * s4)
        s7 = math.sqrt(s6 + 1e-60)
        stiffness = parameters[1]
        damping = parameters[2]
        v0x = v[n0][0]
        v1x = v[n1][0]
        s11 = v0x - v1x
        v0y = v[n0][1]
        v1y = v[n1][1]
        s13 = v0y - v1y
        v0z = v[n0][2]
        v1z = v[n1][2]
        s15 = v0z - v1z
        s17 = (s0 * s11) + (s13 * s2) + (s15 * s4)
        s8 = 1.0 / s7
        s19 = ((rest - s7) * stiffness) - (s17 * s8 * damping)
        s20 = s0 * s19 * s8
        s21 = s19 * s2 * s8
        s22 = s19 * s4 * s8
        force[n0] += (s20, s21, s22)
        force[n1] += (-s20, -s21, -s22)
        batch.outputs[i, 0] = -s19
        batch.outputs[i, 1] = s7
        if system.linearize:
            stiffness_weight = system.stiffness_weight
            s41 = (s19 * s8) * stiffness_weight
            s24 = s0 * s8
            s27 = (s0 * stiffness_weight) * s8
            damping_weight = system.damping_weight
            s31 = (s0 * damping_weight) + (s11 * stiffness_weight)
            s33 = s8 * damping
            s34 = s17 * damping
            s35 = s8 * s8
            s36 = s27 * s35
            s40 = (s27 * stiffness) + ((s31 * s33) - (s34 * s36))
            s25 = s0 * s19
            s46 = s19 * s2
            s45 = s2 * s8
            s51 = s19 * s4
            s50 = s4 * s8
            s56 = (s2 * stiffness_weight) * s8
            s60 = (s13 * stiffness_weight) + (s2 * damping_weight)
            s61 = s35 * s56
            s65 = (s56 * stiffness) + ((s33 * s60) - (s34 * s61))
            s76 = (s4 * stiffness_weight) * s8
            s80 = (s15 * stiffness_weight) + (s4 * damping_weight)
            s81 = s35 * s76
            s85 = (s76 * stiffness) + ((s33 * s80) - (s34 * s81))
            block0 = (((s24 * s40) + (s25 * s36) - s41), ((s36 * s46) + (s40 * s45)), ((s36 * s51) + (s40 * s50))), (((s24 * s65) + (s25 * s61)), ((s45 * s65) + (s46 * s61) - s41), ((s50 * s65) + (s51 * s61))), (((s24 * s85) + (s25 * s81)), ((s45 * s85) + (s46 * s81)), ((s50 * s85) + (s51 * s81) - s41))
            blocks[slots[0]] += block0
            blocks[slots[2]] -= block0
            blocks[slots[1]] -= block0
            blocks[slots[3]] += block0
    return 1


def measure(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1 = nodes[0], nodes[1]
        rest = parameters[0]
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
        s9 = rest - (math.sqrt(s6 + 1e-60))
        stiffness = parameters[1]
        system.potential += 0.5 * ((s9 * s9) * stiffness)
    return 1

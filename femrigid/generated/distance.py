# Generated from components.joints.laws.distance. Change that and run `make generate`.
import math
from typing import Any

NAME = "distance"
OUTPUTS = 2


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1, n2 = nodes[0], nodes[1], nodes[2]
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
        s11 = s10 * multiplier0
        s12 = s2 * s9
        s13 = s12 * multiplier0
        s14 = s4 * s9
        s15 = s14 * multiplier0
        force[n0] += (-s11, -s13, -s15)
        force[n1] += (s11, s13, s15)
        batch.outputs[i, 0] = multiplier0
        batch.outputs[i, 1] = s7
        if system.level == 0:
            constraint_scale = system.constraint_scale
            rest = parameters[0]
            force[n2] -= (-((rest - s7) * constraint_scale), 0.0, 0.0)
        elif system.level == 1:
            constraint_scale = system.constraint_scale
            v0x = v[n0][0]
            v1x = v[n1][0]
            s17 = v0x - v1x
            s18 = s0 * s17
            v0y = v[n0][1]
            v1y = v[n1][1]
            s19 = v0y - v1y
            s20 = s19 * s2
            v0z = v[n0][2]
            v1z = v[n1][2]
            s21 = v0z - v1z
            s22 = s21 * s4
            s23 = s18 + s20 + s22
            s24 = s23 * s9
            force[n2] -= ((s24 * constraint_scale), 0.0, 0.0)
        else:
            constraint_scale = system.constraint_scale
            v0x = v[n0][0]
            v1x = v[n1][0]
            s17 = v0x - v1x
            a0x = a[n0][0]
            a1x = a[n1][0]
            s29 = (s17 * s17) + (s0 * (a0x - a1x))
            v0y = v[n0][1]
            v1y = v[n1][1]
            s19 = v0y - v1y
            a0y = a[n0][1]
            a1y = a[n1][1]
            s33 = (s19 * s19) + (s2 * (a0y - a1y))
            v0z = v[n0][2]
            v1z = v[n1][2]
            s21 = v0z - v1z
            a0z = a[n0][2]
            a1z = a[n1][2]
            s37 = (s21 * s21) + ((a0z - a1z) * s4)
            s18 = s0 * s17
            s20 = s19 * s2
            s22 = s21 * s4
            s23 = s18 + s20 + s22
            s24 = s23 * s9
            s39 = s9 * s9
            s43 = ((s29 + s33 + s37) * s9) - (s23 * (s24 * s39))
            force[n2] -= ((s43 * constraint_scale), 0.0, 0.0)
        if system.linearize:
            stiffness_weight = system.stiffness_weight
            s62 = s9 * stiffness_weight
            s39 = s9 * s9
            s61 = s39 * ((s0 * stiffness_weight) * s9)
            s65 = (s62 - (s0 * s61)) * multiplier0
            s72 = s39 * ((s2 * stiffness_weight) * s9)
            s77 = (s62 - (s2 * s72)) * multiplier0
            s82 = s39 * ((s4 * stiffness_weight) * s9)
            s89 = (s62 - (s4 * s82)) * multiplier0
            block0 = (s65, -((s2 * s61) * multiplier0), -((s4 * s61) * multiplier0)), (-((s0 * s72) * multiplier0), s77, -((s4 * s72) * multiplier0)), (-((s0 * s82) * multiplier0), -((s2 * s82) * multiplier0), s89)
            blocks[slots[0]] += block0
            blocks[slots[3]] -= block0
            mass_weight = system.mass_weight
            s90 = s10 * mass_weight
            s91 = s12 * mass_weight
            s92 = s14 * mass_weight
            block1 = (s90, 0.0, 0.0), (s91, 0.0, 0.0), (s92, 0.0, 0.0)
            blocks[slots[6]] += block1
            blocks[slots[1]] -= block0
            blocks[slots[4]] += block0
            blocks[slots[7]] -= block1
            block2 = (s90, s91, s92), (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
            blocks[slots[2]] += block2
            blocks[slots[5]] -= block2
            block3 = (0.0, 0.0, 0.0), (0.0, -mass_weight, 0.0), (0.0, 0.0, -mass_weight)
            blocks[slots[8]] += block3
    return 1

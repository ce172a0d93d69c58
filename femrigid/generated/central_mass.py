# Generated from components.gravity.laws.central_mass. Change that and run `make generate`.
import math
from typing import Any

NAME = "central gravity on a mass"
OUTPUTS = 0


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0 = nodes[0]
        o0x = system.reference[0][0]
        q0x = q[n0][0]
        s0 = o0x + q0x
        o0y = system.reference[0][1]
        q0y = q[n0][1]
        s2 = o0y + q0y
        o0z = system.reference[0][2]
        q0z = q[n0][2]
        s4 = o0z + q0z
        s6 = (s0 * s0) + (s2 * s2) + (s4 * s4)
        s8 = 1.0 / (math.sqrt(s6 + 1e-60))
        s10 = s0 * s8
        s11 = s8 * s8
        amount = system.signals[batch.signals[i, 0]][0]
        density = parameters[1]
        mu = parameters[0]
        s16 = amount * density * mu
        s18 = s2 * s8
        s21 = s4 * s8
        force[n0] += (-((s10 * s11) * s16), -(s16 * (s11 * s18)), -(s16 * (s11 * s21)))
        if system.linearize:
            stiffness_weight = system.stiffness_weight
            s27 = s8 * stiffness_weight
            s26 = s11 * ((s0 * stiffness_weight) * s8)
            s30 = s26 * s8
            s33 = (s11 * (s27 - (s0 * s26))) - 2.0 * (s10 * s30)
            s38 = (s11 * (s2 * s26)) + 2.0 * (s18 * s30)
            s43 = (s11 * (s26 * s4)) + 2.0 * (s21 * s30)
            s47 = s11 * ((s2 * stiffness_weight) * s8)
            s49 = s47 * s8
            s52 = (s11 * (s0 * s47)) + 2.0 * (s10 * s49)
            s58 = (s11 * (s27 - (s2 * s47))) - 2.0 * (s18 * s49)
            s63 = (s11 * (s4 * s47)) + 2.0 * (s21 * s49)
            s67 = s11 * ((s4 * stiffness_weight) * s8)
            s69 = s67 * s8
            s72 = (s11 * (s0 * s67)) + 2.0 * (s10 * s69)
            s77 = (s11 * (s2 * s67)) + 2.0 * (s18 * s69)
            s83 = (s11 * (s27 - (s4 * s67))) - 2.0 * (s21 * s69)
            block0 = ((s16 * s33), -(s16 * s38), -(s16 * s43)), (-(s16 * s52), (s16 * s58), -(s16 * s63)), (-(s16 * s72), -(s16 * s77), (s16 * s83))
            blocks[slots[0]] += block0
    return 1


def measure(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0 = nodes[0]
        amount = system.signals[batch.signals[i, 0]][0]
        density = parameters[1]
        mu = parameters[0]
        o0x = system.reference[0][0]
        q0x = q[n0][0]
        s0 = o0x + q0x
        o0y = system.reference[0][1]
        q0y = q[n0][1]
        s2 = o0y + q0y
        o0z = system.reference[0][2]
        q0z = q[n0][2]
        s4 = o0z + q0z
        s6 = (s0 * s0) + (s2 * s2) + (s4 * s4)
        s9 = (1.0 / (math.sqrt(s6 + 1e-60))) * amount * density * mu
        system.potential += -s9
    return 1

# Generated from components.joints.laws.coincidence. Change that and run `make generate`.
from typing import Any

NAME = "coincidence"
OUTPUTS = 0


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1, n2 = nodes[0], nodes[1], nodes[2]
        multiplier0 = a[n2][0]
        multiplier1 = a[n2][1]
        multiplier2 = a[n2][2]
        force[n0] += (multiplier0, multiplier1, multiplier2)
        force[n1] += (-multiplier0, -multiplier1, -multiplier2)
        if system.level == 0:
            constraint_scale = system.constraint_scale
            q0x = q[n0][0]
            q1x = q[n1][0]
            q0y = q[n0][1]
            q1y = q[n1][1]
            q0z = q[n0][2]
            q1z = q[n1][2]
            force[n2] -= (-((q0x - q1x) * constraint_scale), -((q0y - q1y) * constraint_scale), -((q0z - q1z) * constraint_scale))
        elif system.level == 1:
            constraint_scale = system.constraint_scale
            v0x = v[n0][0]
            v1x = v[n1][0]
            v0y = v[n0][1]
            v1y = v[n1][1]
            v0z = v[n0][2]
            v1z = v[n1][2]
            force[n2] -= (-((v0x - v1x) * constraint_scale), -((v0y - v1y) * constraint_scale), -((v0z - v1z) * constraint_scale))
        else:
            constraint_scale = system.constraint_scale
            a0x = a[n0][0]
            a1x = a[n1][0]
            a0y = a[n0][1]
            a1y = a[n1][1]
            a0z = a[n0][2]
            a1z = a[n1][2]
            force[n2] -= (-((a0x - a1x) * constraint_scale), -((a0y - a1y) * constraint_scale), -((a0z - a1z) * constraint_scale))
        if system.linearize:
            mass_weight = system.mass_weight
            block0 = (-mass_weight, 0.0, 0.0), (0.0, -mass_weight, 0.0), (0.0, 0.0, -mass_weight)
            blocks[slots[6]] += block0
            blocks[slots[7]] -= block0
            blocks[slots[2]] += block0
            blocks[slots[5]] -= block0
    return 1

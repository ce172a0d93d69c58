# Generated from components.loads.laws.torque. Change that and run `make generate`.
from typing import Any

NAME = "torque"
OUTPUTS = 3


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1 = nodes[0], nodes[1]
        r1xx = system.rotation[n1][0][0]
        value_x = system.signals[batch.signals[i, 0]][0]
        r1yx = system.rotation[n1][1][0]
        value_y = system.signals[batch.signals[i, 1]][0]
        r1zx = system.rotation[n1][2][0]
        value_z = system.signals[batch.signals[i, 2]][0]
        s3 = (r1xx * value_x) + (r1yx * value_y) + (r1zx * value_z)
        r1xy = system.rotation[n1][0][1]
        r1yy = system.rotation[n1][1][1]
        r1zy = system.rotation[n1][2][1]
        s7 = (r1xy * value_x) + (r1yy * value_y) + (r1zy * value_z)
        r1zz = system.rotation[n1][2][2]
        r1xz = system.rotation[n1][0][2]
        r1yz = system.rotation[n1][1][2]
        s11 = (r1zz * value_z) + (r1xz * value_x) + (r1yz * value_y)
        force[n0] += (s3, s7, s11)
        batch.outputs[i, 0] = s3
        batch.outputs[i, 1] = s7
        batch.outputs[i, 2] = s11
        if system.linearize:
            stiffness_weight = system.stiffness_weight
            s13 = (r1xz * stiffness_weight) * value_x
            s15 = (r1yz * stiffness_weight) * value_y
            s17 = (r1zz * stiffness_weight) * value_z
            s18 = s13 + s15 + s17
            s20 = (r1zy * stiffness_weight) * value_z
            s22 = (r1xy * stiffness_weight) * value_x
            s24 = (r1yy * stiffness_weight) * value_y
            s25 = s20 + s22 + s24
            s27 = (r1zx * stiffness_weight) * value_z
            s29 = (r1xx * stiffness_weight) * value_x
            s31 = (r1yx * stiffness_weight) * value_y
            s32 = s27 + s29 + s31
            block0 = (0.0, s18, -s25), (-s18, 0.0, s32), (s25, -s32, 0.0)
            blocks[slots[1]] += block0
    return 1

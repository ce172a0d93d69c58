# Generated from components.potential_flow.laws.slow_pose. Change that and run `make generate`.
import math
from typing import Any

NAME = "slow pose"
OUTPUTS = 0


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1, n2, n3 = nodes[0], nodes[1], nodes[2], nodes[3]
        corner = parameters[0]
        q3x = q[n3][0]
        q3y = q[n3][1]
        q3z = q[n3][2]
        force[n2] += ((corner * q3x), (corner * q3y), (corner * q3z))
        o0x = system.reference[0][0]
        q0x = q[n0][0]
        q2x = q[n2][0]
        s3 = o0x + q0x - q2x - 1.4142135623730951 * q3x
        o0y = system.reference[0][1]
        q0y = q[n0][1]
        q2y = q[n2][1]
        s5 = o0y + q0y - q2y - 1.4142135623730951 * q3y
        r1xx = system.rotation[n1][0][0]
        r1yy = system.rotation[n1][1][1]
        s10 = r1xx + r1yy
        q2z = q[n2][2]
        s11 = math.sin(q2z)
        r1xy = system.rotation[n1][0][1]
        r1yx = system.rotation[n1][1][0]
        s7 = r1xy - r1yx
        s8 = math.cos(q2z)
        s14 = -((s10 * s11) - (s7 * s8))
        s17 = 1e-12 + (s10 * s8) + (s11 * s7)
        s19 = 1.4142135623730951 * q3z - (math.atan2(s14, s17))
        force[n3] += ((s3 * corner), (s5 * corner), -(s19 * corner))
        if system.linearize:
            stiffness_weight = system.stiffness_weight
            s21 = corner * stiffness_weight
            block0 = (-s21, 0.0, 0.0), (0.0, -s21, 0.0), (0.0, 0.0, 0.0)
            blocks[slots[12]] += block0
            r1yz = system.rotation[n1][1][2]
            s22 = r1yz * stiffness_weight
            r1xz = system.rotation[n1][0][2]
            s24 = r1xz * stiffness_weight
            s26 = (s11 * s22) - (s24 * s8)
            s30 = 1.0 / ((s14 * s14) + (s17 * s17))
            s31 = s17 * s30
            s32 = s14 * s30
            s35 = (s22 * s8) + (s11 * s24)
            s39 = ((s26 * s31) + (s32 * s35)) * corner
            s43 = ((s26 * s32) - (s31 * s35)) * corner
            s46 = (r1xy * stiffness_weight) - (r1yx * stiffness_weight)
            s50 = (r1xx * stiffness_weight) + (r1yy * stiffness_weight)
            s56 = s31 * ((s11 * s46) + (s50 * s8))
            s57 = s32 * ((s46 * s8) - (s11 * s50))
            block1 = (0.0, 0.0, -s39), (0.0, 0.0, -s43), (0.0, 0.0, -((s56 + s57) * corner))
            blocks[slots[13]] += block1
            state_weight = system.state_weight
            s60 = corner * state_weight
            s63 = s11 * state_weight
            s61 = s8 * state_weight
            s69 = s32 * ((s10 * s63) - (s61 * s7))
            s70 = s31 * ((s10 * s61) + (s63 * s7))
            block2 = (s60, 0.0, 0.0), (0.0, s60, 0.0), (0.0, 0.0, -((s69 - s70) * corner))
            blocks[slots[14]] += block2
            block3 = (-s60, 0.0, 0.0), (0.0, -s60, 0.0), (0.0, 0.0, -s60)
            blocks[slots[11]] += block3
            block4 = (1.4142135623730951 * s60, 0.0, 0.0), (0.0, 1.4142135623730951 * s60, 0.0), (0.0, 0.0, 1.4142135623730951 * s60)
            blocks[slots[15]] += block4
    return 1

# Generated from components.sheaves.laws.stowed_rope. Change that and run `make generate`.
from typing import Any

from femrigid._numba.simd import mat, splat, vec

NAME = "stowed rope"
OUTPUTS = 0


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1 = nodes[0], nodes[1]
        density = parameters[1]
        gx = system.gravity[0][0]
        capacity = parameters[0]
        q1x = q[n1][0]
        s0 = capacity - q1x
        s12 = s0 * density
        a0x = a[n0][0]
        o2x = system.reference[2][0]
        s15 = a0x + o2x
        v1x = v[n1][0]
        s14 = density * v1x
        o1x = system.reference[1][0]
        v0x = v[n0][0]
        s2 = o1x + v0x
        s19 = (s0 * density * gx) - ((s12 * s15) - (s14 * s2))
        gy = system.gravity[0][1]
        a0y = a[n0][1]
        o2y = system.reference[2][1]
        s22 = a0y + o2y
        o1y = system.reference[1][1]
        v0y = v[n0][1]
        s4 = o1y + v0y
        s26 = (s0 * density * gy) - ((s12 * s22) - (s14 * s4))
        gz = system.gravity[0][2]
        a0z = a[n0][2]
        o2z = system.reference[2][2]
        s29 = a0z + o2z
        o1z = system.reference[1][2]
        v0z = v[n0][2]
        s6 = o1z + v0z
        s33 = (s0 * density * gz) - ((s12 * s29) - (s14 * s6))
        force[n0] += (s19, s26, s33)
        s8 = (s2 * s2) + (s4 * s4) + (s6 * s6)
        force[n1] += (-0.5 * (s8 * density), 0.0, 0.0)
        if system.linearize:
            for j in range(2):
                if slots[3 * j] == 0:
                    continue
                chosen1 = 1.0 if j == 1 else 0.0
                lane0 = vec(1.0, 0.0, 0.0)
                stiffness_weight = system.stiffness_weight
                s34 = chosen1 * lane0 * stiffness_weight
                chosen0 = 1.0 if j == 0 else 0.0
                mass_weight = system.mass_weight
                s40 = s12 * (chosen0 * lane0 * mass_weight)
                s38 = s34 * density
                damping_weight = system.damping_weight
                s45 = chosen0 * damping_weight * lane0
                s43 = chosen1 * damping_weight * lane0
                s44 = s43 * density
                s49 = (s40 - (s15 * s38)) - ((s14 * s45) + (s2 * s44))
                lane1 = vec(0.0, 1.0, 0.0)
                s55 = s12 * (chosen0 * lane1 * mass_weight)
                s58 = chosen0 * damping_weight * lane1
                s62 = (s55 - (s22 * s38)) - ((s14 * s58) + (s4 * s44))
                lane2 = vec(0.0, 0.0, 1.0)
                s68 = s12 * (chosen0 * lane2 * mass_weight)
                s71 = chosen0 * damping_weight * lane2
                s75 = (s68 - (s29 * s38)) - ((s14 * s71) + (s44 * s6))
                blocks[slots[0 + j]] -= mat(-((s34 * (density * gx)) + s49), -((s34 * (density * gy)) + s62), -((s34 * (density * gz)) + s75)).T
                s80 = 2.0 * (s2 * s45) + 2.0 * (s4 * s58) + 2.0 * (s6 * s71)
                blocks[slots[2 + j]] -= mat(-0.5 * (s80 * density), splat(0.0), splat(0.0)).T
    return 1


def measure(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1 = nodes[0], nodes[1]
        density = parameters[1]
        capacity = parameters[0]
        q1x = q[n1][0]
        s0 = capacity - q1x
        o1x = system.reference[1][0]
        v0x = v[n0][0]
        s2 = o1x + v0x
        o1y = system.reference[1][1]
        v0y = v[n0][1]
        s4 = o1y + v0y
        o1z = system.reference[1][2]
        v0z = v[n0][2]
        s6 = o1z + v0z
        s8 = (s2 * s2) + (s4 * s4) + (s6 * s6)
        system.kinetic += 0.5 * (s0 * s8 * density)
        gx = system.gravity[0][0]
        o0x = system.reference[0][0]
        q0x = q[n0][0]
        gy = system.gravity[0][1]
        o0y = system.reference[0][1]
        q0y = q[n0][1]
        gz = system.gravity[0][2]
        o0z = system.reference[0][2]
        q0z = q[n0][2]
        s88 = ((o0x + q0x) * gx) + ((o0y + q0y) * gy) + ((o0z + q0z) * gz)
        system.potential += -(s0 * s88 * density)
    return 1

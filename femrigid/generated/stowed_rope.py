# Generated from components.sheaves.laws.stowed_rope. Change that and run `make generate`.
from typing import Any

from femrigid._numba.gather import four_from, scatter_add
from femrigid._numba.lanes import lane_sum
from femrigid._numba.simd import splat

NAME = "stowed rope"
OUTPUTS = 0


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for first in range(batch.skip, batch.count, 4):
        i, live = four_from(first, batch.count)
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
        scatter_add(force[n0], live, (s19, s26, s33))
        s8 = (s2 * s2) + (s4 * s4) + (s6 * s6)
        scatter_add(force[n1], live, (-0.5 * (s8 * density), splat(0.0), splat(0.0)))
        if system.linearize:
            for column in range(0, 6):
                j, axis = divmod(column, 3)
                if slots[3 * j] == (0, 0, 0, 0):
                    continue
                along3 = 1.0 * (column == 3)
                stiffness_weight = live * system.stiffness_weight
                s34 = along3 * stiffness_weight
                along0 = 1.0 * (column == 0)
                mass_weight = live * system.mass_weight
                s38 = s34 * density
                s42 = (s12 * (along0 * mass_weight)) - (s15 * s38)
                damping_weight = live * system.damping_weight
                s45 = along0 * damping_weight
                s44 = (along3 * damping_weight) * density
                s49 = s42 - ((s14 * s45) + (s2 * s44))
                along1 = 1.0 * (column == 1)
                s57 = (s12 * (along1 * mass_weight)) - (s22 * s38)
                s58 = along1 * damping_weight
                s62 = s57 - ((s14 * s58) + (s4 * s44))
                along2 = 1.0 * (column == 2)
                s70 = (s12 * (along2 * mass_weight)) - (s29 * s38)
                s71 = along2 * damping_weight
                s75 = s70 - ((s14 * s71) + (s44 * s6))
                scatter_add(blocks[slots[0 + j]][axis], splat(-1.0), (-((s34 * (density * gx)) + s49), -((s34 * (density * gy)) + s62), -((s34 * (density * gz)) + s75)))
                s80 = (s2 * s45) + (s4 * s58) + (s6 * s71)
                scatter_add(blocks[slots[2 + j]][axis], splat(-1.0), (-(s80 * density), splat(0.0), splat(0.0)))
    return 1


def measure(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for first in range(batch.skip, batch.count, 4):
        i, live = four_from(first, batch.count)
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
        system.kinetic += lane_sum(live * 0.5 * (s0 * s8 * density))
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
        system.potential += lane_sum(live * -(s0 * s88 * density))
    return 1

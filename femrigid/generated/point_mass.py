# Generated from components.bodies.laws.point_mass. Change that and run `make generate`.
from typing import Any

NAME = "mass"
OUTPUTS = 0


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0 = nodes[0]
        mass = parameters[0]
        a0x = a[n0][0]
        o2x = system.reference[2][0]
        gx = system.gravity[0][0]
        s20 = ((a0x + o2x) * mass) - (gx * mass)
        gy = system.gravity[0][1]
        a0y = a[n0][1]
        o2y = system.reference[2][1]
        s25 = (gy * mass) - ((a0y + o2y) * mass)
        gz = system.gravity[0][2]
        a0z = a[n0][2]
        o2z = system.reference[2][2]
        s30 = (gz * mass) - ((a0z + o2z) * mass)
        force[n0] += (-s20, s25, s30)
        if system.linearize:
            mass_weight = system.mass_weight
            s31 = mass * mass_weight
            block0 = (s31, 0.0, 0.0), (0.0, s31, 0.0), (0.0, 0.0, s31)
            blocks[slots[0]] += block0
    return 1


def measure(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0 = nodes[0]
        mass = parameters[0]
        o1x = system.reference[1][0]
        v0x = v[n0][0]
        s9 = o1x + v0x
        o1y = system.reference[1][1]
        v0y = v[n0][1]
        s11 = o1y + v0y
        o1z = system.reference[1][2]
        v0z = v[n0][2]
        s13 = o1z + v0z
        s15 = (s9 * s9) + (s11 * s11) + (s13 * s13)
        system.kinetic += 0.5 * (s15 * mass)
        gx = system.gravity[0][0]
        o0x = system.reference[0][0]
        q0x = q[n0][0]
        gy = system.gravity[0][1]
        o0y = system.reference[0][1]
        q0y = q[n0][1]
        gz = system.gravity[0][2]
        o0z = system.reference[0][2]
        q0z = q[n0][2]
        s6 = ((o0x + q0x) * gx) + ((o0y + q0y) * gy) + ((o0z + q0z) * gz)
        system.potential += -(s6 * mass)
    return 1

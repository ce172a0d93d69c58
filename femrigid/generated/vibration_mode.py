# Generated from components.flexible.laws.vibration_mode. Change that and run `make generate`.
from typing import Any

NAME = "vibration mode"
OUTPUTS = 1


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0 = nodes[0]
        mass = parameters[3]
        frequency = parameters[4]
        s10 = (frequency * frequency) * mass
        q0x = q[n0][0]
        which_x = parameters[0]
        q0y = q[n0][1]
        which_y = parameters[1]
        q0z = q[n0][2]
        which_z = parameters[2]
        s4 = (q0x * which_x) + (q0y * which_y) + (q0z * which_z)
        v0x = v[n0][0]
        v0y = v[n0][1]
        v0z = v[n0][2]
        s15 = (v0x * which_x) + (v0y * which_y) + (v0z * which_z)
        ratio = parameters[5]
        s22 = frequency * mass * ratio
        s25 = (s10 * (s4 * which_x)) + 2.0 * ((s15 * which_x) * s22)
        a0x = a[n0][0]
        a0y = a[n0][1]
        a0z = a[n0][2]
        s30 = (a0x * which_x) + (a0y * which_y) + (a0z * which_z)
        s38 = (s10 * (s4 * which_y)) + 2.0 * (s22 * (s15 * which_y))
        s47 = (s10 * (s4 * which_z)) + 2.0 * (s22 * (s15 * which_z))
        force[n0] += (-(s25 + ((s30 * which_x) * mass)), -(s38 + ((s30 * which_y) * mass)), -(s47 + ((s30 * which_z) * mass)))
        batch.outputs[i, 0] = (s4 * frequency)
        if system.linearize:
            stiffness_weight = system.stiffness_weight
            s53 = stiffness_weight * which_x
            damping_weight = system.damping_weight
            s56 = damping_weight * which_x
            s59 = (s10 * (s53 * which_x)) + 2.0 * (s22 * (s56 * which_x))
            mass_weight = system.mass_weight
            s60 = mass_weight * which_x
            s68 = (s10 * (s53 * which_y)) + 2.0 * (s22 * (s56 * which_y))
            s76 = (s10 * (s53 * which_z)) + 2.0 * (s22 * (s56 * which_z))
            s80 = stiffness_weight * which_y
            s83 = damping_weight * which_y
            s86 = (s10 * (s80 * which_x)) + 2.0 * (s22 * (s83 * which_x))
            s87 = mass_weight * which_y
            s95 = (s10 * (s80 * which_y)) + 2.0 * (s22 * (s83 * which_y))
            s103 = (s10 * (s80 * which_z)) + 2.0 * ((s83 * which_z) * s22)
            s107 = stiffness_weight * which_z
            s110 = damping_weight * which_z
            s113 = (s10 * (s107 * which_x)) + 2.0 * ((s110 * which_x) * s22)
            s114 = mass_weight * which_z
            s117 = s113 + ((s114 * which_x) * mass)
            s122 = (s10 * (s107 * which_y)) + 2.0 * ((s110 * which_y) * s22)
            s125 = s122 + ((s114 * which_y) * mass)
            s130 = (s10 * (s107 * which_z)) + 2.0 * ((s110 * which_z) * s22)
            s133 = s130 + ((s114 * which_z) * mass)
            block0 = ((s59 + ((s60 * which_x) * mass)), (s68 + ((s60 * which_y) * mass)), (s76 + ((s60 * which_z) * mass))), ((s86 + ((s87 * which_x) * mass)), (s95 + ((s87 * which_y) * mass)), (s103 + ((s87 * which_z) * mass))), (s117, s125, s133)
            blocks[slots[0]] += block0
    return 1


def measure(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0 = nodes[0]
        mass = parameters[3]
        v0x = v[n0][0]
        which_x = parameters[0]
        v0y = v[n0][1]
        which_y = parameters[1]
        v0z = v[n0][2]
        which_z = parameters[2]
        s15 = (v0x * which_x) + (v0y * which_y) + (v0z * which_z)
        system.kinetic += 0.5 * ((s15 * s15) * mass)
        frequency = parameters[4]
        q0x = q[n0][0]
        q0y = q[n0][1]
        q0z = q[n0][2]
        s4 = (q0x * which_x) + (q0y * which_y) + (q0z * which_z)
        s6 = (frequency * frequency) * (s4 * s4) * mass
        system.potential += 0.5 * s6
    return 1

"""The inertia and the weight of point masses and rigid bodies."""

import sympy as sp

from femrigid.symbolic.codegen.printer import kernels, lane_kernels
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.mechanics import kinetic_energy, weight_energy


def point_mass() -> str:
    """A mass at a point, with its weight."""
    inputs = Inputs()
    point, mass = inputs.point(), inputs.parameter("mass")
    law = FullLaw(kinetic=kinetic_energy(point, mass), energy=weight_energy(inputs, point, mass))
    return kernels("mass", inputs, law)


def rotary_inertia() -> str:
    """Inertia about a centre of mass. The rate of R I₀ Rᵀ ω holds the gyroscopic torque."""
    inputs = Inputs()
    body = inputs.rotation()
    xx, yy, zz, xy, xz, yz = inputs.parameters("xx yy zz xy xz yz")
    inertia = sp.Matrix([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    spin = body.rotation.T * body.angular_velocity
    return lane_kernels("rotary inertia", inputs, FullLaw(kinetic=spin.dot(inertia * spin) / 2))


GENERATED = [point_mass, rotary_inertia]

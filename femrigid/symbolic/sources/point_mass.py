"""A mass at a point, with its weight."""

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.mechanics import kinetic_energy, weight_energy


def source() -> str:
    inputs = Inputs()
    point, mass = inputs.point(), inputs.parameter("mass")
    law = FullLaw(kinetic=kinetic_energy(point, mass), energy=weight_energy(inputs, point, mass))
    return kernels("mass", inputs, law)

"""The pull of a centre of attraction on a segment, as two halves either side of its middle."""

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.sources.central_mass import potential


def source() -> str:
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    mu, mass_per_length, inset = inputs.parameters("mu mass_per_length inset")
    half, inward = mass_per_length * inputs.signal("rest") / 2, inset * (b.position - a.position)
    energy = potential(mu, half, a.position + inward) + potential(mu, half, b.position - inward)
    return kernels("central gravity on a segment", inputs, FullLaw(energy=energy))

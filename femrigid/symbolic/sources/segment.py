"""A piece of a tether: a spring that only pulls, with half of its mass at each end."""

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.mechanics import (
    kinetic_energy,
    line_tension,
    span,
    strain_energy,
    weight_energy,
)


def source() -> str:
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    rest, mass, ea, ba = inputs.parameters("rest mass ea ba")
    length, rate, direction = span(a, b)
    strain = (length - rest) / rest
    tension = line_tension(ea, ba, strain, rate / rest)
    law = FullLaw(
        forces={a: tension * direction, b: -tension * direction},
        stored=strain_energy(ea, rest, strain),
        kinetic=sum(kinetic_energy(end, mass / 2) for end in (a, b)),
        energy=sum(weight_energy(inputs, end, mass / 2) for end in (a, b)),
        outputs=[tension],
    )
    return kernels("segment", inputs, law)

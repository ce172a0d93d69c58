"""A rigid solid cylinder between two ball joints.

Its six coordinates are its two ends, less one for its fixed length, and its spin about its own
axis. Neighbours share an end, so their joint cannot open. Ball joints on the axis put no torque on
the spin, which therefore stays zero and needs no unknown.
"""

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.mechanics import span, weight_energy


def source() -> str:
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    rest, mass, diameter = inputs.parameters("rest mass diameter")
    centre, swing = (a.velocity + b.velocity) / 2, (b.velocity - a.velocity) / rest
    transverse = mass * (rest**2 / 12 + diameter**2 / 16)
    law = FullLaw(
        kinetic=mass * centre.dot(centre) / 2 + transverse * swing.dot(swing) / 2,
        energy=sum(weight_energy(inputs, end, mass / 2) for end in (a, b)),
        constraints=[span(a, b)[0] - rest],
        outputs=[inputs.multiplier()],
    )
    return kernels("link", inputs, law)

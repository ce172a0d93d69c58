"""A massless spring and damper that pushes and pulls."""

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.mechanics import span


def source() -> str:
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    rest, stiffness, damping = inputs.parameters("rest stiffness damping")
    length, rate, direction = span(a, b)
    tension = stiffness * (length - rest) + damping * rate
    law = FullLaw(
        forces={a: tension * direction, b: -tension * direction},
        stored=stiffness * (length - rest) ** 2 / 2,
        outputs=[tension, length],
    )
    return kernels("spring", inputs, law)

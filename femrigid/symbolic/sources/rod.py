"""A massless rod between two points. Its multiplier is its tension."""

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.mechanics import span


def source() -> str:
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    length = span(a, b)[0]
    law = FullLaw(
        constraints=[length - inputs.parameter("rest")], outputs=[inputs.multiplier(), length]
    )
    return kernels("rod", inputs, law)

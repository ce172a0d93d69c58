"""Two points that stay together."""

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs


def source() -> str:
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    return kernels("coincidence", inputs, FullLaw(constraints=list(b.position - a.position)))

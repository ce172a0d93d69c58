"""Three pairs of directions, one fixed in each body, that stay at right angles.

A pair of zero vectors holds nothing.
"""

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs


def source() -> str:
    inputs = Inputs()
    a, b = inputs.rotation(), inputs.rotation()
    cosines = [
        (a.rotation * inputs.vector(f"in_a{k}")).dot(b.rotation * inputs.vector(f"in_b{k}"))
        for k in range(3)
    ]
    return kernels("right angles", inputs, FullLaw(constraints=cosines, reaction=b))

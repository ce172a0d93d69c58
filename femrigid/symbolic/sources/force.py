"""A force given in the axes of a rotation: the world's, or a body's."""

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs


def source() -> str:
    inputs = Inputs()
    at = inputs.frame()
    force = at.rotation * inputs.vector_signal("value")
    return kernels("force", inputs, FullLaw(forces={at: force}, outputs=list(force)))

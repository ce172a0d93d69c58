"""A torque on a rotation, given in the axes of a second: the world's, or the same."""

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs


def source() -> str:
    inputs = Inputs()
    body, axes = inputs.rotation(), inputs.rotation()
    torque = axes.rotation * inputs.vector_signal("value")
    return kernels("torque", inputs, FullLaw(torques={body: torque}, outputs=list(torque)))

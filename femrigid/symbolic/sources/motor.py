"""A hinge held at an angle: that of a spoke fixed in one body, on a dial fixed in the other."""

import sympy as sp

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs


def source() -> str:
    inputs = Inputs()
    a, b = inputs.rotation(), inputs.rotation()
    zero, quarter = a.rotation * inputs.vector("zero"), a.rotation * inputs.vector("quarter")
    spoke, angle = b.rotation * inputs.vector("spoke"), inputs.signal("angle")
    x, y = spoke.dot(zero), spoke.dot(quarter)
    # Measured from the demanded angle, so that it may pass through any number of turns.
    lag = sp.atan2(y * sp.cos(angle) - x * sp.sin(angle), x * sp.cos(angle) + y * sp.sin(angle))
    return kernels("motor", inputs, FullLaw(constraints=[lag], reaction=b))

"""The drag of a wind that grows with height by a power law."""

import sympy as sp

from femrigid.symbolic.codegen.printer import kernels
from femrigid.symbolic.hydrodynamics import quadratic_drag
from femrigid.symbolic.law import FullLaw, Inputs

_LAYER = sp.Rational(1, 10_000)  # of the reference height


def wind_drag() -> str:
    """At the ground the profile would jump or have no slope, so it is straight over a thin layer.

    That lies under the ground for a wind without shear, which blows in full at height zero.
    """
    inputs = Inputs()
    at, drag = inputs.frame(), inputs.vector("drag")
    ground, height, shear, over_water = inputs.parameters("ground height shear over_water")
    z = (at.position[2] - ground) / height
    above, not_below = (sp.Min(1, sp.Max(0, z / _LAYER + k)) for k in range(2))
    profile = sp.Piecewise((above, shear > 0), (not_below, True)) * sp.Max(z, _LAYER) ** shear
    wind = profile * inputs.vector_signal("wind")
    in_air = 1 - over_water * (1 - not_below)
    force = in_air * at.rotation * quadratic_drag(drag, at.rotation.T * (wind - at.velocity))
    return kernels("wind drag", inputs, FullLaw(forces={at: force}, outputs=[*force, *wind]))


GENERATED = [wind_drag]

"""The pull of a centre of attraction at the origin on a mass at a point."""

from typing import Any

import sympy as sp

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs


def potential(mu: Any, mass: Any, position: sp.Matrix) -> sp.Expr:
    return -mu * mass / sp.sqrt(position.dot(position))


def source() -> str:
    inputs = Inputs()
    point = inputs.point()
    mu, density = inputs.parameters("mu density")
    energy = potential(mu, density * inputs.signal("amount"), point.position)
    return kernels("central gravity on a mass", inputs, FullLaw(energy=energy))

"""The gravity of a centre of attraction at the origin."""

from typing import Any

import sympy as sp

from femrigid.symbolic.codegen.printer import kernels
from femrigid.symbolic.law import FullLaw, Inputs


def potential(mu: Any, mass: Any, position: sp.Matrix) -> sp.Expr:
    return -mu * mass / sp.sqrt(position.dot(position))


def central_mass() -> str:
    """The pull of a centre of attraction at the origin on a mass at a point."""
    inputs = Inputs()
    point = inputs.point()
    mu, density = inputs.parameters("mu density")
    energy = potential(mu, density * inputs.signal("amount"), point.position)
    return kernels("central gravity on a mass", inputs, FullLaw(energy=energy))


def central_segment() -> str:
    """The pull of a centre of attraction on a segment, as two halves either side of its middle."""
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    mu, mass_per_length, inset = inputs.parameters("mu mass_per_length inset")
    half, inward = mass_per_length * inputs.signal("rest") / 2, inset * (b.position - a.position)
    energy = potential(mu, half, a.position + inward) + potential(mu, half, b.position - inward)
    return kernels("central gravity on a segment", inputs, FullLaw(energy=energy))


def central_gradient() -> str:
    """What a body's extent adds to the pull on its mass: MacCullagh's term of the potential.

    Its derivative by a turn is the gravity-gradient torque, 3 μ / r³ times up × I up.
    """
    inputs = Inputs()
    body = inputs.frame()
    mu, xx, xy, xz, yy, yz, zz = inputs.parameters("mu xx xy xz yy yz zz")
    inertia = sp.Matrix([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    radius = sp.sqrt(body.position.dot(body.position))
    up = body.rotation.T * body.position / radius
    energy = mu * (3 * up.dot(inertia * up) - inertia.trace()) / (2 * radius**3)
    return kernels("gravity gradient", inputs, FullLaw(energy=energy))


GENERATED = [central_mass, central_segment, central_gradient]

"""The gravity of a centre of attraction at the origin."""

from typing import Any

import sympy as sp

from femrigid.symbolic.codegen.printer import function, kernels, module
from femrigid.symbolic.law import FullLaw, Inputs


def potential(mu: Any, mass: Any, position: sp.Matrix, oblateness: Any = 0) -> sp.Expr:
    """`oblateness` is J2 times the square of the equatorial radius."""
    square = position.dot(position)
    bulge = oblateness * (3 * position[2] ** 2 / square - 1) / (2 * square)
    return -mu * mass * (1 - bulge) / sp.sqrt(square)


def central_mass(oblate: bool = False) -> str:
    """The pull of a centre of attraction at the origin on a mass at a point."""
    inputs = Inputs()
    point = inputs.point()
    mu, density = inputs.parameters("mu density")
    oblateness = inputs.parameter("oblateness") if oblate else 0
    energy = potential(mu, density * inputs.signal("amount"), point.position, oblateness)
    return kernels("central gravity on a mass", inputs, FullLaw(energy=energy))


def central_segment(oblate: bool = False) -> str:
    """The pull of a centre of attraction on a segment, as two halves either side of its middle."""
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    mu, mass_per_length, inset = inputs.parameters("mu mass_per_length inset")
    half, inward = mass_per_length * inputs.signal("rest") / 2, inset * (b.position - a.position)
    oblateness = inputs.parameter("oblateness") if oblate else 0
    places = a.position + inward, b.position - inward
    energy = sum(potential(mu, half, place, oblateness) for place in places)
    return kernels("central gravity on a segment", inputs, FullLaw(energy=energy))


def oblate_mass() -> str:
    return central_mass(oblate=True)


def oblate_segment() -> str:
    return central_segment(oblate=True)


def oblate_pull() -> str:
    """The acceleration of free fall, for the reference point."""
    mu, oblateness, *place = arguments = sp.symbols("mu oblateness x y z", real=True)
    energy = potential(mu, 1, sp.Matrix(place), oblateness)
    return module(function("acceleration", arguments, [-energy.diff(x) for x in place]))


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


GENERATED = [
    central_mass,
    central_segment,
    oblate_mass,
    oblate_segment,
    oblate_pull,
    central_gradient,
]

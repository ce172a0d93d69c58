"""What water does to a line or a sphere: Archimedes', Morison's and Kirchhoff's laws."""

from typing import Any, NamedTuple

import sympy as sp


class Section(NamedTuple):
    """A line's coefficients, for each metre that is under water."""

    displaced: Any  # kg/m: ρ A
    normal_drag: Any  # kg/m²: ρ Cd d / 2
    axial_drag: Any  # kg/m²: ρ CdAx π d / 2
    normal_added: Any  # kg/m: ρ A Ca
    axial_added: Any  # kg/m: ρ A CaAx


def line_load(
    direction: sp.Matrix,
    length: Any,
    relative_velocity: sp.Matrix,
    water_acceleration: sp.Matrix,
    fraction: Any,
    section: Section,
    gravity: sp.Matrix,
) -> tuple[sp.Matrix, Any, Any]:
    """The force on a piece of line that does not accelerate, and its added masses across and along.

    `length` is unstretched, `fraction` of it is under water, and `relative_velocity` is the water's
    less the line's.
    """
    slide = relative_velocity.dot(direction)
    crossflow = relative_velocity - slide * direction
    # Terms are gathered by vector, which halves the generated arithmetic.
    axial = section.axial_drag * abs(slide) * slide
    axial += (section.axial_added - section.normal_added) * direction.dot(water_acceleration)
    per_metre = (
        section.normal_drag * _norm(crossflow) * crossflow
        + axial * direction
        + (section.displaced + section.normal_added) * water_acceleration
        - section.displaced * gravity
    )
    wet = fraction * length
    return wet * per_metre, wet * section.normal_added, wet * section.axial_added


def line_inertia(direction: sp.Matrix, across: Any, along: Any, vector: sp.Matrix) -> sp.Matrix:
    """The added-mass tensor of a piece of line, times a vector."""
    return across * vector + (along - across) * direction.dot(vector) * direction


def line_fractions(first: Any, second: Any, rest: Any, diameter: Any) -> tuple[Any, Any, Any]:
    """The submerged fractions of a segment's halves, from the depths of its ends; and their
    potential.

    The volume is spread evenly over a height: that of the segment when it stands, and π d / 4 when
    it lies, which gives the waterplane of a half-sunk cylinder. Each fraction is twice the
    derivative of the potential, the mean depth under water, so that buoyancy does no work round a
    loop.
    """
    depth, drop, lying = (first + second) / 2, first - second, sp.pi / 8 * diameter
    standing = sp.Max(0, sp.Rational(1, 4) - lying**2 / sp.Max(rest**2, lying**2))
    reach = sp.sqrt(lying**2 + standing * drop**2)
    fraction = sp.Min(1, sp.Max(0, (1 + depth / reach) / 2))
    lean = 2 * fraction * (1 - fraction) * standing * drop / reach
    return fraction + lean, fraction - lean, reach * fraction**2 + sp.Max(0, depth - reach)


def sphere_fraction(depth: Any, radius: Any) -> tuple[Any, Any, Any]:
    """The submerged fraction of a sphere at this depth; its integral and derivative by depth."""
    x = sp.Min(1, sp.Max(-1, depth / radius))
    sunk = radius * (1 + x) ** 3 * (3 - x) / 16 + sp.Max(0, depth - radius)
    return (1 + x) ** 2 * (2 - x) / 4, sunk, 3 * (1 - x**2) / (4 * radius)


def entry_speed(sinking: Any, surface_rise: Any) -> Any:
    """How fast a body's own motion takes it under the surface.

    A body that is held while waves pass has none, as in Morison's equation, and nor has one that
    rides them. So this is the nearer to zero of its speeds past the ground and past the surface.
    """
    relative = sinking + surface_rise
    return sp.Max(sp.Min(sinking, relative), sp.Min(sp.Max(sinking, relative), 0))


def recovered_fraction(sinking: Any, radius: Any, gravity: sp.Matrix) -> Any:
    """Of `entry_force`. A body that leaves at a Froude number over 1 outruns the water that it has
    set moving, whose energy then stays in the splash."""
    return 1 / sp.Max(1, sp.Min(0, sinking) ** 2 / (abs(gravity[2]) * radius + 1e-30)) ** 2


def entry_force(added_rate: Any, slip: sp.Matrix) -> sp.Matrix:
    """From added mass that grows at this rate. The half keeps the energy of body and water."""
    return -added_rate * slip / 2


def kirchhoff(
    added: sp.Matrix, spin: sp.Matrix, slip: sp.Matrix, gain: sp.Matrix
) -> tuple[sp.Matrix, sp.Matrix]:
    """The force of an added-mass tensor, and its Munk moment. All is in body axes.

    `slip` and `gain` are the velocity and the acceleration of its place, less the water's.
    """
    momentum = added * slip
    return -added * (gain - spin.cross(slip)) - spin.cross(momentum), momentum.cross(slip)


def quadratic_drag(coefficients: sp.Matrix, velocity: sp.Matrix) -> sp.Matrix:
    """c |u| u, with a coefficient for each axis of the velocity."""
    return _norm(velocity) * sp.matrix_multiply_elementwise(coefficients, velocity)


def _norm(vector: sp.Matrix) -> Any:
    return sp.sqrt(vector.dot(vector))

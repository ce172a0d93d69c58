"""Pieces of mechanics that several laws share."""

from typing import Any

import sympy as sp

from femrigid.symbolic.law import Inputs, Port


def kinetic_energy(port: Port, mass: Any) -> sp.Expr:
    return mass * port.velocity.dot(port.velocity) / 2


def weight_energy(inputs: Inputs, port: Port, mass: Any) -> sp.Expr:
    return -mass * inputs.gravity.dot(port.position)


def rigid_motion(motion: sp.Matrix, turn: sp.Matrix, arm: sp.Matrix) -> sp.Matrix:
    """The velocity at the end of an arm, from that of its start and the spin."""
    return motion + turn.cross(arm)


def rigid_map(arm: sp.Matrix) -> sp.Matrix:
    """`rigid_motion` as the 3 × 6 matrix T."""
    units = sp.eye(6)
    return sp.Matrix.hstack(*(rigid_motion(units[:3, k], units[3:, k], arm) for k in range(6)))


def span(a: Port, b: Port) -> tuple[sp.Expr, sp.Expr, sp.Matrix]:
    """The distance between two points, its rate, and the direction from `a` to `b`."""
    chord = b.position - a.position
    length = sp.sqrt(chord.dot(chord))
    return length, chord.dot(b.velocity - a.velocity) / length, chord / length


def line_tension(ea: Any, ba: Any, strain: Any, strain_rate: Any) -> sp.Expr:
    """Clamped after the damping is added, or a segment that shortens fast would push."""
    return sp.Max(0, ea * strain + ba * strain_rate)


def strain_energy(ea: Any, rest: Any, strain: Any) -> sp.Expr:
    return ea * rest * sp.Max(0, strain) ** 2 / 2

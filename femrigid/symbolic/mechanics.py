"""Pieces of mechanics that several laws share."""

from typing import Any

import sympy as sp

from femrigid.symbolic.law import Inputs, Port

# A line's tension is at most this many times its spring's, so it has no jump as it comes taut.
_MOST_DAMPING = 100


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


def line_tension(ea: Any, ba: Any, buckling: Any, strain: Any, strain_rate: Any) -> sp.Expr:
    """A spring beside a damper, which together push with at most the load `buckling`.

    Where the spring has reached that load, as when a rope is slack, the damper does nothing.
    """
    elastic, trial = tension_trials(ea, ba, buckling, strain, strain_rate)
    return sp.Max(0, sp.Min(trial, _MOST_DAMPING * elastic)) - buckling


def tension_trials(ea: Any, ba: Any, buckling: Any, strain: Any, strain_rate: Any) -> Any:
    """How far the spring is from buckling, in N: by itself, and with the damper."""
    return ea * strain + buckling, ea * strain + buckling + ba * strain_rate


def strain_energy(ea: Any, buckling: Any, rest: Any, strain: Any) -> sp.Expr:
    force = sp.Max(-buckling, ea * strain)
    return rest * force * (strain - force / (2 * sp.Max(ea, 1e-300)))

"""Pieces of mechanics that several laws share."""

from typing import Any

import sympy as sp

from femrigid.symbolic.law import Inputs, Port

# A line's damper pulls at most this many times as hard as its spring, so tension has no jump.
_MOST_DAMPING = 1000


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


def line_tension(
    ea: Any, ba: Any, buckling: Any, strain: Any, strain_rate: Any, stage: Any = 0
) -> sp.Expr:
    """A spring beside a damper, which together push with at most the load `buckling`.

    Where the spring has reached that load, as when a rope is slack, the damper does nothing. So in
    an implicit `stage` of this many seconds in which the line comes taut, the damper's impulse is
    BA times the strain. That bound keeps the tension convex in the stage's unknown, as Newton's
    method needs.
    """
    elastic, trial = tension_trials(ea, ba, buckling, strain, strain_rate)
    most = 1 + (ba / (ea * stage + ba / _MOST_DAMPING + 1e-300) if stage != 0 else _MOST_DAMPING)
    return sp.Max(0, sp.Min(trial, most * elastic)) - buckling


def stage_time(inputs: Inputs) -> sp.Symbol:
    """s: the weight of a stage's own rates in its positions; 0 when no step is under way."""
    return inputs.symbol("stage", "system.damping_weight * (system.step > 0.0)")


def tension_trials(ea: Any, ba: Any, buckling: Any, strain: Any, strain_rate: Any) -> Any:
    """How far the spring is from buckling, in N: by itself, and with the damper."""
    return ea * strain + buckling, ea * strain + buckling + ba * strain_rate


def strain_energy(ea: Any, buckling: Any, rest: Any, strain: Any) -> sp.Expr:
    force = sp.Max(-buckling, ea * strain)
    return rest * force * (strain - force / (2 * sp.Max(ea, 1e-300)))

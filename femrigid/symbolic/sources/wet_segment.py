"""Water on a segment of a line, as functions that `elements.wet_line` calls on SIMD lanes.

Each half of a segment moves with its own end, and lies along the chord.
"""

import sympy as sp

from femrigid.symbolic.hydrodynamics import Section, line_inertia, line_load, line_shares
from femrigid.symbolic.kernel import function, module


def _column(name: str) -> sp.Matrix:
    return sp.Matrix(sp.symbols(f"{name}_(x:z)", real=True))


def source() -> str:
    return module(_shares(), _metre())


def _shares() -> str:
    arguments = sp.symbols("first second rest diameter", real=True)
    *shares, sunk = line_shares(*arguments)
    slopes = [share.diff(depth) for share in shares for depth in arguments[:2]]
    return function("shares", arguments, [*shares, sunk]) + function(
        "share_slopes", arguments, slopes
    )


def _metre() -> str:
    direction, slip, water, own, gravity = map(_column, ("t", "slip", "water", "own", "g"))
    section = Section(*sp.symbols(Section._fields, real=True))
    arguments = [*direction, *slip, *water, *own, *section, *gravity]
    # All is for one metre under water.
    force, across, along = line_load(direction, 1, slip, water, 1, section, gravity)
    force -= line_inertia(direction, across, along, own)
    kinetic = own.dot(line_inertia(direction, across, along, own)) / 2

    weights = by_chord, by_slip, by_water, by_own = sp.symbols("w(0:4)", real=True)
    turning = force.jacobian(direction)
    turning = by_chord * (turning - (turning * direction) * direction.T)
    moving = by_slip * force.jacobian(slip) + by_water * force.jacobian(water)
    moving += by_own * force.jacobian(own)
    return (
        function("metre_force", arguments, force)
        + function("metre_slopes", [*arguments, *weights], [*turning.T, *moving.T])
        + function("metre_kinetic", [*direction, *own, *section], [kinetic])
    )

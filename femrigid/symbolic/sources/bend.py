"""The bending of a line at the node between two segments.

For a turn θ the moment is EI times 2 sin(θ/2) / l, the curvature of the circle through the three
nodes. It is smooth where the line is straight, and grows all the way to a complete fold.
"""

from typing import Any

import sympy as sp

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs, Port

# Shares of a whole segment. A segment that a winch has made shorter than the first lets go of its
# moment, or its stiffness would grow without limit. The second keeps a stowed one from 0 / 0.
_SHORT, _LEAST = sp.Rational(1, 10), sp.Rational(1, 1000)
# Rounds the energy's peak at a complete fold, where the plane of bending is undefined.
_ROUNDING = sp.Rational(1, 1000)


def _direction(a: Port, b: Port, rest: Any) -> sp.Matrix:
    """The unit vector from `a` to `b`. It fades once a slack segment is below half its length."""
    chord, half = b.position - a.position, rest / 2
    square = chord.dot(chord)
    rounded = (square + half**2) / rest
    return chord / sp.Piecewise((sp.sqrt(square), square >= half**2), (rounded, True))


def source() -> str:
    inputs = Inputs()
    a, b, c = inputs.point(), inputs.point(), inputs.point()
    ei, whole = inputs.parameters("ei whole")
    rests = inputs.signal("rest_before"), inputs.signal("rest_after")
    first, second = (sp.Max(rest, _LEAST * whole) for rest in rests)
    before, after = _direction(a, b, first), _direction(b, c, second)
    turn, mean = after - before, (after + before) / 2
    grip = sp.Min(1, sp.Min(*rests) / (_SHORT * whole)) ** 2
    # 4 (1 - cos(θ/2)), written so that a small turn keeps its digits.
    shape = turn.dot(turn) / (1 + sp.sqrt(mean.dot(mean) + _ROUNDING**2))
    return kernels("bend", inputs, FullLaw(energy=grip * ei * shape * 2 / (first + second)))

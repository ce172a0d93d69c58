"""A tether's segment for the explicit method."""

import sympy as sp

from femrigid.symbolic.codegen.printer import function, module
from femrigid.symbolic.mechanics import line_tension


def fused_tether() -> str:
    """A tether's segment as a function for SIMD lanes: direction and tension, then the tension
    before it is clamped, and the derivative of that by the rate of stretch.
    """
    chord, slip = (sp.Matrix(sp.symbols(f"{name}_(x:z)", real=True)) for name in ("chord", "slip"))
    rest, per_rest, ea, ba, rate = sp.symbols("rest per_rest ea ba rate", real=True)
    length = sp.sqrt(chord.dot(chord))
    tension = line_tension(ea, ba, (length - rest) * per_rest, rate * per_rest)
    # The damping is solved for, and may bring a segment to either side of the clamp.
    (trial,) = (part for part in tension.args if part != 0)
    results = sp.Tuple(*(chord / length), tension, trial, trial.diff(rate))
    results = results.xreplace({rate: chord.dot(slip) / length})
    return module(function("pull", [*chord, *slip, rest, per_rest, ea, ba], results))


GENERATED = [fused_tether]

"""A tether's segment for the explicit method."""

import sympy as sp

from femrigid.symbolic.codegen.printer import function, module
from femrigid.symbolic.mechanics import line_tension, tension_trials


def fused_tether() -> str:
    """A tether's segment as a function for SIMD lanes: direction and tension, its two
    `tension_trials`, and the derivative of the second by the rate of stretch.
    """
    chord, slip = (sp.Matrix(sp.symbols(f"{name}_(x:z)", real=True)) for name in ("chord", "slip"))
    rest, per_rest, rate, *law = sp.symbols("rest per_rest rate ea ba buckling", real=True)
    length = sp.sqrt(chord.dot(chord))
    arguments = *law, (length - rest) * per_rest, rate * per_rest
    # The damping is solved for, and may bring a segment to either side of the clamp.
    elastic, trial = tension_trials(*arguments)
    results = sp.Tuple(
        *(chord / length), line_tension(*arguments), elastic, trial, trial.diff(rate)
    )
    results = results.xreplace({rate: chord.dot(slip) / length})
    return module(function("pull", [*chord, *slip, rest, per_rest, *law], results))


GENERATED = [fused_tether]

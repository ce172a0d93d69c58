"""A tether's segment for the explicit method."""

import sympy as sp

from femrigid.components.lines.laws import Viscoelastic
from femrigid.symbolic.codegen.printer import function, module
from femrigid.symbolic.mechanics import line_tension, tension_trials


def fused_tether() -> str:
    """A tether's segment as functions for SIMD lanes.

    `span` gives its direction, its length and the rate of that. `pull` gives its tension, its two
    `tension_trials`, and the derivative of the second by the rate of stretch.
    """
    chord, slip = (sp.Matrix(sp.symbols(f"{name}_(x:z)", real=True)) for name in ("chord", "slip"))
    norm = sp.sqrt(chord.dot(chord))
    symbols = sp.symbols("length rate rest per_rest ea ba buckling", real=True)
    length, rate, rest, per_rest, *law = symbols
    arguments = *law, (length - rest) * per_rest, rate * per_rest
    # The damping is solved for, and may bring a segment to either side of the clamp.
    elastic, trial = tension_trials(*arguments)
    return module(
        function("span", [*chord, *slip], [*(chord / norm), norm, chord.dot(slip) / norm]),
        function("pull", symbols, [line_tension(*arguments), elastic, trial, trial.diff(rate)]),
    )


def fused_viscoelastic() -> str:
    """A viscoelastic segment as a spring: its stiffness over EA, the strain at which that gives no
    tension, and its creep. Then the rate of its state."""
    *arguments, tension, ea = sp.symbols("x ratio slope weight rate tension ea", real=True)
    law = Viscoelastic(*arguments)
    return module(
        function("spring", arguments, [law.stiffness, law.origin, law.creep]),
        function("state_rate", [*arguments, tension, ea], [law.state_rate(tension, ea)]),
    )


GENERATED = [fused_tether, fused_viscoelastic]

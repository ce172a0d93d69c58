"""The laws of a line: elastic segments, rigid links and bending."""

from itertools import combinations_with_replacement

import sympy as sp

from femrigid.symbolic.codegen.printer import function, kernels, module
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.mechanics import (
    kinetic_energy,
    line_tension,
    span,
    stage_time,
    strain_energy,
    weight_energy,
)


def segment() -> str:
    """A piece of a tether: a spring that buckles, with half of its mass at each end."""
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    rest, mass, ea, ba, buckling = inputs.parameters("rest mass ea ba buckling")
    length, rate, direction = span(a, b)
    strain = (length - rest) / rest
    tension = line_tension(ea, ba, buckling, strain, rate / rest, stage_time(inputs))
    law = FullLaw(
        forces={a: tension * direction, b: -tension * direction},
        stored=strain_energy(ea, buckling, rest, strain),
        kinetic=sum(kinetic_energy(end, mass / 2) for end in (a, b)),
        energy=sum(weight_energy(inputs, end, mass / 2) for end in (a, b)),
        outputs=[tension],
    )
    return kernels("segment", inputs, law)


def link() -> str:
    """A rigid solid cylinder between two ball joints.

    Its six coordinates are its two ends, less one for its fixed length, and its spin about its own
    axis. Neighbours share an end, so their joint cannot open. Ball joints on the axis put no torque
    on the spin, which therefore stays zero and needs no unknown.
    """
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    rest, mass, diameter = inputs.parameters("rest mass diameter")
    centre, swing = (a.velocity + b.velocity) / 2, (b.velocity - a.velocity) / rest
    transverse = mass * (rest**2 / 12 + diameter**2 / 16)
    law = FullLaw(
        kinetic=mass * centre.dot(centre) / 2 + transverse * swing.dot(swing) / 2,
        energy=sum(weight_energy(inputs, end, mass / 2) for end in (a, b)),
        constraints=[span(a, b)[0] - rest],
        outputs=[inputs.multiplier()],
    )
    return kernels("link", inputs, law)


# Fractions of a whole segment. A segment that a winch has made shorter than the first lets go of
# its moment, or its stiffness would grow without limit. The second keeps a stowed one from 0 / 0.
_SHORT, _LEAST = sp.Rational(1, 10), sp.Rational(1, 1000)
# Rounds the energy's peak at a complete fold, where the plane of bending is undefined.
_ROUNDING = sp.Rational(1, 1000)


def _unit(square: sp.Expr, rest: sp.Expr) -> sp.Expr:
    """The factor that makes a chord a unit vector, until a slack one is below half its length."""
    limit = rest**2 / 4
    return sp.Piecewise((1 / sp.sqrt(square), square >= limit), (rest / (square + limit), True))


def bend() -> str:
    """The bending of a line at the node between two segments.

    For a turn θ the moment is EI times 2 sin(θ/2) / l, the curvature of the circle through the
    three nodes. It is smooth where the line is straight, and grows all the way to a complete fold.

    The energy depends on the chords u and w only through u·u, w·w and u·w. Its derivatives by these
    three take a tenth of the code that nine coordinates would.
    """
    uu, ww, uw, ei, whole, *rests = arguments = sp.symbols(
        "uu ww uw ei whole rest_u rest_w", real=True
    )
    first, second = (sp.Max(rest, _LEAST * whole) for rest in rests)
    fade = sp.Min(1, sp.Min(*rests) / (_SHORT * whole)) ** 2
    unit_u, unit_w = _unit(uu, first), _unit(ww, second)
    squares, cosine = uu * unit_u**2 + ww * unit_w**2, uw * unit_u * unit_w
    # For unit vectors this is 4 (1 - cos(θ/2)).
    shape = (squares - 2 * cosine) / (1 + sp.sqrt((squares + 2 * cosine) / 4 + _ROUNDING**2))
    energy = fade * ei * shape * 2 / (first + second)

    products = uu, ww, uw
    pairs = combinations_with_replacement(products, 2)
    return module(
        function("energy", arguments, [energy]),
        function("derivatives", arguments, [energy.diff(x) for x in products]),
        function("second_derivatives", arguments, [energy.diff(x).diff(y) for x, y in pairs]),
    )


GENERATED = [segment, link, bend]

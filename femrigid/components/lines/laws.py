"""The laws of a line: elastic segments, rigid links and bending."""

from itertools import combinations_with_replacement
from typing import Any

import sympy as sp

from femrigid.symbolic.codegen.printer import function, kernels, module
from femrigid.symbolic.codegen.vectorized import vectorized_kernels
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.mechanics import (
    kinetic_energy,
    line_tension,
    span,
    stage_time,
    strain_energy,
    weight_energy,
)


class _Segment:
    """A piece of a tether: a spring that buckles, with half of its mass at each end."""

    def __init__(self) -> None:
        self.inputs = inputs = Inputs()
        self._ends = inputs.point(), inputs.point()
        self._rest, self._mass, self.ea, self.ba, self._buckling = inputs.parameters(
            "rest mass ea ba buckling"
        )
        length, rate, self._direction = span(*self._ends)
        self.strain, self._rate = (length - self._rest) / self._rest, rate / self._rest

    def tension(self, ea: Any, ba: Any, strain: Any) -> sp.Expr:
        return line_tension(ea, ba, self._buckling, strain, self._rate, stage_time(self.inputs))

    def stored(self, ea: Any, strain: Any, besides: Any = 0) -> sp.Expr:
        """J: that of a spring, and `besides` for each metre."""
        return strain_energy(ea, self._buckling, self._rest, strain) + self._rest * besides

    def text(
        self,
        name: str,
        stored: Any,
        outputs: list[Any],
        rates: Any = (),
        write: Any = vectorized_kernels,
    ) -> str:
        """The first output is the tension. `rates` are those of states."""
        (a, b), pull = self._ends, outputs[0] * self._direction
        law = FullLaw(
            forces={a: pull, b: -pull, **dict(rates)},
            stored=stored,
            kinetic=sum(kinetic_energy(end, self._mass / 2) for end in (a, b)),
            energy=sum(weight_energy(self.inputs, end, self._mass / 2) for end in (a, b)),
            outputs=outputs,
        )
        return write(name, self.inputs, law)


def segment() -> str:
    """Its elastic tension is EA times the strain."""
    s = _Segment()
    return s.text("segment", s.stored(s.ea, s.strain), [s.tension(s.ea, s.ba, s.strain)])


def table_segment() -> str:
    """On one straight piece of a table: its slope, the strain at which it would give no tension,
    and the energy per length that it leaves out. The first and the last are over EA."""
    s = _Segment()
    slope, origin, energy = s.inputs.parameters("slope origin energy")
    ea, strain = slope * s.ea, s.strain - origin
    stored = s.stored(ea, strain, energy * s.ea)
    return s.text("table segment", stored, [s.tension(ea, s.ba, strain), s.strain], write=kernels)


class Viscoelastic:
    """A slow and a fast pair of spring and damper, in series.

    The state x is the tension of the slow spring over EA, from which the dynamic stiffness follows
    with no equation to solve. With c the creep damping, `weight` is c / (c + BA), and `rate` is
    EA / c; both stay finite where c does not.
    """

    def __init__(self, x: Any, ratio: Any, slope: Any, weight: Any, rate: Any) -> None:
        gain = slope * sp.Max(0, x)
        self.dynamic = dynamic = ratio + gain  # over EA
        self.creep = x * (1 - 1 / dynamic)
        # Both pairs carry one tension. Solved for that, they are one spring beside one damper.
        self.stiffness = weight * dynamic  # over EA
        self.origin = self.creep - (1 - weight) * x / self.stiffness  # the strain at no tension
        self._x, self._rate = x, rate / (1 - 1 / dynamic + gain / dynamic**2)

    def state_rate(self, tension: Any, ea: Any) -> sp.Expr:
        return self._rate * (tension / sp.Max(ea, 1e-300) - self._x)


def viscoelastic_segment() -> str:
    """Its second output is the strain of the slow pair."""
    s = _Segment()
    state = s.inputs.states()
    x, (ratio, slope, weight, rate) = state.value[0], s.inputs.parameters("ratio slope weight rate")
    law = Viscoelastic(x, ratio, slope, weight, rate)
    tension = s.tension(law.stiffness * s.ea, weight * s.ba, s.strain - law.origin)
    stored = s.stored(law.dynamic * s.ea, s.strain - law.creep, s.ea * x * law.creep / 2)
    rates = {state: [law.state_rate(tension, s.ea)]}
    return s.text("viscoelastic segment", stored, [tension, law.creep], rates)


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
    return vectorized_kernels("link", inputs, law)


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


GENERATED = [segment, table_segment, viscoelastic_segment, link, bend]

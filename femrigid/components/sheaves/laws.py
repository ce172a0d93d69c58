"""The laws of a line that runs over sheaves.

The material coordinate σ is in metres of unstretched rope, and is zero at the line's end. A sheave
has three generalized coordinates, all in metres: σ at the middle of its wrap; half of the wrap's
length; and the arc from a mark on its carrier to the middle of the wrap. An eyelet has the first
alone. Along a span, the σ of the nodes is linear between those of its two ends.

Inertia follows from the kinetic energy by Lagrange's equations. Weight and the loads of other
features act on the rope that is at a node, so they also do work as it runs through.
"""

import math
from typing import Any, NamedTuple

import sympy as sp

from femrigid.symbolic.codegen.printer import function, module
from femrigid.symbolic.codegen.vectorized import looped_kernels
from femrigid.symbolic.law import FullLaw, Inputs, Numbers, Port
from femrigid.symbolic.mechanics import (
    kinetic_energy,
    line_tension,
    stage_time,
    strain_energy,
    weight_energy,
)

# A spring of this many times EA × radius, in N·m/rad, keeps the rope tangent to a sheave. It bears
# no load while the span lies in the sheave's plane.
_TANGENCY = sp.Rational(1, 4)
_DAMPER = 4  # beside it: its time constant, in the times that a wave takes to cross a radius
# In radii: a guard keeps half of a wrap from falling further below zero. There the rope may lift
# off, and runs through an eyelet that slides round the groove.
_GUARD = sp.Rational(1, 100)
# The guard bars the far end of a span from these directions: the angle of their middle from the
# wrap's end, in rad about the axis, and the cosine of their half width.
_BEYOND, _BARRED = math.radians(220), math.cos(math.radians(55))
# The ends of a wrap move no rope, so they get the inertia of this many radii of it.
_END_INERTIA = sp.Rational(1, 16)

_NONE = sp.zeros(3, 1)


def _of_rope(inputs: Inputs, name: str) -> sp.Symbol:
    return inputs.symbol(name, f"batch.rope.{name}")


def _load(inputs: Inputs, k: int) -> tuple[sp.Matrix, sp.Symbol]:
    """The load in N/m at a row of `Rope.loads`, with the weight; and that row's last lane."""
    row = f"batch.rope.loads[batch.signals[i, {k}]]"
    weight = _of_rope(inputs, "density") * inputs.gravity
    return weight + inputs.column(f"load{k}", row), inputs.symbol(f"grip{k}", f"{row}[3]")


class _Circle(NamedTuple):
    """A sheave's groove. The two unit vectors span its plane, and turn with its carrier."""

    radius: sp.Symbol
    curvature: sp.Symbol
    first: sp.Matrix
    second: sp.Matrix

    @classmethod
    def on(cls, inputs: Inputs, carrier: Port) -> "_Circle":
        radius, curvature = inputs.parameters(f"radius_{carrier.name} curvature_{carrier.name}")
        axes = (carrier.rotation * inputs.vector(f"axis{k}_{carrier.name}") for k in range(2))
        return cls(radius, curvature, *axes)

    def directions(self, arc: Any) -> tuple[sp.Matrix, sp.Matrix]:
        """Outward, and along the rope."""
        cosine, sine = sp.cos(arc * self.curvature), sp.sin(arc * self.curvature)
        return cosine * self.first + sine * self.second, cosine * self.second - sine * self.first

    def held(self, half: Any) -> tuple[Any, Any]:
        """A fraction that goes from 1, with a wrap, to 0 at the guard; and its derivative."""
        x = sp.Max(0, 1 + sp.Min(0, half * self.curvature / _GUARD))
        return x**2 * (3 - 2 * x), 6 * x * (1 - x) * self.curvature / _GUARD


class _End:
    """The end of a segment that is a node of its own."""

    half: Any = 0  # of a wrap that stretches with the segment, as is its rate
    half_rate: Any = 0

    def __init__(self, inputs: Inputs, name: str) -> None:
        self.port = port = inputs.point(name)
        # Relative to the reference, which keeps the digits of the chord.
        self.place = inputs.nodes[-1].q
        self.position, self.velocity = port.position, port.velocity
        self.acceleration = port.acceleration


class _Tangent(_End):
    """An end that may lie on a sheave. With a radius of zero it is the node itself."""

    def __init__(self, inputs: Inputs, name: str) -> None:
        super().__init__(inputs, name)
        inputs.rotation(self.port)

    def lay(self, inputs: Inputs, sheave: Numbers, side: int) -> None:
        """`side` is 1 where the rope leaves the sheave, and -1 where it meets it."""
        self.circle = circle = _Circle.on(inputs, self.port)
        self.touches = touches = inputs.parameter(f"touches_{self.port.name}")
        orders = sheave.value, sheave.rate, sheave.acceleration
        arc, speed, gain = (touches * (x[2] + side * x[1]) for x in orders)
        self.side, self.holds = side, inputs.parameter(f"holds_{self.port.name}")
        self.half, self.half_rate = touches * sheave.value[1], touches * sheave.rate[1]
        self.outward, self.along = outward, along = circle.directions(arc)
        self.arm = arm = circle.radius * outward
        spin, slide = self.port.angular_velocity, speed * along
        swing = spin.cross(arm) + slide
        self.turning = circle.curvature * swing  # the rate of `outward`
        self.place, self.position = self.place + arm, self.position + arm
        self.velocity = self.velocity + swing
        self.acceleration = (
            self.acceleration
            + self.port.angular_acceleration.cross(arm)
            + spin.cross(swing + slide)
            + gain * along
            - speed**2 * circle.curvature * outward
        )

    def tangency(self, segment: "_Segment") -> tuple[Any, sp.Matrix, Any, Any]:
        """The energy that holds a chord's projection along the groove; its gradient in the chord;
        and its forces on the direction of this end, and on half of the wrap."""
        radius, chord = self.circle.radius, segment.chord
        ea, slowness = (_of_rope(segment.inputs, name) for name in ("groove_ea", "slowness"))
        stiffness = self.holds * _TANGENCY * ea * radius / segment.rest**2
        rate = self.outward.dot(segment.opening) + self.turning.dot(chord)
        damper = _DAMPER * radius * slowness * self.side * rate
        lift, ahead = self.side * self.outward.dot(chord), self.along.dot(chord)
        into, off, behind = sp.Min(lift, 0), sp.Max(lift, 0), sp.Min(ahead, 0)
        (fade, by_half), loose = self.circle.held(self.half), (off**2 + behind**2) / 2
        by_lift, by_ahead = stiffness * (into + fade * (off + damper)), stiffness * fade * behind
        return (
            stiffness * (into**2 / 2 + fade * loose),
            self.side * by_lift * self.outward + by_ahead * self.along,
            self.side * (by_ahead * lift - by_lift * ahead) * self.circle.curvature,
            -by_half * stiffness * loose,
        )


class _Segment:
    """A spring with half of its mass at each end, through which the rope runs.

    `on_ends` and `on_material` are the forces on the two ends, and on σ at each.
    """

    def __init__(self, inputs: Inputs, a: _End, b: _End) -> None:
        self.inputs, self.a, self.b = inputs, a, b
        self.sheaves = inputs.coordinates(3), inputs.coordinates(3)
        self.ea, self.density = _of_rope(inputs, "ea"), _of_rope(inputs, "density")
        offset, *factors = inputs.parameters("offset moves_a wraps_a moves_b wraps_b")
        self.factors = sp.Matrix([*factors[:2], 0]), sp.Matrix([*factors[2:], 0])
        self.fractions = inputs.parameters("fraction_a fraction_b")
        self.share = inputs.parameter("share")
        first, last = (
            [factor.dot(x) for x in (sheave.value, sheave.rate, sheave.acceleration)]
            for factor, sheave in zip(self.factors, self.sheaves, strict=True)
        )
        span = last[0] - first[0] - offset, last[1] - first[1], last[2] - first[2]
        self.rest, self.growth = self.share * span[0], self.share * span[1]
        self.flows = [[first[k] + w * span[k] for k in (1, 2)] for w in self.fractions]
        self.on_ends, self.on_material, self.friction = [_NONE, _NONE], [0, 0], [0, 0]
        self.on_halves = self.stored = self.kinetic = sp.S.Zero
        self.outputs: list[Any] = []

    @property
    def chord(self) -> sp.Matrix:
        return self.b.place - self.a.place

    @property
    def opening(self) -> sp.Matrix:
        return self.b.velocity - self.a.velocity

    def balance(self) -> None:
        self.length = sp.sqrt(self.chord.dot(self.chord))
        self.direction = self.chord / self.length
        tension, on_rest = self._stretch()
        self.on_ends = [tension * self.direction, -tension * self.direction]
        self.on_material = [-on_rest, on_rest]
        self.on_halves = on_rest - tension
        self.outputs = [tension]
        self._move(tension)

    def _stretch(self) -> tuple[Any, Any]:
        """The tension, and the force on the unstretched length, which is Eshelby's."""
        inputs, a, b = self.inputs, self.a, self.b
        whole = sp.Max(self.rest + a.half + b.half, self.rest / 2)
        growth = self.growth + a.half_rate + b.half_rate
        strain = (self.length - self.rest) / whole
        rate = (self.direction.dot(self.opening) - self.growth - strain * growth) / whole
        buckling = sp.pi**2 * _of_rope(inputs, "ei") / whole**2
        ba = _of_rope(inputs, "ba")
        tension = line_tension(self.ea, ba, buckling, strain, rate, stage_time(inputs))
        per_metre = strain_energy(self.ea, buckling, 1, strain)
        self.stored = whole * per_metre
        return tension, tension * (1 + strain) - per_metre

    def _move(self, tension: Any) -> None:
        """Add the loads, and the inertia of rope whose velocity is ẋ - (∂x/∂σ) dσ/dt."""
        chord, rest, half = self.chord, self.rest, self.density / 2
        slope = chord / rest
        turning = (self.opening - self.growth * slope) / rest
        # With these two, the kinetic energy's derivatives by the chord and by its rest length.
        flux, squares, on_rope = _NONE, 0, [0, 0]
        for k, (end, (rate, gain)) in enumerate(zip((self.a, self.b), self.flows, strict=True)):
            velocity = end.velocity - rate * slope
            acceleration = end.acceleration - gain * slope - rate * turning
            load, grip = _load(self.inputs, k)
            net = load / 2 - half * acceleration
            self.on_ends[k] += rest * net - half * self.growth * velocity
            self.on_material[k] += half * self.opening.dot(velocity) - chord.dot(net)
            flux, squares = flux + half * rate * velocity, squares + velocity.dot(velocity)
            self.outputs.append(tension + (1 - 2 * k) * rest * self.direction.dot(net))
            on_rope[k] = grip * self.outputs[-1]
            self.stored -= half * rest * self.inputs.gravity.dot(end.position)
        self.kinetic, self.friction = half * rest * squares / 2, on_rope
        self.push(flux, half * squares / 2 + flux.dot(slope))

    def push(self, on_start: sp.Matrix, on_rest: Any) -> None:
        """Add a force on the start and its opposite on the end, and a force on the rest length."""
        self.on_ends = [self.on_ends[0] + on_start, self.on_ends[1] - on_start]
        self.on_material = [self.on_material[0] - on_rest, self.on_material[1] + on_rest]

    def forces(self) -> dict[Port, sp.Matrix]:
        on_last = sum(w * force for w, force in zip(self.fractions, self.on_material, strict=True))
        on_spans = sum(self.on_material) - on_last, on_last
        found = {self.a.port: self.on_ends[0], self.b.port: self.on_ends[1]}
        for k, sheave in enumerate(self.sheaves):
            slip = sp.Matrix([1, 0, -abs(self.factors[k][1])])
            found[sheave] = on_spans[k] * self.factors[k] + self.friction[k] * slip
        return found

    def kernels(self, name: str, forces: Any, torques: Any = None) -> str:
        law = FullLaw(forces=forces, torques=torques, stored=self.stored, outputs=self.outputs)
        return looped_kernels(name, self.inputs, law, self.kinetic)


def running_segment() -> str:
    """A segment of a span. The outputs are its tension, and that at each of its ends."""
    inputs = Inputs()
    segment = _Segment(inputs, _End(inputs, "a"), _End(inputs, "b"))
    segment.balance()
    return segment.kernels("running segment", segment.forces())


def tangent_segment() -> str:
    """The same, where one end or both are tangent to a sheave. Half of that wrap stretches too."""
    return _between_tangents("tangent segment", True)


def tangency() -> str:
    """The springs of a `tangent_segment` alone, on a chord that spans several short segments.

    Tension pulls a wrap's end back, and would draw a segment far shorter than the radius through
    the sheave.
    """
    return _between_tangents("tangency", False)


def _between_tangents(name: str, is_rope: bool) -> str:
    inputs = Inputs()
    ends = _Tangent(inputs, "a"), _Tangent(inputs, "b")
    segment = _Segment(inputs, *ends)
    for end, sheave, side in zip(ends, segment.sheaves, (1, -1), strict=True):
        end.lay(inputs, sheave, side)
    if is_rope:
        segment.balance()
    springs = [end.tangency(segment) for end in ends]
    for energy, gradient, *_ in springs:
        segment.stored += energy
        segment.push(gradient, 2 * energy / segment.rest)
    forces, torques = segment.forces(), {}
    for k, (end, (_, gradient, on_arc, on_half)) in enumerate(zip(ends, springs, strict=True)):
        force = segment.on_ends[k]
        on_arc += end.along.dot(force)
        on_half += end.side * on_arc + end.touches * segment.on_halves
        forces[segment.sheaves[k]] += sp.Matrix([0, on_half, on_arc])
        torques[end.port] = end.arm.cross(force) - gradient.cross(segment.chord)
    return segment.kernels(name, forces, torques)


def wrap() -> str:
    """The mass and the load of the rope that lies on a sheave, and the sheave's rotary inertia.

    The wrap's own inertia against a tilt of the axis is left out, as that of the sheave is.
    """
    inputs = Inputs()
    carrier, sheave = inputs.frame(), inputs.coordinates(3)
    circle, inertia = _Circle.on(inputs, carrier), inputs.parameter("inertia")
    density, load = _of_rope(inputs, "density"), _load(inputs, 0)[0]
    (_, half, middle), radius, spin = sheave.value, circle.radius, carrier.angular_velocity
    outward, along = circle.directions(middle)
    axis, width = circle.first.cross(circle.second), 2 * radius * sp.sin(half * circle.curvature)
    # The integrals over the wrap of its direction, of its arm, and of its velocity past the centre.
    chord, moment = width * along, radius * width * outward
    rim = radius * spin.dot(axis) + sheave.rate[2] - sheave.rate[0]
    momentum = rim * chord - radius * spin.dot(chord) * axis
    kinetic = (
        kinetic_energy(carrier, 2 * density * half)
        + density * carrier.velocity.dot(momentum)
        + (inertia * circle.curvature**2 / 2 + density * half) * rim**2
        + _END_INERTIA * density * radius * (sheave.rate[1] ** 2 + sheave.rate[2] ** 2)
    )
    law = FullLaw(
        kinetic=kinetic,
        forces={carrier: 2 * half * load, sheave: load.dot(chord) * sp.Matrix([-1, 0, 1])},
        # The second term is what Lagrange's equation for a rotation has beyond -d/dt of dT/dω.
        torques={carrier: moment.cross(load) - density * carrier.velocity.cross(momentum)},
        stored=weight_energy(inputs, carrier, 2 * density * half)
        - density * inputs.gravity.dot(moment),
    )
    return looped_kernels("wrap", inputs, law)


def guard() -> str:
    """What keeps rope on a sheave that it would leave. The output is above zero if it acts.

    Slack rope passes through the sheave, and could draw the wrap off it, or round to the wrong
    side. So each end of the wrap stays within 75° of where a straight span would have it.
    """
    inputs = Inputs()
    carrier, sheave = inputs.frame(), inputs.coordinates(3)
    circle, (_, half, middle) = _Circle.on(inputs, carrier), sheave.value
    stiffness = _of_rope(inputs, "groove_ea") * circle.radius
    pressed = sp.Min(0, half * circle.curvature + _GUARD)
    squares, on_angles, torque, forces = pressed**2, sp.Matrix([0, -pressed, 0]), _NONE, {}
    sides = inputs.parameters("before after")
    for side, guarded in zip((-1, 1), sides, strict=True):
        chord = (far := inputs.point()).position - carrier.position
        distance = sp.sqrt(chord.dot(chord) + circle.radius**2 / 100)
        barred, along = circle.directions(middle + side * (half + _BEYOND * circle.radius))
        cosine = barred.dot(unit := chord / distance)
        excess = guarded * sp.Max(0, cosine - _BARRED)
        squares += excess**2
        on_angles -= excess * along.dot(unit) * sp.Matrix([0, side, 1])
        forces[far] = stiffness * excess / distance * (cosine * unit - barred)
        torque = torque - chord.cross(forces[far])
    forces |= {carrier: -sum(forces.values(), _NONE)}
    forces[sheave] = stiffness * circle.curvature * on_angles
    law = FullLaw(
        forces=forces, torques={carrier: torque}, stored=stiffness * squares / 2, outputs=[squares]
    )
    return looped_kernels("guard", inputs, law, where=[pressed**2 + sum(sides), squares])


def stowed_rope() -> str:
    """The rope on the drum of a winch, as a mass at its mount."""
    inputs = Inputs()
    mount, drum = inputs.point(), inputs.coordinates(1)
    capacity, density = inputs.parameters("capacity density")
    mass = density * (capacity - drum.value[0])
    law = FullLaw(
        kinetic=kinetic_energy(mount, mass),
        forces={mount: mass * inputs.gravity},
        stored=weight_energy(inputs, mount, mass),
    )
    return looped_kernels("stowed rope", inputs, law)


def sheave_forces() -> str:
    """The capstan law, and the relation at a winch between the tension and the drum's force."""
    first, second, speed, mu, angle, ea, density, tension, force = sp.symbols(
        "first second speed mu angle ea density tension force", real=True
    )
    # (T₂ - m v²) = (T₁ - m v²) exp(μθ), solved for the difference in terms of the sum.
    stretch = 1 + (first + second) / (2 * sp.Max(ea, 1e-300))
    pressing = sp.Max(0, first + second - 2 * density * speed**2 * stretch)
    grip = stretch * sp.tanh(mu * sp.Max(0, angle) / 2)

    # Rope leaves the drum unstretched and at rest, and must be given both energies.
    compliance, flux = 1 / sp.Max(ea, 1e-100), density * speed**2
    on_drum = tension * (1 + tension * compliance / 2) - flux * (1 + tension * compliance) ** 2 / 2
    elastic = (force + flux / 2) / (1 - flux * compliance)
    inverse = 2 * elastic / (1 + sp.sqrt(sp.Max(0, 1 + 2 * elastic * compliance)))
    return module(
        function(
            "capstan", [first, second, speed, mu, angle, ea, density], [grip * pressing, grip]
        ),
        function(
            "drum_force",
            [tension, speed, ea, density],
            [on_drum, on_drum.diff(tension), on_drum.diff(speed)],
        ),
        function("outlet_tension", [force, speed, ea, density], [inverse]),
    )


GENERATED = [running_segment, tangent_segment, tangency, wrap, guard, stowed_rope, sheave_forces]

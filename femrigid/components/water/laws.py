"""What water does to a line, a point or a body: Archimedes' and Morison's laws."""

from typing import Any, NamedTuple

import sympy as sp

from femrigid.symbolic.codegen.printer import function, kernels, module
from femrigid.symbolic.law import FullLaw, Inputs, Port
from femrigid.symbolic.mechanics import rigid_motion


class Section(NamedTuple):
    """A line's coefficients, for each metre that is under water."""

    displaced: Any  # kg/m: ρ A
    normal_drag: Any  # kg/m²: ρ Cd d / 2
    axial_drag: Any  # kg/m²: ρ CdAx π d / 2
    normal_added: Any  # kg/m: ρ A Ca
    axial_added: Any  # kg/m: ρ A CaAx


def line_load(
    direction: sp.Matrix,
    length: Any,
    relative_velocity: sp.Matrix,
    water_acceleration: sp.Matrix,
    fraction: Any,
    section: Section,
    gravity: sp.Matrix,
) -> tuple[sp.Matrix, Any, Any]:
    """The force on a piece of line that does not accelerate, and its added masses across and along.

    `length` is unstretched, `fraction` of it is under water, and `relative_velocity` is the water's
    less the line's.
    """
    slide = relative_velocity.dot(direction)
    crossflow = relative_velocity - slide * direction
    # Terms are gathered by vector, which halves the generated arithmetic.
    axial = section.axial_drag * abs(slide) * slide
    axial += (section.axial_added - section.normal_added) * direction.dot(water_acceleration)
    per_metre = (
        section.normal_drag * _norm(crossflow) * crossflow
        + axial * direction
        + (section.displaced + section.normal_added) * water_acceleration
        - section.displaced * gravity
    )
    wet = fraction * length
    return wet * per_metre, wet * section.normal_added, wet * section.axial_added


def line_inertia(direction: sp.Matrix, across: Any, along: Any, vector: sp.Matrix) -> sp.Matrix:
    """The added-mass tensor of a piece of line, times a vector."""
    return across * vector + (along - across) * direction.dot(vector) * direction


def line_fractions(first: Any, second: Any, rest: Any, diameter: Any) -> tuple[Any, Any, Any]:
    """The submerged fractions of a segment's halves, from the depths of its ends; and their
    potential.

    The volume is spread evenly over a height: that of the segment when it stands, and π d / 4 when
    it lies, which gives the waterplane of a half-sunk cylinder. Each fraction is twice the
    derivative of the potential, the mean depth under water, so that buoyancy does no work round a
    loop.
    """
    depth, drop, lying = (first + second) / 2, first - second, sp.pi / 8 * diameter
    standing = sp.Max(0, sp.Rational(1, 4) - lying**2 / sp.Max(rest**2, lying**2))
    reach = sp.sqrt(lying**2 + standing * drop**2)
    fraction = sp.Min(1, sp.Max(0, (1 + depth / reach) / 2))
    lean = 2 * fraction * (1 - fraction) * standing * drop / reach
    return fraction + lean, fraction - lean, reach * fraction**2 + sp.Max(0, depth - reach)


def sphere_fraction(depth: Any, radius: Any) -> tuple[Any, Any]:
    """The submerged fraction of a sphere whose centre is at this depth, and its integral by
    depth."""
    x = sp.Min(1, sp.Max(-1, depth / radius))
    sunk = radius * (1 + x) ** 3 * (3 - x) / 16 + sp.Max(0, depth - radius)
    return (1 + x) ** 2 * (2 - x) / 4, sunk


def quadratic_drag(coefficients: sp.Matrix, velocity: sp.Matrix) -> sp.Matrix:
    """c |u| u, with a coefficient for each axis of the velocity."""
    return _norm(velocity) * sp.matrix_multiply_elementwise(coefficients, velocity)


def _norm(vector: sp.Matrix) -> Any:
    return sp.sqrt(vector.dot(vector))


class Flow(NamedTuple):
    """The water at a point."""

    velocity: sp.Matrix
    acceleration: sp.Matrix
    depth: Any  # of the point, under the surface above it


def sampled_flow(inputs: Inputs, position: sp.Matrix) -> Flow:
    """The flow near the element's probe, to first order."""
    row = "batch.samples[batch.signals[i, 0]]"
    names = "place", "u", "u_along", "u_up", "du", "du_along", "du_up", "level"
    place, u, u_along, u_up, du, du_along, du_up, level = (
        inputs.column(name, f"{row}[{k}]") for k, name in enumerate(names)
    )
    shift, heading = position - place, inputs.column("heading", "batch.heading[0]")
    along, up = heading[0] * shift[0] + heading[1] * shift[1], shift[2]
    return Flow(
        u + u_along * along + u_up * up,
        du + du_along * along + du_up * up,
        level[0] + level[1] * along - position[2],
    )


def body_law(
    inputs: Inputs,
    body: Port,
    centre: sp.Matrix,
    water: Flow,
    fraction: Any,
    lift: Any,
    stored: Any,
) -> FullLaw:
    """Drag and added mass along body axes, and a force `lift`, at `centre` in those axes."""
    drag, added, angular_drag = (inputs.vector(name) for name in ("drag", "added", "angular"))
    point, turn = inputs.nodes
    axes, arm = turn.q, turn.q * centre
    velocity = rigid_motion(point.v, turn.v, arm)
    acceleration = rigid_motion(point.a, turn.a, arm) + turn.v.cross(turn.v.cross(arm))
    own = quadratic_drag(drag, axes.T * (water.velocity - velocity))
    own += sp.diag(*added) * (axes.T * (water.acceleration - acceleration))
    force = fraction * (axes * own) + lift
    torque = arm.cross(force) - fraction * (axes * quadratic_drag(angular_drag, axes.T * turn.v))
    speed = axes.T * rigid_motion(measured_velocity(inputs, 0), measured_velocity(inputs, 1), arm)
    kinetic = fraction * speed.dot(sp.diag(*added) * speed) / 2
    return FullLaw(forces={body: force}, torques={body: torque}, stored=stored, kinetic=kinetic)


def measured_velocity(inputs: Inputs, node: int) -> sp.Matrix:
    """A velocity under another name: an energy written in it is counted, and gives no force.

    Morison's added mass resists acceleration only. The rate of its momentum would hold more.
    """
    return inputs.column(f"speed{node}", f"v[n{node}]")


def buoyant_potential(inputs: Inputs, sunk: Any, moment: sp.Matrix) -> Any:
    """J/kg displaced, from the mean depth under water, and the fraction times the position."""
    g = inputs.gravity
    return g[0] * moment[0] + g[1] * moment[1] - g[2] * sunk


def _column(name: str) -> sp.Matrix:
    return sp.Matrix(sp.symbols(f"{name}_(x:z)", real=True))


def wet_segment() -> str:
    """Water on a segment of a line, as functions that `morison` calls on SIMD lanes.

    Each half of a segment moves with its own end, and lies along the chord.
    """
    return module(_fractions(), _metre())


def _fractions() -> str:
    arguments = sp.symbols("first second rest diameter", real=True)
    *fractions, sunk = line_fractions(*arguments)
    derivatives = [fraction.diff(depth) for fraction in fractions for depth in arguments[:2]]
    return function("fractions", arguments, [*fractions, sunk]) + function(
        "fraction_derivatives", arguments, derivatives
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
        + function("metre_derivatives", [*arguments, *weights], [*turning.T, *moving.T])
        + function("metre_kinetic", [*direction, *own, *section], [kinetic])
    )


def point_in_flow() -> str:
    """Buoyancy, drag and added mass of a point, which passes through the surface as a sphere."""
    inputs = Inputs()
    point, (node,) = inputs.point(), inputs.nodes
    radius, displaced, drag, added = inputs.parameters("radius displaced drag added")
    water, speed = sampled_flow(inputs, node.q), measured_velocity(inputs, 0)
    fraction, sunk = sphere_fraction(water.depth, radius)
    force = (
        displaced * (water.acceleration - inputs.gravity)
        + quadratic_drag(drag * sp.ones(3, 1), water.velocity - node.v)
        + added * (water.acceleration - node.a)
    )
    law = FullLaw(
        forces={point: fraction * force},
        stored=displaced * buoyant_potential(inputs, sunk, fraction * node.q),
        kinetic=fraction * added * speed.dot(speed) / 2,
    )
    return kernels("water on point", inputs, law)


def body_in_flow() -> str:
    """Water on a body of a given volume, which passes through the surface as a sphere."""
    inputs = Inputs()
    body = inputs.frame()
    (radius, displaced), centre = inputs.parameters("radius displaced"), inputs.vector("centre")
    position = inputs.nodes[0].q + body.rotation * centre
    water = sampled_flow(inputs, position)
    fraction, sunk = sphere_fraction(water.depth, radius)
    lift = fraction * displaced * (water.acceleration - inputs.gravity)
    stored = displaced * buoyant_potential(inputs, sunk, fraction * position)
    law = body_law(inputs, body, centre, water, fraction, lift, stored)
    return kernels("water on body", inputs, law)


def hull_in_flow() -> str:
    """Drag and added mass of a mesh body, at the centre of what `hull_pressure` finds under
    water."""
    inputs = Inputs()
    body, displaced = inputs.frame(), inputs.parameter("displaced")
    place = inputs.nodes[0].q
    pose, found, *derivatives = (
        sp.Matrix([inputs.symbol(f"wet{j}_{k}", f"batch.wet[i, {j}][{k}]") for k in range(4)])
        for j in range(6)
    )
    # Since the hull was last integrated.
    change = sp.Matrix([*body.rotation[2, :], place[2]]) - pose
    *centre, fraction = found + sp.Matrix.hstack(*derivatives) * change
    position = place + body.rotation * sp.Matrix(centre)
    water = sampled_flow(inputs, position)
    # The pressure on the hull answers only to the vertical part of gravity.
    lift = -fraction * displaced * sp.diag(1, 1, 0) * inputs.gravity
    stored = displaced * buoyant_potential(inputs, fraction * water.depth, fraction * position)
    law = body_law(inputs, body, sp.Matrix(centre), water, fraction, lift, stored)
    return kernels("water on hull", inputs, law)


GENERATED = [wet_segment, point_in_flow, body_in_flow, hull_in_flow]

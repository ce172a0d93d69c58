"""The elements by which water acts on a line, a point or a body. See `symbolic.hydrodynamics`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy as sp

from femrigid.symbolic.codegen.printer import function, kernels, lane_kernels, module
from femrigid.symbolic.hydrodynamics import (
    Section,
    entry_force,
    entry_speed,
    kirchhoff,
    line_fractions,
    line_inertia,
    line_load,
    quadratic_drag,
    recovered_fraction,
    sphere_fraction,
)
from femrigid.symbolic.law import FullLaw, Inputs, Node
from femrigid.symbolic.mechanics import rigid_motion
from femrigid.symbolic.moments import centred, combined, mean_inertia, mean_load, spreads_of


class Sampled(NamedTuple):
    """A vector of the flow at a point, and its gradient."""

    value: sp.Matrix
    gradient: sp.Matrix


class Flow(NamedTuple):
    """The water at a point. `flow` describes the rows that it is read from."""

    velocity: Sampled
    acceleration: Sampled
    remainder: Sampled
    depth: Any  # of the point, under the surface above it


def sampled_flow(inputs: Inputs, position: sp.Matrix) -> Flow:
    """The flow near the element's probe, to first order."""

    def row(name: str, k: int) -> sp.Matrix:
        return inputs.column(name, f"batch.samples[batch.signals[i, 0]][{k}]")

    shift, level = position - row("place", 0), row("level", 1)

    def sampled(name: str, k: int) -> Sampled:
        gradient = sp.Matrix.hstack(*(row(f"{name}_{x}", k + 1 + j) for j, x in enumerate("xyz")))
        return Sampled(row(name, k) + gradient * shift, gradient)

    depth = level[0] + level[1] * shift[0] + level[2] * shift[1] - position[2]
    return Flow(sampled("u", 2), sampled("du", 6), sampled("rest", 10), depth)


def uniform_flow(inputs: Inputs, position: sp.Matrix) -> Flow:
    """The same, where there are no waves and the current is one vector."""
    still = Sampled(sp.zeros(3, 1), sp.zeros(3, 3))
    current = still._replace(value=inputs.column("u", "batch.current[0]"))
    return Flow(current, still, still, inputs.symbol("level", "batch.surface") - position[2])


class Motion(NamedTuple):
    """The velocity and the acceleration of a body's point, and their rotary kin; in body axes."""

    velocity: sp.Matrix
    acceleration: sp.Matrix
    spin: sp.Matrix
    spin_rate: sp.Matrix

    @classmethod
    def of(cls, point: Node, turn: Node) -> "Motion":
        return cls(*(turn.q.T * x for x in (point.v, point.a, turn.v, turn.a)))

    def past(self, water: Flow, axes: sp.Matrix, arm: sp.Matrix) -> tuple[sp.Matrix, sp.Matrix]:
        """The velocity and the acceleration at the end of an arm, less those of the water."""
        swing = self.spin.cross(arm)
        gain = rigid_motion(self.acceleration + self.spin.cross(swing), self.spin_rate, arm)
        return (
            self.velocity + swing - axes.T * water.velocity.value,
            gain - axes.T * water.acceleration.value,
        )


def measured_velocity(inputs: Inputs, node: int) -> sp.Matrix:
    """A velocity under another name: an energy written in it is counted, and gives no force.

    The forces of added mass follow from the velocity past the water, not from this one.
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


def point_in_flow(crossing: bool = True) -> str:
    """Buoyancy, drag and added mass of a point, which passes through the surface as a sphere."""
    inputs = Inputs()
    point, (node,) = inputs.point(), inputs.nodes
    radius, displaced, drag, added = inputs.parameters("radius displaced drag added")
    water, speed = sampled_flow(inputs, node.q), measured_velocity(inputs, 0)
    fraction, sunk, by_depth = sphere_fraction(water.depth, radius)
    slip, acceleration = node.v - water.velocity.value, water.acceleration.value
    force = fraction * (
        displaced * (acceleration - inputs.gravity)
        - quadratic_drag(drag * sp.ones(3, 1), slip)
        + added * (acceleration - node.a)
    )
    sinking = entry_speed(-node.v[2], water.velocity.value[2])
    wetting = by_depth * sinking * recovered_fraction(sinking, radius, inputs.gravity)
    law = FullLaw(
        forces={point: force + int(crossing) * entry_force(wetting * added, slip)},
        stored=displaced * buoyant_potential(inputs, sunk, fraction * node.q),
        kinetic=fraction * added * speed.dot(speed) / 2,
    )
    return kernels("water on point", inputs, law)


def point_off_surface() -> str:
    """`point_in_flow` without the force of entry, which takes a third of its time."""
    return point_in_flow(crossing=False)


def body_in_flow(submerged: bool = False) -> str:
    """Water on a body of a given volume, which passes through the surface as a sphere."""
    inputs = Inputs()
    body, (point, turn) = inputs.frame(), inputs.nodes
    (radius, displaced), centre = inputs.parameters("radius displaced"), inputs.vector("centre")
    drag, added, angular = _resistance(inputs)
    axes, motion, arm = turn.q, Motion.of(point, turn), turn.q * centre
    water = sampled_flow(inputs, point.q + arm)
    fraction, sunk, by_depth = sphere_fraction(water.depth, radius)
    if submerged:
        fraction, sunk, by_depth = 1, water.depth + arm[2], 0
    slip, gain = motion.past(water, axes, centre)
    inertia, munk = kirchhoff(added, motion.spin, slip, gain)
    sinking = entry_speed(-rigid_motion(point.v, turn.v, arm)[2], water.velocity.value[2])
    wetting = by_depth * sinking * recovered_fraction(sinking, radius, inputs.gravity)
    own = fraction * (inertia - quadratic_drag(drag, slip)) + entry_force(wetting * added, slip)
    pressure = fraction * displaced * (water.acceleration.value - inputs.gravity)
    force, lever = axes * own + pressure, 0 * arm if submerged else arm
    couple = fraction * (munk - quadratic_drag(angular, motion.spin))
    speed = axes.T * rigid_motion(measured_velocity(inputs, 0), measured_velocity(inputs, 1), arm)
    law = FullLaw(
        forces={body: force},
        torques={body: arm.cross(force - pressure * int(submerged)) + axes * couple},
        stored=displaced * buoyant_potential(inputs, sunk, fraction * (point.q + lever)),
        kinetic=fraction * speed.dot(added * speed) / 2,
    )
    return lane_kernels("water on body", inputs, law)


def submerged_body() -> str:
    """`body_in_flow` with no surface, and with its buoyancy at its point: MoorDyn's body."""
    return body_in_flow(submerged=True)


def _resistance(inputs: Inputs) -> tuple[sp.Matrix, sp.Matrix, sp.Matrix]:
    """A body's drag, added-mass tensor and angular drag, in its own axes."""
    return inputs.vector("drag"), sp.diag(*inputs.vector("added")), inputs.vector("angular")


def hull_in_flow() -> str:
    """Drag and added mass over the wet part of one cell of a hull, in which the flow is linear."""
    return _wet_cell(sampled_flow)


def hull_in_current() -> str:
    """The same in a uniform flow, which takes less work."""
    return _wet_cell(uniform_flow)


def _wet_cell(flow: Callable[[Inputs, sp.Matrix], Flow]) -> str:
    inputs = Inputs()
    body, (point, turn) = inputs.frame(), inputs.nodes
    density, (drag, added, angular) = inputs.parameter("density"), _resistance(inputs)
    axes, motion, cell = turn.q, Motion.of(point, turn), _Cell(inputs, flow is sampled_flow)
    volume, offset, covariance = centred(cell.moments, cell.least_length)
    centre, inertia = cell.origin + offset, mean_inertia(covariance, added)
    water = flow(inputs, position := point.q + axes * centre)
    slip, gain = motion.past(water, axes, centre)
    force, couple = kirchhoff(added, motion.spin, slip, gain)
    couple -= inertia * motion.spin_rate + motion.spin.cross(inertia * motion.spin)
    pulls = added * (axes.T * water.acceleration.gradient * axes) * covariance
    for k in range(3):
        couple += sp.eye(3)[:, k].cross(pulls[:, k])

    shear = axes.T * water.velocity.gradient * axes
    spreads = spreads_of(covariance, cell.least_length)
    slips = [motion.spin.cross(x) - shear * x for x in spreads]
    mean, weighted = mean_load(lambda x: quadratic_drag(sp.ones(3, 1), slip + combined(slips, x)))
    resistance = cell.share * sp.diag(*drag)
    force -= resistance * mean
    couple -= cell.share * quadratic_drag(angular, motion.spin)
    for spread, load in zip(spreads, weighted, strict=True):
        couple -= spread.cross(resistance * load)
    # The pressure on the hull answers only to the vertical part of gravity.
    force += density * (axes.T * (water.remainder.value - sp.diag(1, 1, 0) * inputs.gravity))

    speed, spin = (axes.T * measured_velocity(inputs, node) for node in range(2))
    speed, sunk = rigid_motion(speed, spin, centre), cell.plane.dot(cell.moments[:, 3])
    law = FullLaw(
        forces={body: volume * (axes * force)},
        torques={body: volume * (axes * (centre.cross(force) + couple))},
        stored=density * buoyant_potential(inputs, sunk, volume * position),
        kinetic=volume * (speed.dot(added * speed) + spin.dot(inertia * spin)) / 2,
    )
    return lane_kernels("water on hull", inputs, law, where=cell.found[3, 3])


def hull_entry() -> str:
    """`entry_force` over the part of a cell that is getting wet."""
    inputs = Inputs()
    body, (point, turn) = inputs.frame(), inputs.nodes
    added, motion = sp.diag(*inputs.vector("added")), Motion.of(point, turn)
    cell = _Cell(inputs, waves=True)
    water = sampled_flow(inputs, point.q + turn.q * cell.origin)
    slip, normal = motion.past(water, turn.q, cell.origin)[0], cell.plane[:3, :]
    sinking = normal.dot(rigid_motion(motion.velocity, motion.spin, cell.origin))
    sinking = entry_speed(sinking, cell.in_waves * water.velocity.value[2])
    rates = cell.rates([*normal.cross(motion.spin), sinking])
    added *= recovered_fraction(sinking, inputs.parameter("radius"), inputs.gravity)
    *weighted, force = (
        entry_force(added, rates[3, k] * slip + motion.spin.cross(rates[:3, k])) for k in range(4)
    )
    torque = cell.origin.cross(force)
    for k, load in enumerate(weighted):
        torque += sp.eye(3)[:, k].cross(load)
    law = FullLaw(forces={body: turn.q * force}, torques={body: turn.q * torque})
    return lane_kernels("water entry of hull", inputs, law, where=cell.by_plane[3][3, 3])


class _Cell:
    """What `wet_volume` has found of a cell, carried on to the present pose."""

    def __init__(self, inputs: Inputs, waves: bool) -> None:
        def row(k: int) -> sp.Matrix:
            code = f"batch.wet[i, {k}]"
            return sp.Matrix([inputs.symbol(f"wet{k}_{j}", f"{code}[{j}]") for j in range(4)])

        def symmetric(first: int) -> sp.Matrix:
            return sp.Matrix(4, 4, lambda i, j: row(first + min(i, j))[max(i, j)])

        point, turn = inputs.nodes
        self.origin, (self.share, self.in_waves, self.least_length, _) = row(0)[:3, :], row(1)
        place = point.q + turn.q * self.origin
        level, *slope = sp.diag(1, *[int(waves)] * 2) * row(2)[:3, :]
        xx, xy, yy, _ = int(waves) * row(3)
        shift = (place - row(4)[:3, :])[:2, :]
        bend, slope = sp.Matrix([[xx, xy], [xy, yy]]) * shift, sp.Matrix(slope)
        normal = turn.q.T * sp.Matrix([*(slope + bend), -1])
        depth = level + shift.dot(slope + bend / 2) - place[2]
        self.plane, self.found = sp.Matrix([*normal, depth]), symmetric(6)
        self.by_plane, bends = ([symmetric(j + 4 * k) for k in range(4)] for j in (10, 26))
        self.moments = self.found + combined(self.by_plane, self.plane - row(5))
        self._rate_change = combined(bends, self.plane - row(5))

    def rates(self, plane_rate: list[Any]) -> sp.Matrix:
        return combined(self.by_plane, plane_rate) + self._rate_change


GENERATED = [
    wet_segment,
    point_in_flow,
    point_off_surface,
    body_in_flow,
    submerged_body,
    hull_in_flow,
    hull_in_current,
    hull_entry,
]

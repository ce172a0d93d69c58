"""The loads of water on a member: at a station of a strip, on an end, and of slamming.

Each is evaluated for one place at a time, which the kernel puts into its `strips.Strips`. Along a
strip, t runs from -1/2 to 1/2.
"""

from typing import Any

import sympy as sp

from femrigid.components.water.laws import buoyant_potential, measured_velocity
from femrigid.symbolic.codegen.autodiff import Select
from femrigid.symbolic.codegen.printer import function, lane_kernels, module
from femrigid.symbolic.hydrodynamics import Section, line_inertia, line_load
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.mechanics import rigid_motion

_UP = sp.Matrix([0, 0, 1])
_SLAM_DECAY = 19  # Campbell and Weynberg's


def _wet_fraction(x: Any) -> Any:
    """Of a circle whose centre is x radii under the surface, for x from -1 to 1."""
    return sp.S.Half + (sp.asin(x) + x * sp.sqrt(1 - x**2)) / sp.pi


def _at_least(value: Any, low: Any) -> Any:
    # SymPy's `Max` would spend minutes on trying to order these long expressions.
    return Select(value - low, value, low)


def _clip(value: Any, low: Any, high: Any) -> Any:
    return Select(value - high, high, _at_least(value, low))


def wet_section() -> str:
    """That fraction; the same times its centroid's depth under the centre; the rates of both."""
    x = sp.Symbol("x", real=True)
    fraction, moment = _wet_fraction(x), 2 / (3 * sp.pi) * (1 - x**2) ** sp.Rational(3, 2)
    width = sp.simplify(fraction.diff(x))
    return module(function("wet_section", [x], [fraction, moment, width, moment.diff(x)]))


class _Strip:
    """The member's motion, and the water about one of its strips or ends. World axes."""

    def __init__(self) -> None:
        self.inputs = inputs = Inputs()
        self.body = inputs.frame()
        self.point, self.turn = inputs.nodes
        self.radius, self.length = self.field("radius"), self.field("length")
        self.axis = self.turn.q * self.vector("axis")
        self.arm = self.turn.q * self.vector("middle")
        # These follow the pose from where the kernel has found them.
        self.normal = self.vector("normal")
        self.sinking = -self.normal.dot(self.point.q + self.arm - self.vector("place"))
        self.tipping = -self.length * self.normal.dot(self.axis - self.vector("way"))
        self.depth = self.field("depth") + self.sinking
        self.drop = self.field("drop") + self.tipping

    def field(self, name: str) -> sp.Symbol:
        return self.inputs.symbol(name, f"batch.{name}")

    def vector(self, name: str) -> sp.Matrix:
        return self.inputs.column(f"{name}_", f"batch.{name}[0]")

    def across(self, vector: sp.Matrix) -> tuple[sp.Matrix, Any]:
        """The direction and the size of a vector's part across the axis. The size is never 0."""
        part = vector - vector.dot(self.axis) * self.axis
        size = sp.sqrt(part.dot(part) + self.field("least_tilt") ** 2)
        return part / size, size

    def motion(self, arm: sp.Matrix) -> tuple[sp.Matrix, sp.Matrix]:
        """The velocity and the acceleration at the end of an arm."""
        point, turn = self.point, self.turn
        inward = turn.v.cross(turn.v.cross(arm))
        return rigid_motion(point.v, turn.v, arm), rigid_motion(point.a + inward, turn.a, arm)

    def measured(self, arm: sp.Matrix) -> sp.Matrix:
        velocity, spin = (measured_velocity(self.inputs, node) for node in range(2))
        return rigid_motion(velocity, spin, arm)

    def row(self, k: int) -> sp.Matrix:
        """A vector of the probe's sample: see `water.flow`."""
        return self.inputs.column(f"sample{k}", f"batch.samples[batch.probe][{k}]")

    def gradient(self, k: int) -> sp.Matrix:
        return sp.Matrix.hstack(*(self.row(k + j) for j in range(1, 4)))

    def water(self, arm: sp.Matrix) -> tuple[sp.Matrix, sp.Matrix]:
        """Its velocity and acceleration at the end of an arm, carried from the probe.

        Waves change with height only from the bed to the still level, wherever the probe is.
        """
        place, probe = self.point.q + arm, self.row(0)
        column = self.field("bed"), self.field("surface")
        here, there = _clip(place[2], *column), _clip(probe[2], *column)
        shift = place - probe
        counted = Select(-((there - probe[2]) ** 2), shift[2], 0)
        velocity, acceleration = (
            self.row(k) + self.gradient(k) * shift + self.row(decay) * (here - there - counted)
            for k, decay in ((2, 16), (6, 17))
        )
        return velocity, acceleration

    def kernels(self, name: str, force: sp.Matrix, torque: sp.Matrix, **energies: Any) -> str:
        law = FullLaw(forces={self.body: force}, torques={self.body: torque}, **energies)
        return lane_kernels(name, self.inputs, law)


def member_station() -> str:
    """Pressure, drag and added mass at one of the two Gauss points of a strip's wet volume."""
    strip = _Strip()
    inputs, axis, radius = strip.inputs, strip.axis, strip.radius
    rising, tilt = strip.across(strip.normal)
    changes = 1, strip.sinking, strip.tipping, radius * tilt - strip.field("reach")
    wet, first, second, radial = (
        sum(inputs.symbol(f"m{k}{j}", f"batch.moments[{k}][{j}]") * changes[j] for j in range(4))
        for k in range(4)
    )
    centre = first / wet
    t = centre + strip.field("side") * sp.sqrt(_at_least(second / wet - centre**2, 1e-14))
    length, arm = strip.length * wet / 2, strip.arm + t * strip.length * axis
    # The wet part of the section lies off the axis, which gives the waterplane's second moment.
    offset = -radius * radial / wet * rising

    displaced, drag, added = map(strip.field, ("displaced", "drag", "added"))
    (flow, gain), (velocity, acceleration) = strip.water(arm + offset), strip.motion(arm)
    section = Section(displaced, drag, 0, added, 0)
    slip = sp.Matrix(sp.symbols("slip:3", real=True))  # SymPy's `abs` of a long sum is slow
    force, mass, _ = line_load(axis, length, slip, gain, 1, section, inputs.gravity)
    force = force.xreplace(dict(zip(slip, flow - velocity, strict=True)))
    force -= line_inertia(axis, mass, 0, acceleration)
    # Its acceleration also differs across the section, which turns a stubby member.
    uneven = radius**2 / 4 * (strip.gradient(6).T * axis).cross(axis)
    couple = length * displaced * (offset.cross(gain - inputs.gravity) + uneven)

    depth, speed = strip.depth + t * strip.drop - strip.normal.dot(offset), strip.measured(arm)
    potential = buoyant_potential(inputs, depth, strip.point.q + arm + offset)
    return strip.kernels(
        "water on member",
        force,
        arm.cross(force) + couple,
        stored=length * displaced * potential,
        kinetic=speed.dot(line_inertia(axis, mass, 0, speed)) / 2,
    )


def member_end() -> str:
    """Drag and added mass along the axis, on the wet part of an end."""
    strip = _Strip()
    axis, arm = strip.axis, strip.arm
    # A level face would get wet all at once, and its force would jump.
    reach = strip.radius * sp.sqrt(strip.across(strip.normal)[1] ** 2 + sp.Rational(1, 100) ** 2)
    wet = _wet_fraction(_clip(strip.depth / reach, -1, 1))
    (flow, gain), (velocity, acceleration) = strip.water(arm), strip.motion(arm)
    slide, mass = axis.dot(flow - velocity), wet * strip.field("end_added")
    push = wet * strip.field("end_drag") * Select(slide, slide, -slide) * slide
    push += mass * axis.dot(gain - acceleration)
    kinetic = mass * axis.dot(strip.measured(arm)) ** 2 / 2
    return strip.kernels("water on end", push * axis, arm.cross(push * axis), kinetic=kinetic)


def member_slam() -> str:
    """Slamming, integrated along a strip. Wet heights are in diameters."""
    strip = _Strip()
    rising, tilt = strip.across(_UP)
    height, rise = (x / (2 * strip.radius * tilt) for x in (strip.depth, strip.drop))
    # On a level strip the force would jump. It grows over the `onset` before contact instead.
    onset = strip.field("onset")
    middle, span = height + (1 + onset) / 2, sp.sqrt(rise**2 + onset**2)
    low, high = (_clip(middle + side * span / 2, 0, 1) for side in (-1, 1))
    integral = sp.log((1 + _SLAM_DECAY * high) / (1 + _SLAM_DECAY * low)) / _SLAM_DECAY
    centroid = (high - low - integral) / (_SLAM_DECAY * integral + 1e-30)
    t = _clip((centroid - middle) * rise / span**2, -sp.S.Half, sp.S.Half)

    arm = strip.arm + t * strip.length * strip.axis
    speed = _at_least(rising.dot(strip.water(arm)[0] - strip.motion(arm)[0]), 0)
    force = strip.field("slam") * strip.length * integral / span * speed**2 * rising
    return strip.kernels("slam on member", force, arm.cross(force))


GENERATED = [wet_section, member_station, member_end, member_slam]

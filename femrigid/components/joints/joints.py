"""Joints between bodies, held at position level by multipliers."""

import inspect
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component
from femrigid.components.bodies.bodies import WORLD, Frame, jointed
from femrigid.components.context import BuildContext
from femrigid.components.joints.coupling import Coupling, Side, normals
from femrigid.components.joints.kernels import DISTANCE
from femrigid.components.joints.travel import Travel, field_info
from femrigid.components.lines.impulses import ImpulseWatch
from femrigid.components.loads.loads import Strut
from femrigid.components.signals.signals import Signal, signal
from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError
from femrigid.results import fields

_body = jointed(Frame, "a body, or WORLD")

_FIELDS = {"force": fields.FORCE, "torque": fields.TORQUE, "position": fields.LOCATION}


class Joint(Component):
    """Its results are the `force` in N on `b`, the `torque` in N·m about its `position`, and that
    position, which moves with `b`. All are in world axes."""

    _massless = True
    a = Checked(_body)
    b = Checked(_body)
    position = Checked(checks.vector)

    def __init__(self, a: Frame, b: Frame, position: ArrayLike, name: str | None) -> None:
        super().__init__(name)
        self.a, self.b, self.position = a, b, position
        if a is b:
            raise ModelError(f"{self.label}: a and b are both {a!r}. Join two bodies.")

    def _build(self, context: BuildContext) -> None:
        position, sides = self._where(context), []
        for body in self.a, self.b:
            origin, axes = body._pose(context)
            site = body._site(context, (position - origin) @ axes)
            sides.append(Side(context.builder.dependent(site), site.rotation, axes))
        a, b = sides
        _check_holds(context, [a.point, b.point])
        coupling = Coupling(context, a, b)
        self._constrain(coupling)
        travel = Travel(self, coupling) if isinstance(self, OneAxis) else None

        def read(frames: Frames) -> dict[str, np.ndarray]:
            force = frames.force[:, b.point, :3]
            torques = (frames.output(part)[:, 0, :3] for part in coupling.torques)
            torque = sum(torques, np.zeros_like(force))
            found = {"force": force, "torque": torque, "position": frames.position(b.point)}
            return found | (travel.read(frames, force, torque) if travel else {})

        info = field_info(self._turns) if isinstance(self, OneAxis) else {}
        context.report(self, "joint", read, _FIELDS | info)

    def _where(self, context: BuildContext) -> np.ndarray:
        return self.position

    def _constrain(self, coupling: Coupling) -> None:
        raise NotImplementedError


@public
class BallJoint(Joint):
    """`a` and `b`, two bodies or a body and `WORLD`, share a point and turn freely about it.

    `position` is that point: (3,), m, world axes, at t = 0. As for every joint, its results are the
    `force` on `b` in N, the `torque` on `b` about that point in N·m, and `position`, in world axes.
    """

    def __init__(self, a: Frame, b: Frame, position: ArrayLike, *, name: str | None = None) -> None:
        super().__init__(a, b, position, name)

    def _constrain(self, coupling: Coupling) -> None:
        coupling.together()


class OneAxis(Joint):
    """Its results also have `travel`, `speed` and `effort`: all that acts on `b` along the axis.
    `force` and `torque` include that. Each load below acts on `b`, and back on `a`.

    Parameters
    ----------
    a, b : bodies, or `WORLD`.
    position, axis : (3,), in world coordinates at t = 0.
    initial : the travel where the model has the joint.
    effort : signal. The load of a motor along the axis.
    stiffness, damping, rest : a load of -stiffness (travel - rest) - damping · speed. `rest` is a
        signal, so these also make a servo.
    friction : the load of dry friction, not a coefficient. Under it the joint sticks.
    limits : (lower, upper) travel, where plastic stops are. Either may be infinite.
    """

    _turns: bool
    _driven_by: str  # the setting that prescribes its motion
    axis = Checked(checks.direction)
    initial = Checked(checks.number, 0.0)
    effort = Checked(checks.optional(signal), None)
    stiffness = Checked(checks.non_negative, 0.0)
    damping = Checked(checks.non_negative, 0.0)
    rest = Checked(signal, 0.0)
    friction = Checked(checks.non_negative, 0.0)
    limits = Checked(checks.optional(checks.interval), None)

    @property
    def _drive(self) -> Signal:
        return getattr(self, self._driven_by)

    @property
    def _has_friction(self) -> bool:
        return self.friction > 0

    def _check(self, label: str) -> None:
        """The settings that depend on each other, and may be set one at a time."""
        if self.effort is not None and self._drive is not None:
            raise ModelError(
                f"{label}: it has both an effort and an {self._driven_by}. Give only one: a drive "
                "takes whatever effort it needs. For a servo, give stiffness, damping and rest."
            )
        if self.limits and not self.limits[0] <= self.initial <= self.limits[1]:
            remedy = "Start within its limits, {:g} to {:g}, or widen them.".format(*self.limits)
            raise checks.refuse(f"{label}: initial", self.initial, remedy)

    def _build(self, context: BuildContext) -> None:
        self._check(context.label(self))
        if self.rest != 0.0 and not self.stiffness:
            checks.warn(f"{context.label(self)}: its rest does nothing. Give it a stiffness.")
        super()._build(context)

    def _motions(self, record: Any) -> list[tuple[Signal, float, bool]]:
        return [(self._drive, getattr(record, self._driven_by), self._turns)]


@public
class Hinge(OneAxis):
    __doc__ = (
        "`b` turns about an axis fixed in `a`, right-handed. Units are rad and N·m.\n\n"
        "Its `angle` is from -π to π, from where the model has it. Its travel counts whole turns."
        f"\n{inspect.getdoc(OneAxis)}\n"
        "angle : signal. Drives `b` round the axis, from where the model has it."
    )

    _turns, _driven_by = True, "angle"
    angle = Checked(checks.optional(signal))

    def __init__(
        self,
        a: Frame,
        b: Frame,
        position: ArrayLike,
        axis: ArrayLike,
        *,
        angle: Signal = None,
        initial: float = 0,
        effort: Signal = None,
        stiffness: float = 0,
        damping: float = 0,
        rest: Signal = 0,
        friction: float = 0,
        limits: tuple[float, float] | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(a, b, position, name)
        self.axis, self.angle, self.initial, self.effort = axis, angle, initial, effort
        self.stiffness, self.damping, self.rest = stiffness, damping, rest
        self.friction, self.limits = friction, limits
        self._check(self.label)

    def _constrain(self, coupling: Coupling) -> None:
        coupling.together()
        coupling.right_angles(*((normal, self.axis) for normal in normals(self.axis)))
        if self.angle is not None:
            coupling.motor(self.axis, self.angle)


@public
class Slider(OneAxis):
    __doc__ = (
        "`b` slides along an axis fixed in `a`, without turning. Units are m and N.\n\n"
        "Its `offset` is from where the model has it."
        f"\n{inspect.getdoc(OneAxis)}\n"
        "offset : signal. Drives `b` along the axis, from where the model has it."
    )

    _turns, _driven_by = False, "offset"
    offset = Checked(checks.optional(signal))

    def __init__(
        self,
        a: Frame,
        b: Frame,
        position: ArrayLike,
        axis: ArrayLike,
        *,
        offset: Signal = None,
        initial: float = 0,
        effort: Signal = None,
        stiffness: float = 0,
        damping: float = 0,
        rest: Signal = 0,
        friction: float = 0,
        limits: tuple[float, float] | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(a, b, position, name)
        self.axis, self.offset, self.initial, self.effort = axis, offset, initial, effort
        self.stiffness, self.damping, self.rest = stiffness, damping, rest
        self.friction, self.limits = friction, limits
        self._check(self.label)

    def _constrain(self, coupling: Coupling) -> None:
        driven = self.offset is not None
        directions = np.array([self.axis * driven, *normals(self.axis)])
        coupling.guide(directions, self.offset if driven else 0.0)
        coupling.aligned()


def _cross_axes(value: Any, what: str) -> np.ndarray:
    remedy = "Give two axes at right angles: one fixed in a, and one fixed in b."
    first, second = (checks.direction(x, what) for x in checks.array(value, what, (2, 3), remedy))
    if abs(first @ second) > 1e-3:
        raise checks.refuse(what, value, remedy)
    return np.array([first, checks.direction(second - (first @ second) * first, what)])


@public
class UniversalJoint(Joint):
    """A cross between two shafts.

    Parameters
    ----------
    a, b : bodies, or `WORLD`.
    position : (3,), m, in world coordinates at t = 0.
    axes : (2, 3), likewise: the arm of the cross fixed in `a`, and the one fixed in `b`.
    """

    axes = Checked(_cross_axes)

    def __init__(
        self, a: Frame, b: Frame, position: ArrayLike, axes: ArrayLike, *, name: str | None = None
    ) -> None:
        super().__init__(a, b, position, name)
        self.axes = axes

    def _constrain(self, coupling: Coupling) -> None:
        coupling.together()
        coupling.right_angles(tuple(self.axes))


@public
class Weld(Joint):
    """Two bodies move as one. Its position is the origin of `b`, or of `a` if `b` is `WORLD`."""

    def __init__(self, a: Frame, b: Frame, *, name: str | None = None) -> None:
        super().__init__(a, b, (0, 0, 0), name)

    def _where(self, context: BuildContext) -> np.ndarray:
        return (self.a if self.b is WORLD else self.b)._pose(context)[0]

    def _constrain(self, coupling: Coupling) -> None:
        coupling.together()
        coupling.aligned()


@public
class DistanceJoint(Strut):
    """The attachments `start` and `end` keep their distance. It pushes and pulls, and has no mass.

    `length` in m is by default their distance at t = 0. Its results are those of a `Spring`.
    """

    length = Checked(checks.optional(checks.positive))

    def __init__(
        self, start: Any, end: Any, length: float | None = None, *, name: str | None = None
    ) -> None:
        super().__init__(name)
        self.start, self.end, self.length = start, end, length

    def _add(self, context: BuildContext, nodes: list[int], length: float, gap: float) -> Instances:
        builder = context.builder
        if gap == 0:
            raise ModelError(
                f"{builder.owner}: its ends are at the same place, so it has no direction. "
                "Move one, or use a BallJoint."
            )
        if len({builder.sites[node].point for node in nodes}) == 1:
            raise ModelError(f"{builder.owner}: both ends are on one body. Join two bodies.")
        _check_holds(context, nodes)
        multiplier = builder.multipliers(redundant=builder.closes_loop(*nodes))
        rod = builder.add(DISTANCE, [*nodes, *multiplier], [length])
        ImpulseWatch(context, rod, multiplier, length)
        return rod


def _check_holds(context: BuildContext, dependents: list[int]) -> None:
    builder = context.builder
    if not any(builder.range_of(builder.sites[node].point).free for node in dependents):
        raise ModelError(
            f"{builder.owner}: both sides are fixed or driven, so it has nothing free to hold. "
            "Put it on a RigidBody, or remove it."
        )

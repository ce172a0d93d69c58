"""Joints between bodies, held at position level by multipliers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component
from femrigid.components.bodies.bodies import WORLD, Frame, jointed
from femrigid.components.context import BuildContext
from femrigid.components.joints.kernels import COINCIDENCE, DISTANCE, GUIDE, MOTOR, RIGHT_ANGLES
from femrigid.components.lines.impulses import ImpulseWatch
from femrigid.components.loads.loads import Strut
from femrigid.components.signals.signals import Signal, signal
from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames
from femrigid.engine.system import Element
from femrigid.errors import ModelError
from femrigid.results import fields
from femrigid.results.fields import FieldInfo
from femrigid.spatial import rotation_matrix

_body = jointed(Frame, "a body, or WORLD")


_FIELDS = {
    "force": fields.FORCE,
    "torque": fields.TORQUE,
    "position": fields.LOCATION,
    "angle": FieldInfo("rad", interpolation="angle"),
    "offset": fields.LENGTH,
}


@dataclass(frozen=True)
class _Side:
    """One body of a joint: its nodes, and its rotation matrix at t = 0."""

    point: int
    rotation: int
    axes: np.ndarray

    def fixed(self, *directions: np.ndarray) -> np.ndarray:
        """World directions at t = 0, in the body's axes."""
        return np.array(directions) @ self.axes

    def turned(self, frames: Frames, direction: np.ndarray) -> np.ndarray:
        """Where a world direction at t = 0 points in each frame."""
        return rotation_matrix(frames.q[:, self.rotation]) @ (direction @ self.axes)


class _Coupling:
    """Adds the constraints that make up one joint."""

    def __init__(self, context: BuildContext, a: _Side, b: _Side) -> None:
        self.context, self.a, self.b = context, a, b
        self.torques: list[Instances] = []
        self._redundant = context.builder.closes_loop(a.point, b.point)

    def together(self) -> None:
        self._add(COINCIDENCE, [self.a.point, self.b.point])

    def right_angles(self, *pairs: tuple[np.ndarray, np.ndarray]) -> None:
        directions = np.zeros((3, 2, 3))
        directions[: len(pairs)] = [(*self.a.fixed(u), *self.b.fixed(w)) for u, w in pairs]
        nodes = [self.a.rotation, self.b.rotation]
        self.torques.append(self._add(RIGHT_ANGLES, nodes, directions.ravel()))

    def aligned(self) -> None:
        x, y, z = np.eye(3)
        self.right_angles((x, y), (y, z), (z, x))

    def motor(self, zero: np.ndarray, quarter: np.ndarray, angle: Signal) -> None:
        directions = np.append(self.a.fixed(zero, quarter), self.b.fixed(zero))
        signals = self.context.signals([angle], "angle", moves=True)
        nodes = [self.a.rotation, self.b.rotation]
        self.torques.append(self._add(MOTOR, nodes, directions, signals))

    def guide(self, normals: np.ndarray, offset: Signal) -> None:
        """Hold the offsets along three normals at `offset`, 0 and 0."""
        signals = self.context.signals([offset, 0.0, 0.0], "offset", moves=True)
        nodes = [self.a.point, self.a.rotation, self.b.point]
        self._add(GUIDE, nodes, self.a.fixed(*normals).ravel(), signals)

    def _add(self, element: Element, nodes: list[int], *values: Any) -> Instances:
        multiplier = self.context.builder.multipliers(redundant=self._redundant, padded=True)
        return self.context.builder.add(element, [*nodes, *multiplier], *values)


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
            sides.append(_Side(context.builder.dependent(site), site.rotation, axes))
        a, b = sides
        _check_holds(context, [a.point, b.point])
        coupling = _Coupling(context, a, b)
        self._constrain(coupling)

        def read(frames: Frames) -> dict[str, np.ndarray]:
            force = frames.force[:, b.point, :3]
            torques = (frames.output(part)[:, 0] for part in coupling.torques)
            return {
                "force": force,
                "torque": sum(torques, np.zeros_like(force)),
                "position": frames.position(b.point),
                **self._coordinates(frames, a, b),
            }

        context.report(self, "joint", read, _FIELDS)

    def _where(self, context: BuildContext) -> np.ndarray:
        return self.position

    def _constrain(self, coupling: _Coupling) -> None:
        raise NotImplementedError

    def _coordinates(self, frames: Frames, a: _Side, b: _Side) -> dict[str, np.ndarray]:
        return {}


@public
class BallJoint(Joint):
    """Two bodies, or a body and `WORLD`, share the point `position`: (3,), m, world, at t = 0."""

    def __init__(self, a: Frame, b: Frame, position: ArrayLike, *, name: str | None = None) -> None:
        super().__init__(a, b, position, name)

    def _constrain(self, coupling: _Coupling) -> None:
        coupling.together()


@public
class Hinge(Joint):
    """`b` turns about an axis fixed in `a`. Its results also have `angle`, from -π to π.

    Parameters
    ----------
    a, b : bodies, or `WORLD`.
    position, axis : (3,), in world coordinates at t = 0.
    angle : signal, rad. Drives `b` round the axis, right-handed, from where the model has it.
    """

    axis = Checked(checks.direction)
    angle = Checked(checks.optional(signal))

    def __init__(
        self,
        a: Frame,
        b: Frame,
        position: ArrayLike,
        axis: ArrayLike,
        *,
        angle: Signal = None,
        name: str | None = None,
    ) -> None:
        super().__init__(a, b, position, name)
        self.axis, self.angle = axis, angle

    def _constrain(self, coupling: _Coupling) -> None:
        zero, quarter = _normals(self.axis)
        coupling.together()
        coupling.right_angles((zero, self.axis), (quarter, self.axis))
        if self.angle is not None:
            coupling.motor(zero, quarter, self.angle)

    def _coordinates(self, frames: Frames, a: _Side, b: _Side) -> dict[str, np.ndarray]:
        dial = _normals(self.axis)
        x, y = (np.vecdot(a.turned(frames, mark), b.turned(frames, dial[0])) for mark in dial)
        return {"angle": np.arctan2(y, x)}

    def _motions(self, record: Any) -> list[tuple[Signal, float, bool]]:
        return [(self.angle, record.angle, True)]


@public
class Slider(Joint):
    """`b` slides along an axis fixed in `a`, without turning. Its results also have `offset`.

    Parameters
    ----------
    a, b : bodies, or `WORLD`.
    position, axis : (3,), in world coordinates at t = 0.
    offset : signal, m. Drives `b` along the axis, from where the model has it.
    """

    axis = Checked(checks.direction)
    offset = Checked(checks.optional(signal))

    def __init__(
        self,
        a: Frame,
        b: Frame,
        position: ArrayLike,
        axis: ArrayLike,
        *,
        offset: Signal = None,
        name: str | None = None,
    ) -> None:
        super().__init__(a, b, position, name)
        self.axis, self.offset = axis, offset

    def _constrain(self, coupling: _Coupling) -> None:
        driven = self.offset is not None
        normals = np.array([self.axis * driven, *_normals(self.axis)])
        coupling.guide(normals, self.offset if driven else 0.0)
        coupling.aligned()

    def _coordinates(self, frames: Frames, a: _Side, b: _Side) -> dict[str, np.ndarray]:
        chord = (frames.q[:, b.point] - frames.q[:, a.point])[:, :3]
        return {"offset": np.vecdot(chord, a.turned(frames, self.axis))}

    def _motions(self, record: Any) -> list[tuple[Signal, float, bool]]:
        return [(self.offset, record.offset, False)]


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

    def _constrain(self, coupling: _Coupling) -> None:
        coupling.together()
        coupling.right_angles(tuple(self.axes))


@public
class Weld(Joint):
    """Two bodies move as one. Its position is the origin of `b`, or of `a` if `b` is `WORLD`."""

    def __init__(self, a: Frame, b: Frame, *, name: str | None = None) -> None:
        super().__init__(a, b, (0, 0, 0), name)

    def _where(self, context: BuildContext) -> np.ndarray:
        return (self.a if self.b is WORLD else self.b)._pose(context)[0]

    def _constrain(self, coupling: _Coupling) -> None:
        coupling.together()
        coupling.aligned()


@public
class DistanceJoint(Strut):
    """Two attachments at a fixed distance. It pushes and pulls, and has no mass.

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


def _normals(axis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two unit vectors that make a right-handed set with a unit axis."""
    first = np.cross(axis, np.eye(3)[np.argmin(abs(axis))])
    first /= np.linalg.norm(first)
    return first, np.cross(axis, first)

"""The constraints between the two bodies of one joint."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from femrigid.components.context import BuildContext
from femrigid.components.joints.kernels import COINCIDENCE, GUIDE, MOTOR, RIGHT_ANGLES
from femrigid.components.signals.signals import Signal
from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames
from femrigid.engine.system import Element
from femrigid.spatial import cross, rotation_matrix


@dataclass(frozen=True)
class Side:
    """One body of a joint: its nodes, and its rotation matrix at t = 0."""

    point: int
    rotation: int
    axes: np.ndarray

    def fixed(self, *directions: np.ndarray) -> np.ndarray:
        """World directions at t = 0, in the body's axes."""
        return np.array(directions) @ self.axes

    def turned(self, frames: Frames, *directions: np.ndarray) -> np.ndarray:
        """`(directions, frames, 3)`: where world directions at t = 0 point in each frame."""
        turned = rotation_matrix(frames.q[:, self.rotation]) @ self.fixed(*directions).T
        return np.moveaxis(turned, -1, 0)


class Coupling:
    """Adds the constraints that make up one joint."""

    def __init__(self, context: BuildContext, a: Side, b: Side) -> None:
        self.context, self.a, self.b = context, a, b
        self.torques: list[Instances] = []  # their first three outputs are a torque on `b`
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

    def dial(self, axis: np.ndarray) -> np.ndarray:
        """(9,): the directions of 0° and 90° about an axis in `a`, and that of 0° in `b`."""
        zero, quarter = normals(axis)
        return np.append(self.a.fixed(zero, quarter), self.b.fixed(zero))

    def motor(self, axis: np.ndarray, angle: Signal) -> None:
        signals = self.context.signals([angle], "angle", moves=True)
        nodes = [self.a.rotation, self.b.rotation]
        self.torques.append(self._add(MOTOR, nodes, self.dial(axis), signals))

    def guide(self, directions: np.ndarray, offset: Signal) -> None:
        """Hold the offsets along three directions at `offset`, 0 and 0."""
        signals = self.context.signals([offset, 0.0, 0.0], "offset", moves=True)
        nodes = [self.a.point, self.a.rotation, self.b.point]
        self._add(GUIDE, nodes, self.a.fixed(*directions).ravel(), signals)

    def _add(self, element: Element, nodes: list[int], *values: Any) -> Instances:
        multiplier = self.context.builder.multipliers(redundant=self._redundant, padded=True)
        return self.context.builder.add(element, [*nodes, *multiplier], *values)


def normals(axis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two unit vectors that make a right-handed set with a unit axis."""
    first = cross(axis, np.eye(3)[np.argmin(abs(axis))])
    first /= np.linalg.norm(first)
    return first, cross(axis, first)

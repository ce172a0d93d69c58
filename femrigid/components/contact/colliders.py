"""A line, a body, an obstacle or the floor, as one party to a contact."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from femrigid._numba.structs import aligned
from femrigid.components.base import Component
from femrigid.components.bodies.bodies import Body
from femrigid.components.bodies.points import PointMass
from femrigid.components.contact.primitives import CYLINDER, EDGES, PLANE, SEGMENTS, Side
from femrigid.components.contact.solids import Ball, Pieces, Polyhedron
from femrigid.components.context import Scene
from femrigid.components.lines.lines import Line, LineParts
from femrigid.engine.system import UPRIGHT, System

# A body touches with several edges at once, which share its weight.
_SUPPORTS = 4


@dataclass(eq=False)
class Strand:
    """A line."""

    label: str
    line: Line
    parts: LineParts
    clear: tuple[float, float] = (0.0, 0.0)  # m at its start and its end that touch nothing

    @property
    def size(self) -> float:
        return self.line.cable.diameter

    @property
    def mass(self) -> float:
        return self.line.cable.mass_per_length * self.parts.rest

    def nodes(self, system: System) -> np.ndarray:
        """Those that are paid out."""
        spool = self.parts.spool
        return self.parts.nodes[round(system.signals[spool.root, 0]) if spool else 0 :]

    def side(self) -> Side:
        parts, count = self.parts, len(self.parts.rests)
        spool = parts.spool
        side = Side(kind=SEGMENTS, count=count, radius=self.size / 2, nodes=parts.pairs)
        side.set(rest=parts.rest, rests=int(parts.rests[0]), root=int(spool.root) if spool else -1)
        side.clear_start, side.clear_end = self.clear
        side.skin, side.stride = max(self.size / 2, parts.rest / 10), max(parts.rest, 4 * self.size)
        side.boxes = aligned(2 * _leaves(count), 2, 4)
        return _with_holders(side)


@dataclass(eq=False)
class Rigid:
    """A solid with the axes of a rotation node, whose origin is `offset` from a point."""

    label: str
    solid: Any
    point: int
    rotation: int = UPRIGHT
    offset: Any = (0.0, 0.0, 0.0)
    mass: float = np.inf  # kg that one piece has to stop

    @property
    def size(self) -> float:
        return self.solid.size

    def to_own(self, system: System, points: np.ndarray) -> np.ndarray:
        axes = system.rotation[self.rotation, :, :3]
        return (points - system.q[self.point, :3]) @ axes.T - self.offset

    def to_system(self, system: System, points: np.ndarray) -> np.ndarray:
        axes = system.rotation[self.rotation, :, :3]
        return (points + self.offset) @ axes + system.q[self.point, :3]

    def side(self, pieces: Pieces, skin: float, stride: float) -> Side:
        corners = np.pad(pieces.corners + self.offset, ((0, 0), (0, 1)))
        stops = np.cumsum(pieces.counts)
        runs = np.column_stack([stops - pieces.counts, stops])
        low, high = (pick.reduceat(corners, runs[:, 0]) for pick in (np.minimum, np.maximum))
        if pieces.kind == CYLINDER:
            axis = (corners[1] - corners[0]) / np.linalg.norm(corners[1] - corners[0])
            bulge = pieces.girth * np.sqrt(np.maximum(0, 1 - axis**2))
            low, high = low - bulge, high + bulge
        if pieces.kind == PLANE:
            low[:, :3], high[:, :2] = -np.inf, np.inf
        order = _near_ones_together(corners[runs[:, 0], :3])
        side = Side(kind=pieces.kind, count=len(runs), radius=pieces.radius, corners=corners)
        side.set(nodes=[(self.point, self.rotation)], runs=runs[order], skin=skin, stride=stride)
        side.size = pieces.girth or np.linalg.norm(corners, axis=1).max()
        if len(pieces.normals):
            side.normals = np.pad(pieces.normals[order], ((0, 0), (0, 1)))
        if pieces.kind != EDGES:
            side.boxes = _tree(low[order], high[order])
        return _with_holders(side)


def party(scene: Scene, item: Component) -> Strand | Rigid:
    label, parts = scene.label(item), scene.parts(item)
    if isinstance(item, Line):
        return Strand(label, item, parts)
    if isinstance(item, PointMass):
        return Rigid(label, Ball(item.radius), parts.point, mass=carried_mass(scene, item))
    if isinstance(item, Body):
        solid = Polyhedron(*item.mesh.surface())
        mass = getattr(item, "mass", np.inf) / _SUPPORTS
        return Rigid(label, solid, parts.point, parts.rotation, parts.offset, mass)
    return Rigid(label, item._solid, parts.point)  # type: ignore[attr-defined]


def carried_mass(scene: Scene, point: PointMass) -> float:
    """Its own, and that of the half segments that end on it."""
    lines = (
        line.cable.mass_per_length * parts.rest / 2
        for line, parts in scene.all(Line)
        if point in (line.start, line.end)
    )
    return point.mass + sum(lines)


def _with_holders(side: Side) -> Side:
    count = len(side.nodes)
    side.seen = aligned(count, 2, 4)
    side.travel, side.pace, side.margin, side.spent = np.zeros((4, count))
    return side


def _leaves(count: int) -> int:
    return 1 << (count - 1).bit_length()


def _near_ones_together(points: np.ndarray) -> np.ndarray:
    """Morton's order."""
    cells = ((points - points.min(axis=0)) * 1023 / (np.ptp(points, axis=0).max() or 1)).astype(int)
    return np.argsort(sum(((cells >> bit) & 1) @ (1, 2, 4) << 3 * bit for bit in range(10)))


def _tree(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    level = _leaves(len(low))
    boxes = aligned(2 * level, 2, 4)
    boxes[:, 0], boxes[:, 1] = np.inf, -np.inf
    boxes[level : level + len(low)] = np.stack([low, high], axis=1)
    while level > 1:
        children, level = boxes[level : 2 * level].reshape(-1, 2, 2, 4), level // 2
        boxes[level : 2 * level, 0] = children[:, :, 0].min(axis=1)
        boxes[level : 2 * level, 1] = children[:, :, 1].max(axis=1)
    return boxes

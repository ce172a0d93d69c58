"""A line, a body, an obstacle or the floor, as a collider."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from femrigid._numba.structs import aligned
from femrigid.components.base import Component
from femrigid.components.capabilities import Collider, Mass, Segments
from femrigid.components.contact.height_field import HeightField
from femrigid.components.contact.primitives import (
    CYLINDER,
    EDGES,
    HEIGHT_FIELD,
    PLANE,
    SEGMENTS,
    Primitives,
)
from femrigid.components.contact.solids import Ball, Polyhedron, PrimitiveData
from femrigid.components.context import BuildContext
from femrigid.engine.system import UPRIGHT, System
from femrigid.errors import ModelError

# A body touches with several edges at once, which share its weight.
_SUPPORTS = 4


@dataclass(eq=False)
class LineCollider:
    """A line."""

    label: str
    parts: Segments
    clear: tuple[float, float] = (0.0, 0.0)  # m at its start and its end that touch nothing

    @property
    def size(self) -> float:
        return self.parts.cable.diameter

    @property
    def mass(self) -> float:
        return self.parts.cable.mass_per_length * self.parts.rest

    @property
    def lines(self) -> list["LineCollider"]:
        """Itself, unless it is a bundle."""
        return [self]

    @property
    def pairs(self) -> np.ndarray:
        """The two nodes of each segment."""
        return np.concatenate([line.parts.pairs for line in self.lines])

    def label_at(self, segment: int) -> str:
        ends = np.cumsum([len(line.parts.rests) for line in self.lines])
        return self.lines[np.searchsorted(ends, segment, "right")].label

    def nodes(self, system: System) -> np.ndarray:
        """Those that are paid out."""
        winch = self.parts.winch
        root = winch.root if winch else -1
        return self.parts.nodes[round(system.signals[root, 0]) if root >= 0 else 0 :]

    def primitives(self) -> Primitives:
        parts, pairs = self.parts, self.pairs
        winch, count = parts.winch, len(pairs)
        primitives = Primitives(kind=SEGMENTS, count=count, radius=self.size / 2, nodes=pairs)
        primitives.set(
            rest=parts.rest, rests=int(parts.rests[0]), root=int(winch.root) if winch else -1
        )
        primitives.clear_start, primitives.clear_end = self.clear
        if len(parts.wraps):
            primitives.listed, primitives.flows = np.zeros(count), parts.flows
        primitives.skin, primitives.stride = (
            max(self.size / 2, parts.rest / 10),
            max(parts.rest, 4 * self.size),
        )
        primitives.boxes = aligned(2 * _leaves(count), 2, 4)
        return _with_holders(primitives)


@dataclass(eq=False)
class RigidCollider:
    """A solid with the axes of a rotation node, whose origin is `offset` from a point."""

    label: str
    solid: Any
    point: int
    rotation: int = UPRIGHT
    offset: Any = (0.0, 0.0, 0.0)
    mass: float = np.inf  # kg that one primitive has to stop
    field: HeightField | None = None  # of a floor, which has no solid

    @property
    def size(self) -> float:
        return self.solid.size

    def to_own(self, system: System, points: np.ndarray) -> np.ndarray:
        axes = system.rotation[self.rotation, :, :3]
        return (points - system.q[self.point, :3]) @ axes.T - self.offset

    def to_system(self, system: System, points: np.ndarray) -> np.ndarray:
        axes = system.rotation[self.rotation, :, :3]
        return (points + self.offset) @ axes + system.q[self.point, :3]

    def primitives(self, data: PrimitiveData, skin: float, stride: float) -> Primitives:
        corners = np.pad(data.corners + self.offset, ((0, 0), (0, 1)))
        stops = np.cumsum(data.counts)
        ranges = np.column_stack([stops - data.counts, stops])
        low, high = (pick.reduceat(corners, ranges[:, 0]) for pick in (np.minimum, np.maximum))
        if data.kind == CYLINDER:
            axis = (corners[1] - corners[0]) / np.linalg.norm(corners[1] - corners[0])
            bulge = data.girth * np.sqrt(np.maximum(0, 1 - axis**2))
            low, high = low - bulge, high + bulge
        if data.kind == PLANE:
            low[:, :3], high[:, :2] = -np.inf, np.inf
        if data.kind == HEIGHT_FIELD:
            low[:, :3], high[:, :3] = -np.inf, np.inf
        order = _near_ones_together(corners[ranges[:, 0], :3])
        primitives = Primitives(
            kind=data.kind, count=len(ranges), radius=data.radius, corners=corners
        )
        primitives.set(
            nodes=[(self.point, self.rotation)], ranges=ranges[order], skin=skin, stride=stride
        )
        primitives.size = data.girth or np.linalg.norm(corners, axis=1).max()
        if data.field:
            primitives.field = data.field
        if len(data.normals):
            primitives.normals = np.pad(data.normals[order], ((0, 0), (0, 1)))
        if data.kind != EDGES:
            primitives.boxes = _tree(low[order], high[order])
        return _with_holders(primitives)


def colliders_of(context: BuildContext, item: Component) -> list[LineCollider | RigidCollider]:
    """The one shape that a component has declared, or the sections of a line."""
    found = context.of(item, Segments, Collider)
    if found and all(isinstance(shape, Segments) and shape.cable.diameter for shape in found):
        return [LineCollider(context.label(item), shape) for shape in found]
    if len(found) == 1 and isinstance(shape := found[0], Collider):  # noqa: SIM102
        if shape.radius or is_solid(shape):
            return [rigid_collider(context, item, shape)]
    raise ModelError(
        f"{context.builder.owner} cannot act on {context.label(item)}. Its build step must declare "
        "exactly one Collider, or Segments, of a size above zero."
    )


def is_solid(shape: Collider) -> bool:
    return shape.mesh is not None or shape.solid is not None


def rigid_collider(context: BuildContext, item: Component, shape: Collider) -> RigidCollider:
    label, site = context.label(item), shape.site
    own = [mass for mass in context.of(item, Mass) if mass.point == site.point]
    # A body without mass may carry all the rest.
    mass = carried_mass(context, item, own[0]) or context.total_mass if own else np.inf
    if not is_solid(shape):
        return RigidCollider(label, Ball(shape.radius), site.point, mass=mass)
    solid = shape.solid or Polyhedron(*shape.mesh.surface())
    rotation = max(site.rotation, UPRIGHT)
    return RigidCollider(label, solid, site.point, rotation, site.offset, mass / _SUPPORTS)


def carried_mass(context: BuildContext, item: Component, own: Mass) -> float:
    """Its own, and that of the half segments that end on it."""

    def line_ends() -> dict[Any, float]:
        masses: dict[Any, float] = {}
        for _, line in context.having(Segments):
            for end in set(line.ends):
                masses[end] = masses.get(end, 0.0) + line.cable.mass_per_length * line.rest / 2
        return masses

    return own.mass + context.shared(carried_mass, line_ends).get(item, 0.0)


def _with_holders(primitives: Primitives) -> Primitives:
    count = len(primitives.nodes)
    primitives.seen = aligned(count, 2, 4)
    primitives.travel, primitives.pace, primitives.margin, primitives.spent = np.zeros((4, count))
    return primitives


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

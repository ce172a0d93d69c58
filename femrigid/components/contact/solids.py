"""The shapes of rigid things, as convex primitives for contact.

Each shape has a *core*: itself, shrunk by a small `rounding`. Contact acts at that distance from
the core, so faces stay where they are, and a slight overlap still has a direction.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from femrigid.components.contact.height_field import HeightField
from femrigid.components.contact.primitives import (
    BALL,
    CYLINDER,
    EDGES,
    HEIGHT_FIELD,
    PLANE,
    POLYGONS,
)

_FLAT = 1e-6  # rad between two triangles of one face
_RIM = 48  # edges round each end of a cylinder
_SUPPORTS_ACROSS = 12  # on a height field, a coarse surface is divided about this finely


class PrimitiveData(NamedTuple):
    """See `primitives.Primitives`."""

    kind: int
    radius: float
    corners: np.ndarray  # (k, 3)
    counts: np.ndarray  # the corners of each primitive
    normals: np.ndarray = np.zeros((0, 3))
    girth: float = 0.0  # the radius of a cylinder's core
    field: HeightField | None = None


class Solid(Protocol):
    @property
    def size(self) -> float:
        """m, across."""

    @property
    def wall(self) -> float:
        """m: about its thickness, which limits the rounding."""

    def faces(self, rounding: float) -> PrimitiveData:
        """What the edges and segments of others run into."""

    def edges(self, rounding: float) -> PrimitiveData:
        """What runs into the faces of others."""

    def contains(self, point: np.ndarray) -> bool: ...

    def surface(self) -> tuple[np.ndarray, np.ndarray]:
        """Vertices and triangles."""


def spikes(points: np.ndarray, radius: float) -> PrimitiveData:
    """Points, as edges of no length."""
    return PrimitiveData(EDGES, radius, points, np.ones(len(points), int))


def _edges(ends: np.ndarray, radius: float) -> PrimitiveData:
    return PrimitiveData(EDGES, radius, ends.reshape(-1, 3), np.full(len(ends), 2))


def ground(thickness: float, field: HeightField | None) -> PrimitiveData:
    """All that is under a height field, or else under z = 0. Its core lies this far down."""
    kind, corners = HEIGHT_FIELD if field else PLANE, np.array([[0, 0, -thickness]])
    return PrimitiveData(kind, thickness, corners, np.array([1]), field=field)


def supports(solid: "Polyhedron", field: HeightField | None) -> np.ndarray:
    """The points on which a solid can rest. On uneven ground, any part of it may be lowest."""
    if field is None:
        return solid.hull()
    from trimesh.remesh import subdivide_to_size

    spacing = min(np.diff(lines[:, 0]).min(initial=np.inf) for lines in (field.x, field.y))
    longest = max(spacing / 2, solid.size / _SUPPORTS_ACROSS)
    vertices, triangles = subdivide_to_size(*solid.surface(), min(longest, solid.size))
    return np.unique(vertices[np.unique(triangles)], axis=0)


@dataclass(frozen=True)
class Ball:
    """About the origin."""

    radius: float

    @property
    def size(self) -> float:
        return 2 * self.radius

    wall = size

    def faces(self, rounding: float) -> PrimitiveData:
        return self.edges(rounding)._replace(kind=BALL)

    def edges(self, rounding: float) -> PrimitiveData:
        return spikes(np.zeros((1, 3)), self.radius)

    def contains(self, point: np.ndarray) -> bool:
        return bool(np.linalg.norm(point) < self.radius)

    def surface(self) -> tuple[np.ndarray, np.ndarray]:
        angles = np.linspace(0, np.pi, 13)
        return _turned(self.radius * np.sin(angles), -self.radius * np.cos(angles), np.eye(3), 24)


@dataclass(frozen=True, eq=False)
class Cylinder:
    """With flat ends, at `half` and at minus that."""

    radius: float
    half: np.ndarray

    @property
    def size(self) -> float:
        return 2 * float(np.hypot(self.radius, self._height))

    @property
    def wall(self) -> float:
        return min(self.radius, self._height)

    def faces(self, rounding: float) -> PrimitiveData:
        end = self.half * (1 - rounding / self._height)
        corners = np.array([-end, end])
        return PrimitiveData(
            CYLINDER, rounding, corners, np.array([2]), girth=self.radius - rounding
        )

    def edges(self, rounding: float) -> PrimitiveData:
        radii, heights = np.full(2, self.radius - rounding), self._height - rounding
        rims = _rings(radii, np.array([-heights, heights]), self._axes, _RIM)
        return _edges(
            np.stack([rims, np.roll(rims, 1, axis=1)], axis=2).reshape(-1, 2, 3), rounding
        )

    def contains(self, point: np.ndarray) -> bool:
        x, y, z = self._axes @ point
        return bool(np.hypot(x, y) < self.radius and abs(z) < self._height)

    def surface(self) -> tuple[np.ndarray, np.ndarray]:
        radii, heights = np.array([0, 1, 1, 0]), np.array([-1, -1, 1, 1])
        return _turned(self.radius * radii, self._height * heights, self._axes, 32)

    @property
    def _height(self) -> float:
        return float(np.linalg.norm(self.half))

    @property
    def _axes(self) -> np.ndarray:
        z = self.half / self._height
        x = _unit(np.cross(z, np.eye(3)[np.argmin(abs(z))]))
        return np.array([x, np.cross(z, x), z])


def _rings(radii: np.ndarray, heights: np.ndarray, axes: np.ndarray, count: int) -> np.ndarray:
    angles = np.arange(count) * 2 * np.pi / count
    circle = np.column_stack([np.cos(angles), np.sin(angles)]) @ axes[:2]
    return radii[:, None, None] * circle + heights[:, None, None] * axes[2]


def _turned(
    radii: np.ndarray, heights: np.ndarray, axes: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The closed surface that a rising profile sweeps; its first and last points are poles."""
    rings = _rings(radii[1:-1], heights[1:-1], axes, count).reshape(-1, 3)
    vertices = np.vstack([heights[0] * axes[2], rings, heights[-1] * axes[2]])
    grid = np.pad(1 + np.arange(len(rings)).reshape(-1, count), ((1, 1), (0, 0)))
    grid[-1] = len(vertices) - 1
    ahead = np.roll(grid, -1, axis=1)
    lower = np.stack([grid[1:-1], ahead[1:-1], ahead[2:]], axis=-1)
    upper = np.stack([grid[:-2], ahead[1:-1], grid[1:-1]], axis=-1)
    return vertices, np.concatenate([lower, upper]).reshape(-1, 3)


class Polyhedron:
    """What a closed surface of triangles, wound outward, holds. It may be concave."""

    def __init__(self, vertices: np.ndarray, triangles: np.ndarray) -> None:
        corners = vertices[triangles]
        doubled = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.linalg.norm(doubled, axis=1) / 2
        self.size = float(np.linalg.norm(np.ptp(vertices, axis=0)))
        self.wall = float(np.sum(doubled * (corners[:, 0] - vertices[0])) / 3 / areas.sum())
        whole = areas > 1e-14 * self.size**2
        self.vertices, self.triangles, self._areas = vertices, triangles[whole], areas[whole]
        self._normals = _unit(doubled[whole])

    def surface(self) -> tuple[np.ndarray, np.ndarray]:
        return self.vertices, self.triangles

    def contains(self, point: np.ndarray) -> bool:
        """By the solid angle that the surface fills (van Oosterom and Strackee)."""
        a, b, c = _unit(self.vertices - point)[self.triangles.T]
        sines, cosines = np.sum(a * np.cross(b, c), axis=1), 1 + np.sum(a * b + b * c + c * a, 1)
        return bool(np.arctan2(sines, cosines).sum() > np.pi)

    def hull(self) -> np.ndarray:
        """The vertices that can touch a plane."""
        if len(self.vertices) <= 32:
            return self.vertices
        from scipy.spatial import ConvexHull

        return self.vertices[ConvexHull(self.vertices).vertices]

    def edges(self, rounding: float) -> PrimitiveData:
        """Only ridges: nothing meets a flat or hollow edge before it meets a face."""
        ends, (left, right) = self._sides
        along = self.vertices[ends[:, 1]] - self.vertices[ends[:, 0]]
        twist = np.cross(self._normals[left], self._normals[right])
        ridge = (np.sum(twist * along, axis=1) > 0) & ~self._flat
        return _edges(self._core(rounding)[ends[ridge]], rounding)

    def faces(self, rounding: float) -> PrimitiveData:
        """A flat convex face is one primitive, so that nothing trips on the edges between its
        triangles."""
        core, (outlines, merged) = self._core(rounding), self._outlines
        triangles = core[self.triangles[~merged]]
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        whole = np.linalg.norm(normals, axis=1) > 1e-14 * self.size**2
        corners, planes = [triangles[whole].reshape(-1, 3)], [_unit(normals[whole])]
        for outline, normal in outlines:
            heights = (core[outline] - self.vertices[outline[0]]) @ normal + rounding
            corners.append(core[outline] - heights[:, None] * normal)
            planes.append(normal[None])
        counts = np.array([3] * whole.sum() + [len(outline) for outline, _ in outlines])
        return PrimitiveData(POLYGONS, rounding, np.vstack(corners), counts, np.vstack(planes))

    def _core(self, rounding: float) -> np.ndarray:
        return self.vertices - rounding * self._outward if rounding else self.vertices

    @cached_property
    def _outward(self) -> np.ndarray:
        """The motion of each vertex that comes nearest to lifting all its faces by one."""
        normals, count = self._normals, len(self.vertices)
        squares, sums = np.zeros((count, 3, 3)), np.zeros((count, 3))
        np.add.at(squares, self.triangles, (normals[:, :, None] * normals[:, None, :])[:, None])
        np.add.at(sums, self.triangles, normals[:, None])
        motion = (np.linalg.pinv(squares, 1e-2, hermitian=True) @ sums[:, :, None])[:, :, 0]
        return motion / np.maximum(1, np.linalg.norm(motion, axis=1, keepdims=True) / 4)

    @cached_property
    def _sides(self) -> tuple[np.ndarray, np.ndarray]:
        """The ends `(edges, 2)` of each edge, and the triangles `(2, edges)` left and right."""
        ends = np.column_stack([self.triangles.ravel(), np.roll(self.triangles, -1, 1).ravel()])
        codes = ends @ (len(self.vertices), 1)
        order = np.argsort(codes)
        twins = np.searchsorted(codes, ends @ (1, len(self.vertices)), sorter=order)
        twins = order[np.minimum(twins, len(order) - 1)]
        once = np.flatnonzero((ends[:, 0] < ends[:, 1]) & (ends[twins, ::-1] == ends).all(axis=1))
        return ends[once], np.array([once, twins[once]]) // 3

    @cached_property
    def _flat(self) -> np.ndarray:
        left, right = self._normals[self._sides[1]]
        return np.linalg.norm(left - right, axis=1) < _FLAT

    @cached_property
    def _outlines(self) -> tuple[list[tuple[np.ndarray, np.ndarray]], np.ndarray]:
        """The corners and normal of each flat convex face, and a mask of the triangles in one."""
        faces = _groups(len(self.triangles), *self._sides[1][:, self._flat])
        order = np.argsort(faces, kind="stable")
        outlines, merged = [], np.zeros(len(faces), bool)
        starts = np.flatnonzero(np.diff(faces[order], prepend=-1, append=-1))
        for k in np.flatnonzero(np.diff(starts) > 1):
            members = order[starts[k] : starts[k + 1]]
            normal, used = self._normals[members[0]], np.unique(self.triangles[members])
            points = self.vertices[used] - self.vertices[used].mean(axis=0)
            x = _unit(points[np.argmax(np.sum(points**2, axis=1))])
            plan = points @ x + 1j * (points @ np.cross(normal, x))
            outline = _convex_outline(plan)
            area = np.sum(plan[outline].conj() * np.roll(plan[outline], -1)).imag / 2
            if abs(area / self._areas[members].sum() - 1) < 1e-6:
                outlines.append((used[outline], normal))
                merged[members] = True
        return outlines, merged


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-300)


def _groups(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each item, the least that these links connect it to."""
    least = np.arange(count)
    while (least[first] != least[second]).any():
        np.minimum.at(least, least[first], least[second])
        np.minimum.at(least, least[second], least[first])
        while (least[least] != least).any():
            least = least[least]
    return least


def _convex_outline(plan: np.ndarray) -> np.ndarray:
    """The corners of the hull of complex numbers that surround zero, anticlockwise."""
    chosen = np.lexsort((abs(plan), np.angle(plan))).tolist()
    first = int(np.argmax(abs(plan[chosen])))
    points, outline = plan.tolist(), [chosen[first]]
    least = 1e-9 * abs(points[chosen[first]]) ** 2
    for k in chosen[first + 1 :] + chosen[: first + 1]:
        while len(outline) > 1:
            before, last = points[outline[-2]], points[outline[-1]]
            if ((last - before).conjugate() * (points[k] - last)).imag > least:
                break
            outline.pop()
        outline.append(k)
    return np.array(outline[:-1])

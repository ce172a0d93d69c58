"""From a solid to the panels of its wet surface and of its lid, and to its exact hydrostatics.

Points are in the data's frame. A panel has four corners, of which a triangle repeats the last.
"""

import math
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any

import numpy as np
from manifold3d import CrossSection, Manifold, ManifoldError, Mesh64, triangulate

from femrigid.components.water.surfaces import clipped, moments
from femrigid.mesh.arrays import groups
from femrigid.mesh.polygons import area_vectors, areas_of, components

_FLAT = 1e-4  # rad between triangles of one face
_SLIVER = 1e-4  # of a square panel's area
_COARSER_LID, _RIM = 1.5, 0.25  # in sides of a panel


def wet_triangles(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """`(count, 3, 3)`: the surface under the waterline, without that of a dry hold."""
    size = np.ptp(vertices, axis=0).max()
    vertices = np.where((abs(vertices) < 1e-7 * size) & (False, False, True), 0.0, vertices)
    under = vertices[triangles, 2] < 0
    triangles, under = triangles[under.any(axis=1)], under[under.any(axis=1)]
    lowest = triangles[np.arange(len(triangles)), under.argmax(axis=1)]
    parts = components(len(vertices), np.repeat(lowest, 3)[under.ravel()], triangles[under])[lowest]
    wet = [np.zeros((0, 3, 3))]
    for _, members in groups(parts):
        corners = vertices[triangles[members]]
        corners = clipped(corners, corners[..., 2])
        corners = corners[corners[..., 2].min(axis=1) < -1e-9 * size]
        # Cones from a point on the still surface need no cap.
        if moments(corners - corners[0, 0] * (1, 1, 0))[3, 3] > 0:
            wet.append(corners[areas_of(corners) > 1e-14 * size**2])
    return np.concatenate(wet)


def hydrostatics(corners: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The volume, its centre, and the stiffness `(6, 6)` over ρ g about the origin."""
    *first, volume = moments(corners)[3]
    # Seen from above, the wet surface covers the waterplane once. A quadratic's mean over a
    # triangle is its mean at the middles of the sides.
    x, y, _ = ((corners + np.roll(corners, 1, axis=1)) / 2).T
    rises = np.array([np.ones_like(x), y, -x])
    stiffness = np.zeros((6, 6))
    stiffness[2:5, 2:5] = -np.einsum("ikt,jkt,t->ij", rises, rises, area_vectors(corners)[:, 2]) / 3
    stiffness[3:5, 3:6] += [(first[2], 0, -first[0]), (0, first[2], -first[1])]
    return volume, np.array(first) / volume, stiffness


def simplified(
    vertices: np.ndarray, triangles: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """With fewer triangles, whose surface is within `tolerance` in m."""
    try:
        solid = Manifold(Mesh64(np.array(vertices, order="C"), triangles.astype(np.uint64, "C")))
    except ManifoldError:
        return vertices, triangles
    found = solid.simplify(tolerance).to_mesh64()
    return np.array(found.vert_properties[:, :3]), found.tri_verts.astype(int)


def hull_panels(corners: np.ndarray, side: float) -> np.ndarray:
    """`(count, 4, 3)`. Each flat face is cut by its own grid, whatever its triangles were."""
    panels: list[np.ndarray] = []
    for face in _flat_faces(corners):
        if (
            len(face) == 1
            and np.square(face[0] - face[0, [1, 2, 0]]).sum(axis=1).max() <= 2 * side**2
        ):
            panels.append(face[0, [0, 1, 2, 2]])
            continue
        normal = area_vectors(face).sum(axis=0)
        normal /= np.linalg.norm(normal)
        # A sloping face gets level rows of panels.
        level = np.cross((0, 0, 1), normal) if abs(normal[2]) < 1 - 1e-6 else np.eye(3)[0]
        along = level - (level @ normal) * normal
        axes = np.array([along, np.cross(normal, along)]) / np.linalg.norm(along)
        middle = face.mean(axis=(0, 1))
        panels += [middle + x @ axes for x in _gridded((face - middle) @ axes.T, side)]
    found = np.reshape(panels, (-1, 4, 3))
    found[..., 2] = np.minimum(found[..., 2], 0.0)
    return found


def lid_panels(corners: np.ndarray, side: float) -> np.ndarray:
    """`(count, 4, 3)`: the waterplane, facing down. A moonpool stays open."""
    middle = corners[..., :2].mean(axis=(0, 1))
    panels = list(_gridded(corners[:, ::-1, :2] - middle, _COARSER_LID * side, lid=True))
    return np.pad(np.reshape(panels, (-1, 4, 2))[:, ::-1] + middle, ((0, 0), (0, 0), (0, 1)))


def _flat_faces(corners: np.ndarray) -> Iterator[np.ndarray]:
    """The triangles of each plane. Those of separate faces in one plane may come together."""
    from scipy.spatial import KDTree

    normals = area_vectors(corners) / areas_of(corners)[:, None]
    offsets = (normals * (corners.mean(axis=1) - corners.mean(axis=(0, 1)))).sum(axis=1)
    planes = np.column_stack([normals, offsets / np.ptp(corners, axis=(0, 1)).max()])
    # Rounding first keeps the pairs few, where a face has thousands of triangles.
    distinct, plane = np.unique(np.round(planes / _FLAT * 4), axis=0, return_inverse=True)
    pairs = KDTree(distinct).query_pairs(4, output_type="ndarray")
    for _, members in groups(components(len(distinct), *pairs.T)[plane.ravel()]):
        yield corners[members]


def _gridded(triangles: np.ndarray, side: float, lid: bool = False) -> Iterator[np.ndarray]:
    """Panels `(4, 2)` over what anticlockwise triangles cover, less what clockwise ones do.

    A `lid` need not reach the edges, and does without small panels.
    """
    region = CrossSection(list(triangles / side)).simplify(1e-5)
    for piece in region.decompose():
        low, high = np.reshape(piece.bounds(), (2, 2))
        cuts = (pairwise(_cuts(*ends, not lid)) for ends in zip(low, high, strict=True))
        for (left, right), (bottom, top) in product(*cuts):
            cell = CrossSection.square((right - left, top - bottom)).translate((left, bottom))
            part = (piece ^ cell).simplify(1e-5)
            if part.area() > (0.2 if lid else _SLIVER):
                yield from (side * panel for panel in _quadrilaterals(part))


def _cuts(low: float, high: float, graded: bool) -> np.ndarray:
    """At most 1 apart. The flow round an edge is singular, so narrow panels may line the edges."""
    cuts = np.linspace(low, high, 1 + max(1, math.ceil(high - low - 1e-6)))
    if graded and len(cuts) > 2:
        rim = _RIM * (cuts[1] - low)
        inner = np.linspace(low + rim, high - rim, 1 + math.ceil(high - low - 2 * rim - 1e-6))
        return np.array([low, *inner, high])
    return cuts


def _quadrilaterals(region: Any) -> Iterator[np.ndarray]:
    polygons = region.to_polygons()
    if len(polygons) == 1 and math.isclose(region.hull().area(), region.area(), rel_tol=1e-6):
        (ring,), count = polygons, len(polygons[0])
        # Strips across a convex outline are less slender than a fan.
        for k in range((count - 1) // 2):
            yield ring[[k, k + 1, max(k + 1, count - 2 - k), count - 1 - k]]
    else:
        yield from np.concatenate(polygons)[triangulate(polygons)[:, [0, 1, 2, 2]]]

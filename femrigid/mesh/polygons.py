"""Polygons as triangles, and the edges that join them."""

import numpy as np

from femrigid.errors import MeshError
from femrigid.mesh.arrays import first_equal

_MOST_CONCAVE_CORNERS = 5000


def edges_of(triangles: np.ndarray) -> np.ndarray:
    """(3m, 2): the directed edges of each triangle in turn."""
    return triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def components(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A label for each of `count` items, the same for those that the pairs link."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.intp)


def proper(triangles: np.ndarray) -> np.ndarray:
    """The triangles with three different corners."""
    return triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]


def first_alike(rows: np.ndarray) -> np.ndarray:
    """For each edge or face, the index of the first one with the same corners in any order."""
    if rows.shape[1] == 2:
        # One key for both ends is twice as quick. No index reaches 2³¹.
        low, high = np.minimum(*rows.T), np.maximum(*rows.T)
        return first_equal((low.astype(np.int64) * 2**32 + high)[:, None])
    return first_equal(np.sort(rows, axis=1))


def once_each(triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct triangles, and which came in both windings, as where two solids touch."""
    first = first_alike(triangles)
    rising = (triangles < np.roll(triangles, 1, axis=1)).sum(axis=1)
    doubled = np.zeros(len(triangles), bool)
    doubled[first[rising != rising[first]]] = True
    kept = first == np.arange(len(triangles))
    return triangles[kept], doubled[kept]


def area_vectors(corners: np.ndarray) -> np.ndarray:
    """(m, 3): the normal of each triangle (m, 3, 3) times its area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def areas_of(corners: np.ndarray) -> np.ndarray:
    return np.linalg.norm(area_vectors(corners), axis=1)


def cone_volumes(corners: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The signed volume between each triangle (m, 3, 3) and one vertex of those with its label.

    Measured from there, a small shell that lies far away keeps its digits.
    """
    anchors = first_equal(labels[:, None]) if labels.any() else slice(1)
    corners = corners - corners[anchors, :1]
    return np.einsum("ij,ij->i", corners[:, 0], np.cross(corners[:, 1], corners[:, 2])) / 6


def triangulated(points: np.ndarray, polygons: np.ndarray) -> np.ndarray:
    """Triangles (j, 3) that cover polygons (m, k), concave ones too."""
    sides = polygons.shape[1]
    if sides < 3:
        raise MeshError(f"a face has {sides} corners, but needs at least 3.")
    if sides == 3:
        return polygons
    # Start each at its lowest vertex, so that a repeated face is split the same way.
    turn = (polygons.argmin(axis=1)[:, None] + np.arange(sides)) % sides
    polygons = np.take_along_axis(polygons, turn, axis=1)
    ring = points[polygons] - points[polygons[:, :1]]
    normals = np.cross(ring, np.roll(ring, -1, axis=1)).sum(axis=1)
    edges = np.roll(ring, -1, axis=1) - ring
    bends = np.einsum("mkx,mx->mk", np.cross(edges, np.roll(edges, -1, axis=1)), normals)
    convex = bends.min(axis=1) > 1e-9 * bends.max(axis=1)
    fan = [(0, i, i + 1) for i in range(1, sides - 1)]
    clipped = [polygons[i][_clipped_ears(ring[i], normals[i])] for i in np.flatnonzero(~convex)]
    return np.vstack([polygons[convex][:, fan].reshape(-1, 3), *clipped])


def _clipped_ears(ring: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Triangles (k - 2, 3) that cover a concave polygon with corners (k, 3)."""
    if len(ring) > _MOST_CONCAVE_CORNERS:
        raise MeshError(
            f"a concave face has {len(ring)} corners, and the limit is {_MOST_CONCAVE_CORNERS}. "
            "Export triangles."
        )
    axis = np.argmax(np.abs(normal))
    flat = ring[:, (axis + 1) % 3] + 1j * np.sign(normal[axis]) * ring[:, (axis + 2) % 3]
    noise = 1e-9 * np.abs(normal[axis])
    left, triangles, tried, at = list(range(len(ring))), [], 0, 0
    while len(left) > 3 and tried < len(left):
        at %= len(left)
        ear = [left[at - 2], left[at - 1], left[at]]
        if _is_ear(flat[ear], flat[left], noise):
            triangles.append(ear)
            del left[at - 1]
            tried = 0
        else:
            tried += 1
        at += 1
    # What is left has no ear. A fan over it still has the right signed integrals.
    return np.array(triangles + [[left[0], *left[i : i + 2]] for i in range(1, len(left) - 1)])


def _is_ear(ear: np.ndarray, corners: np.ndarray, noise: float) -> bool:
    """Whether three corners, as complex numbers, turn left with no other corner among them."""
    a, b, c = ear
    if ((b - a).conjugate() * (c - b)).imag <= noise:
        return False
    within = (corners != a) & (corners != b) & (corners != c)
    for start, end in ((a, b), (b, c), (c, a)):
        within &= ((end - start).conjugate() * (corners - start)).imag >= -noise
    return not within.any()

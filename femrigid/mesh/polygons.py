"""Turn loose polygons into triangles that share their edges."""

import numpy as np

from femrigid.errors import MeshError
from femrigid.mesh.arrays import distinct, first_coincident, first_equal

# Gaps up to this share of the part's size come from rounding in the file.
_GAP = 2e-6
_MOST_CONCAVE_CORNERS = 5000
_MOST_SEAM_EDGES = 20_000


def closed_triangles(points: np.ndarray, polygons: list[np.ndarray]) -> np.ndarray:
    """Triangles (m, 3) without a free edge; repeats stay. An open surface is refused."""
    welded = first_coincident(points)
    triangles = np.vstack([_triangulated(points, welded[block]) for block in polygons])
    triangles = _proper(triangles)
    if not len(triangles):
        raise MeshError("the mesh has no volume: all its faces have collapsed.")
    gap = _GAP * np.ptp(points[distinct(triangles)], axis=0).max()
    free = _free_edges(triangles)
    for mend in (_welded_across_gaps, _split_at_hanging_vertices):
        if 0 < len(free) <= _MOST_SEAM_EDGES or (len(free) and mend is _welded_across_gaps):
            triangles = mend(points, triangles, free, gap)
            free = _free_edges(triangles)
    if len(free):
        start, end = (", ".join(f"{x:.6g}" for x in points[i]) for i in free[0])
        raise MeshError(
            f"the surface is open, so it encloses no volume: {len(free)} edges have a face on one "
            f"side only, such as that from ({start}) to ({end}). Close the holes, or export the "
            "part again as a solid."
        )
    return triangles


def edges_of(triangles: np.ndarray) -> np.ndarray:
    """(3m, 2): the directed edges of each triangle in turn."""
    return triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def components(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A label for each of `count` items, the same for those that the pairs link."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.intp)


def _proper(triangles: np.ndarray) -> np.ndarray:
    return triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]


def _free_edges(triangles: np.ndarray) -> np.ndarray:
    once = first_equal(np.sort(triangles, axis=1)) == np.arange(len(triangles))
    edges = np.sort(edges_of(triangles[once]), axis=1)
    return edges[np.bincount(first_equal(edges), minlength=len(edges)) == 1]


def _welded_across_gaps(
    points: np.ndarray, triangles: np.ndarray, free: np.ndarray, gap: float
) -> np.ndarray:
    from scipy.spatial import KDTree

    loose = distinct(free)
    _, near = KDTree(points[loose]).query(points[loose], k=8, distance_upper_bound=gap)
    vertex, rank = np.nonzero(near < len(loose))
    labels = components(len(points), loose[vertex], loose[near[vertex, rank]])
    welded = _proper(first_equal(labels[:, None])[triangles])
    return welded if len(welded) else triangles


def _split_at_hanging_vertices(
    points: np.ndarray, triangles: np.ndarray, free: np.ndarray, gap: float
) -> np.ndarray:
    """Close T-junctions, where the corner of one face lies on the edge of another."""
    from scipy.spatial import KDTree

    loose = distinct(free)
    tree = KDTree(points[loose])
    hanging: dict[tuple[int, int], list[int]] = {}
    for a, b in free.tolist():
        edge = points[b] - points[a]
        length = np.linalg.norm(edge)
        near = loose[tree.query_ball_point(points[a] + edge / 2, length / 2)]
        offsets = points[near] - points[a]
        along = offsets @ edge / length
        aside = np.linalg.norm(offsets - np.outer(along, edge / length), axis=1)
        on_edge = (aside <= gap) & (along > gap) & (along < length - gap)
        if on_edge.any():
            hanging[a, b] = near[on_edge][np.argsort(along[on_edge])].tolist()
            hanging[b, a] = hanging[a, b][::-1]
    touched = np.isin(triangles, loose).sum(axis=1) > 1
    pending, done = triangles[touched].tolist(), []
    while pending:
        a, b, c = pending.pop()
        for start, end, tip in ((a, b, c), (b, c, a), (c, a, b)):
            if (start, end) in hanging:
                chain = [start, *hanging.pop((start, end)), end]
                pending += [[chain[i], chain[i + 1], tip] for i in range(len(chain) - 1)]
                break
        else:
            done.append([a, b, c])
    return _proper(np.vstack([triangles[~touched], np.array(done, np.intp).reshape(-1, 3)]))


def _triangulated(points: np.ndarray, polygons: np.ndarray) -> np.ndarray:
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

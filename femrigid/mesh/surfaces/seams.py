"""Close the seams between faces that nearly meet: gaps, and T-junctions."""

import numpy as np

from femrigid.mesh.arrays import distinct, first_equal
from femrigid.mesh.polygons import area_vectors, components, once_each, proper
from femrigid.mesh.surfaces.patches import Patches

MOST_FREE_EDGES = 20_000


def free_edges(triangles: np.ndarray) -> np.ndarray:
    """(k, 2): the edges with a face on one side only. A repeated face counts once."""
    return np.sort(Patches(once_each(triangles)[0]).free_edges, axis=1)


def stitched(
    points: np.ndarray, triangles: np.ndarray, free: np.ndarray, gap: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Close seams up to `gap` wide among the free edges (k, 2).

    Returns the new triangles, their free edges, and the volume that is uncertain.
    """
    target = _welded(points, distinct(free), gap)
    # Either side of a gap might be the true one, so count the faces on both as moved.
    shifts = points[target] - points
    moved = np.flatnonzero(shifts.any(axis=1))
    shifts[target[moved]] = shifts[moved]
    areas = area_vectors(points[triangles])
    swept = np.abs(np.einsum("mx,mkx->m", areas, shifts[triangles])).sum() / 3
    if len(moved) and len(welded := proper(target[triangles])):
        triangles, free = welded, free_edges(welded)
    if 0 < len(free) <= MOST_FREE_EDGES and (hanging := _hanging_vertices(points, free, gap)):
        triangles = _split(triangles, hanging)
        free = free_edges(triangles)
    return triangles, free, float(swept)


def _welded(points: np.ndarray, loose: np.ndarray, gap: float) -> np.ndarray:
    """For each point, the one that stands for it."""
    from scipy.spatial import KDTree

    _, near = KDTree(points[loose]).query(points[loose], k=8, distance_upper_bound=gap)
    vertex, rank = np.nonzero(near < len(loose))
    labels = components(len(points), loose[vertex], loose[near[vertex, rank]])
    return first_equal(labels[:, None])


def _hanging_vertices(
    points: np.ndarray, free: np.ndarray, gap: float
) -> dict[tuple[int, int], list[int]]:
    """For free edges in both directions, the corners of other faces that lie on them, in turn."""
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
    return hanging


def _split(triangles: np.ndarray, hanging: dict[tuple[int, int], list[int]]) -> np.ndarray:
    """Split the faces at the vertices that hang on their edges."""
    touched = np.isin(triangles, list(hanging)).sum(axis=1) > 1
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
    return proper(np.vstack([triangles[~touched], np.array(done, np.intp).reshape(-1, 3)]))

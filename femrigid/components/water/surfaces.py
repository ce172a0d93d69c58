"""Geometry of closed surfaces. `corners` are `(triangles, 3, 3)`, anticlockwise from outside."""

import numpy as np

from femrigid._numba.structs import aligned
from femrigid.mesh.polygons import area_vectors, components


def cones(corners: np.ndarray) -> np.ndarray:
    """The signed volume between each triangle and the origin."""
    return (corners[:, 0] * area_vectors(corners)).sum(axis=1) / 3


def moments(corners: np.ndarray) -> np.ndarray:
    """`(4, 4)`: the integral of X Xᵀ over the enclosed volume, with X = (x, y, z, 1)."""
    return cone_moments(corners).sum(axis=0)


def cone_moments(corners: np.ndarray) -> np.ndarray:
    """`(triangles, 4, 4)`: the same for each of the `cones`."""
    points = np.zeros((len(corners), 5, 4))
    points[:, :3, :3], points[:, :4, 3] = corners, 1.0
    points[:, 4] = points.sum(axis=1)
    return (cones(corners) / 20)[:, None, None] * (points.mT @ points)


def centroid_of(corners: np.ndarray) -> np.ndarray:
    """That of the enclosed volume."""
    volumes = cones(corners - corners[0, 0])
    return volumes @ (corners.sum(axis=1) + corners[0, 0]) / (4 * volumes.sum())


def winding(corners: np.ndarray) -> float:
    """How many times closed triangles wrap the origin, by the solid angle of each."""
    units = corners / np.linalg.norm(corners, axis=2, keepdims=True)
    cosines = (units * np.roll(units, 1, axis=1)).sum(axis=(1, 2))
    return np.arctan2(6 * cones(units), 1 + cosines).sum() / (2 * np.pi)


def shells_of(triangles: np.ndarray) -> np.ndarray:
    """A label for each vertex, the same for those that edges link."""
    return components(triangles.max() + 1, triangles[:, :2].ravel(), triangles[:, 1:].ravel())


def clipped(corners: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """The part where `heights` `(triangles, 3)`, a linear function, is below zero; with a cap."""
    below = heights < 0
    count = below.sum(axis=1)
    cut = (count == 1) | (count == 2)
    if not cut.any():
        return corners[count == 3]
    # Turn each cut triangle so that its first corner is alone on its side.
    alone = count[cut] == 1
    order = ((below[cut] == alone[:, None]).argmax(axis=1)[:, None] + np.arange(3)) % 3
    a, b, c = np.take_along_axis(corners[cut], order[..., None], axis=1).swapaxes(0, 1)
    at_a, at_b, at_c = np.take_along_axis(heights[cut], order, axis=1).T[..., None]
    near_b, near_c = a + at_a / (at_a - at_b) * (b - a), a + at_a / (at_a - at_c) * (c - a)
    apex = np.broadcast_to((near_b + near_c).mean(axis=0) / 2, a.shape)
    tips = (a, near_b, near_c), (apex, near_c, near_b)
    bases = (near_b, b, c), (near_b, c, near_c), (apex, near_b, near_c)
    pieces = [np.stack(x, 1)[alone] for x in tips] + [np.stack(x, 1)[~alone] for x in bases]
    return np.concatenate([corners[count == 3], *pieces])


def lanes(vectors: np.ndarray) -> np.ndarray:
    """Rows of three, as `Vecs`."""
    padded = aligned(len(vectors), 4)
    padded[:, :3] = vectors
    return padded

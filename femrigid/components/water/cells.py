"""Cut a hull's volume into cells, within each of which the flow is nearly linear."""

import math

import numpy as np

from femrigid._numba.structs import aligned
from femrigid.components.capabilities import Hull
from femrigid.components.water.flow import Probes
from femrigid.components.water.surfaces import centroid_of, clipped, cone_moments, cones, lanes
from femrigid.components.water.wet_volume import WET, Cells

_SIDE = 0.3, 3.0  # the longest side of a cell, in rad of the highest wave and of the shortest
_MOST_CELLS = 256
_FINEST_SHEAR = 48  # cells along a hull, however close the rows of the current's table


def cell_size(corners: np.ndarray, hull: Hull, probes: Probes) -> float:
    """The longest side that a cell may have, in m."""
    extents = np.ptp(corners, axis=(0, 1))
    size, drags = math.inf, np.any(hull.drag_area)
    if len(probes.sea.waves):
        # Without these, cells serve only the small `flow.REMAINDER`.
        resists = drags or np.any(hull.added_mass_coefficient)
        size = probes.sea.length(*_SIDE) * (1 if resists else 4)
    if len(probes.stream.heights) > 1 and (drags or len(probes.sea.waves)):
        size = min(
            size, max(np.diff(probes.stream.heights).min() / 4, extents.max() / _FINEST_SHEAR)
        )
    # A frame of thin members leaves most of its box empty.
    filled = math.sqrt(cones(corners).sum() / extents.prod())
    while filled * _counts(extents, size).prod() > _MOST_CELLS:
        size *= 1.05
    return size


def cut(corners: np.ndarray, size: float) -> list[np.ndarray]:
    """The closed surface of each cell that is not empty."""
    low, extents = corners.min(axis=(0, 1)), np.ptp(corners, axis=(0, 1))
    sides, least = extents / _counts(extents, size), 1e-9 * cones(corners - low).sum()

    def halves(part: np.ndarray, start: np.ndarray, counts: np.ndarray) -> list[np.ndarray]:
        if not cones(part - start).sum() > least:
            return []
        if counts.max() == 1:
            return [part]
        axis = counts.argmax()
        near = np.where(np.arange(3) == axis, counts // 2, 0)
        middle = start + near * sides
        heights = part[..., axis] - middle[axis]
        first = halves(clipped(part, heights), start, np.where(near, near, counts))
        return first + halves(clipped(part, -heights), middle, counts - near)

    return halves(corners, low, _counts(extents, size))


def cells_of(parts: list[np.ndarray]) -> Cells:
    """The batch for cells with these closed surfaces. Each is measured from its own centroid."""
    origins = np.array([centroid_of(part) for part in parts])
    shifted = [part - origin for part, origin in zip(parts, origins, strict=True)]
    corners, starts = np.concatenate(shifted), np.cumsum([0, *map(len, parts)])
    triangles = aligned(len(corners), 7, 4)
    triangles[:, :3, :3], triangles[:, :3, 3], triangles[:, 3:] = corners, 1, cone_moments(corners)
    return Cells(
        origins=lanes(origins),
        radii=[np.linalg.norm(part, axis=2).max() for part in shifted],
        wholes=np.add.reduceat(triangles[:, 3:], starts[:-1]),
        triangles=triangles,
        starts=starts,
        states=np.zeros(len(parts)),
        wet=aligned(len(parts), WET, 4),
        scratch=aligned(20, 4),
    )


def _counts(extents: np.ndarray, size: float) -> np.ndarray:
    return np.maximum(1, np.ceil(extents / size - 1e-6)).astype(int)

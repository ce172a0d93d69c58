"""Find the hollows of a closed surface that keep water out until their rims go under.

A hold is a basin that would hold water, if the mesh stood with one of its own or its principal
axes upright, together with the walls that rise above that basin.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from femrigid.components.water.surfaces import clipped, cones, moments, shells_of, winding
from femrigid.mesh.polygons import area_vectors, components

_LEAST = 1e-3  # of the mesh's volume: a smaller hollow is always wet
_LEVEL = np.cos(np.radians(30))  # a face whose normal is nearer upright than this is no wall
_ROUNDING = 1e-6  # of the mesh's size; files often hold single precision


class Hold(NamedTuple):
    faces: np.ndarray  # a mask of the triangles that stay dry
    rim: np.ndarray  # (n, 3), m: the vertices that they share with the outside
    lid: np.ndarray  # (n, 3, 3), m: triangles that close the outside in their place
    air: np.ndarray  # the closed surface of the space that it keeps dry


def find_holds(vertices: np.ndarray, triangles: np.ndarray) -> list[Hold]:
    """The holds, which share no triangle. Vertices are in m, from a point near the mesh."""
    surface = _Surface(vertices, triangles)
    if not surface.concave.any():
        return []
    basins = [basin for up in _directions(surface.corners) for basin in surface.basins(up)]
    # Equal volumes keep their order, whatever their rounding.
    basins.sort(key=lambda basin: -float(f"{basin.volume:.9g}"))
    holds, taken = [], np.zeros(len(triangles), bool)
    for basin in basins:
        if not taken[basin.faces].any():
            hold = surface.hold(basin, taken)
            if len(hold.lid) and cones(hold.air).sum() > surface.least:
                holds.append(hold)
                taken |= hold.faces
    return holds


class _Basin(NamedTuple):
    volume: float
    faces: np.ndarray  # the triangles that reach under its level
    up: np.ndarray
    level: float


def _directions(corners: np.ndarray) -> np.ndarray:
    second = moments(corners)
    principal = np.linalg.eigh(
        second[:3, :3] - np.outer(second[3, :3], second[3, :3]) / second[3, 3]
    )
    tilted = [axis for axis in principal.eigenvectors.T if abs(axis).max() < 0.999]
    axes = np.array([*np.eye(3)[::-1], *tilted])
    return np.concatenate([axes, -axes])


class _Surface:
    def __init__(self, vertices: np.ndarray, triangles: np.ndarray) -> None:
        self.vertices, self.triangles, self.corners = vertices, triangles, vertices[triangles]
        self.normals = area_vectors(self.corners)
        self.units = self.normals / (np.linalg.norm(self.normals, axis=1, keepdims=True) + 1e-300)
        self.slack = _ROUNDING * np.ptp(vertices, axis=0).max()
        self.least = _LEAST * cones(self.corners).sum()
        # Each edge is once in each direction. `first` runs it from `start` to `end`.
        start, end = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
        keys = np.minimum(start, end).astype(np.int64) * len(vertices) + np.maximum(start, end)
        order = np.argsort(keys, kind="stable")
        forth, back = order[(start < end)[order]], order[(start > end)[order]]
        if len(forth) != len(back) or (keys[forth] != keys[back]).any():
            # Cells that overlap turn some faces over, but each edge still has two.
            forth, back = order[:-1:2], order[1::2]
        self.start, self.end, self.first, self.second = (
            start[forth],
            end[forth],
            forth // 3,
            back // 3,
        )
        beyond = self.corners[self.second].mean(axis=1) - vertices[self.start]
        self.concave = (self.units[self.first] * beyond).sum(axis=1) > self.slack

    def basins(self, up: np.ndarray) -> Iterator[_Basin]:
        heights, count = self.vertices @ up, len(self.vertices)
        drop = heights[self.start] - heights[self.end]
        pits = np.zeros(count, bool)
        pits[self.start[self.concave]] = pits[self.end[self.concave]] = True
        pits[self.start[drop > self.slack]] = pits[self.end[drop < -self.slack]] = False
        pits &= np.bincount(self.triangles.ravel(), np.repeat(self.normals @ up, 3), count) > 0
        if not pits.any():
            return
        levels = self._spill_levels(heights, heights < heights[pits].min() - self.slack)
        under = heights < levels - self.slack
        linked = under[self.start] & under[self.end]
        labels = np.where(under, components(count, self.start[linked], self.end[linked]), -1)
        by_face = labels[self.triangles].max(axis=1)
        order = np.argsort(by_face, kind="stable")
        ranked = by_face[order]
        for label in np.unique(labels[pits & under]):
            faces = order[np.searchsorted(ranked, label) : np.searchsorted(ranked, label, "right")]
            corners, own = self.corners[faces], self.triangles[faces]
            level = levels[own[under[own]]].min()
            filled = clipped(corners, corners @ up - level + self.slack)
            if (volume := -cones(filled - corners[0, 0]).sum()) > self.least:
                yield _Basin(volume, faces, up, level)

    def _spill_levels(self, heights: np.ndarray, outside: np.ndarray) -> np.ndarray:
        """By vertex: the least height to which water must rise to get there along the edges.

        Such paths lie in the minimum spanning tree, rooted in the vertices known to be outside.
        """
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

        root, order = len(heights), np.argsort(heights)
        lowest = order[np.unique(shells_of(self.triangles)[order], return_index=True)[1]]
        seeds = np.union1d(np.flatnonzero(outside), lowest)
        a, b = np.append(self.start, seeds), np.append(self.end, np.full(len(seeds), root))
        raised = np.append(heights, heights.min())
        weights = np.maximum(raised[a], raised[b]) - heights.min() + self.slack
        links = coo_array((weights, (a.astype(np.int32), b.astype(np.int32))), (root + 1,) * 2)
        parents = breadth_first_order(minimum_spanning_tree(links), root, directed=False)[1]
        parents[parents < 0] = root
        while (parents != root).any():
            raised, parents = np.maximum(raised, raised[parents]), parents[parents]
        return raised[:-1]

    def hold(self, basin: _Basin, taken: np.ndarray) -> Hold:
        faces = self._with_walls(basin, taken)
        shells = shells_of(self.triangles)[self.triangles[:, 0]]
        starts, ends = self._rim(faces)
        lid = self._lid(starts, ends)
        air = np.concatenate([lid, self.corners[faces, ::-1]])
        # What lies loose in the hold is dry too.
        for shell in np.setdiff1d(shells, shells[faces | taken]):
            if winding(air - self.corners[shells == shell].mean(axis=(0, 1))) > 0.5:
                faces |= shells == shell
        air = np.concatenate([lid, self.corners[faces, ::-1]])
        return Hold(faces, self.vertices[starts], lid, air)

    def _with_walls(self, basin: _Basin, taken: np.ndarray) -> np.ndarray:
        """The basin, the walls that rise from it to a ridge or a deck, and what stands within."""
        first, second, count = self.first, self.second, len(self.triangles)
        faces = np.zeros(count, bool)
        faces[basin.faces] = True
        upright = self.units @ basin.up
        high = ((self.corners @ basin.up).min(axis=1) > basin.level - self.slack) & ~taken
        allowed = faces | (high & (upright < _LEVEL))
        sideways = self.units - np.outer(upright, basin.up)
        ridges = ~self.concave & ((sideways[first] * sideways[second]).sum(axis=1) < -0.05)
        linked = allowed[first] & allowed[second] & ~ridges
        labels = components(count, first[linked], second[linked])
        faces = np.isin(labels, labels[faces])
        linked = faces[first] == faces[second]
        labels = components(count, first[linked], second[linked])
        beside = np.isin(labels, labels[np.append(first[~linked], second[~linked])])
        return faces | (beside & ~np.isin(labels, labels[~high]))

    def _rim(self, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The edges round these faces, in the direction that the faces run them."""
        border, forward = faces[self.first] != faces[self.second], faces[self.first]
        starts, ends = np.where(forward, [self.start, self.end], [self.end, self.start])[:, border]
        return starts, ends

    def _lid(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """A fan of triangles over each opening."""
        loops = components(len(self.vertices), starts, ends)[starts]
        a, b = self.vertices[starts], self.vertices[ends]
        sums = np.column_stack([np.bincount(loops, x) for x in a.T])
        return np.stack([a, b, sums[loops] / np.bincount(loops)[loops, None]], axis=1)

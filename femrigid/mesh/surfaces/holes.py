"""Cap the holes in a surface, and take away the sheets that bound nothing."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from femrigid.mesh.arrays import groups
from femrigid.mesh.polygons import areas_of, cone_volumes, edges_of, first_alike
from femrigid.mesh.surfaces.patches import Patches
from femrigid.mesh.surfaces.seams import MOST_FREE_EDGES

# Taking a sheet away may free the edges of the next.
_MOST_ROUNDS = 8


@dataclass
class Repairs:
    """What was done to close a surface.

    `uncertain` estimates the volume, m³, that another way of closing it might gain or lose.
    """

    widest_gap: float = 0.0
    holes: int = 0
    stray_faces: int = 0
    stray_area: float = 0.0
    uncertain: float = 0.0

    def __str__(self) -> str:
        done = {
            f"gaps of up to {self.widest_gap:.1g} m were closed": self.widest_gap,
            f"{self.holes} small hole(s) were capped": self.holes,
            f"{self.stray_faces} stray or doubled face(s) were left out": self.stray_faces,
        }
        return ", ".join(text for text, amount in done.items() if amount)

    def add_cap(self, rim: np.ndarray, corners: np.ndarray) -> None:
        """A cap (m, 3, 3) over a loop (k, 3) might as well bulge by the width of its hole."""
        area = areas_of(corners).sum()
        width = 4 * area / np.linalg.norm(rim - np.roll(rim, 1, axis=0), axis=1).sum()
        self.holes += 1
        self.uncertain += area * width

    def leave_out(self, corners: np.ndarray) -> None:
        self.stray_faces += len(corners)
        self.stray_area += areas_of(corners).sum()


def capped(points: np.ndarray, triangles: np.ndarray, repairs: Repairs) -> np.ndarray:
    """The triangles, with caps and without sheets. Free edges stay only in a tangled surface."""
    for _ in range(_MOST_ROUNDS):
        once, distinct_of = np.unique(first_alike(triangles), return_inverse=True)
        patches = Patches(triangles[once])
        if not len(patches.free_edges):
            break
        sheets, caps = _sheets_and_caps(points, patches, repairs)
        stray = sheets[patches.labels]
        repairs.leave_out(points[patches.triangles[stray]])
        triangles = np.vstack([triangles[~stray[distinct_of]], *caps])
    return triangles


def capped_by_winding(points: np.ndarray, triangles: np.ndarray, repairs: Repairs) -> np.ndarray:
    """Triangles with as many half-edges along each edge as against it.

    This trusts the file's winding: two faces that are wound against each other cancel.
    """
    rising = (triangles < np.roll(triangles, 1, axis=1)).sum(axis=1) == 1
    net = np.bincount(first_alike(triangles), np.where(rising, 1, -1))
    faces = np.flatnonzero(net)
    agrees = rising[faces] == (net[faces] > 0)
    triangles = np.where(agrees[:, None], triangles[faces], triangles[faces, ::-1])
    edges = edges_of(triangles)
    net = np.bincount(first_alike(edges), np.sign(edges[:, 1] - edges[:, 0])).astype(int)
    rim = np.repeat(np.sort(edges[: len(net)], axis=1), np.abs(net), axis=0)
    if len(rim) > MOST_FREE_EDGES:
        return triangles
    rim = np.where(np.repeat(net, np.abs(net))[:, None] > 0, rim, rim[:, ::-1])
    caps = []
    for loop in _loops(rim, directed=True):
        caps.append(_cap(points, loop))
        repairs.add_cap(points[loop], points[caps[-1]])
    return np.vstack([triangles, *caps])


def enclosed_by_sheet(corners: np.ndarray) -> float:
    """The volume between triangles (m, 3, 3), wound alike, and the centre of their area."""
    areas = areas_of(corners)
    centre = areas @ corners.mean(axis=1) / max(areas.sum(), 1e-300)
    tip = np.broadcast_to(centre, (1, 3, 3))
    return abs(cone_volumes(np.vstack([tip, corners]), np.zeros(1 + len(corners), int)).sum())


def _sheets_and_caps(
    points: np.ndarray, patches: Patches, repairs: Repairs
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Which patches are sheets, and the caps for the holes in the others.

    An open patch is a sheet if its caps would be over half as large as itself.
    """
    labels, rim = patches.labels, patches.rim
    faces_of = dict(groups(labels))
    sheets, caps = np.zeros(len(faces_of), bool), []
    for label, members in groups(labels[rim // 3]):
        edges = patches.edges[rim[members]]
        free = set(map(frozenset, edges[patches.uses[rim[members]] == 1].tolist()))
        if not free:
            continue
        loops = [
            loop
            for loop in _loops(edges)
            if not free.isdisjoint(map(frozenset, zip(loop, loop[1:] + loop[:1], strict=True)))
        ]
        covers = [_cap(points, loop) for loop in loops]
        own = patches.oriented[faces_of[label]]
        if 2 * sum(areas_of(points[cover]).sum() for cover in covers) < areas_of(points[own]).sum():
            caps += covers
            for loop, cover in zip(loops, covers, strict=True):
                repairs.add_cap(points[loop], points[cover])
        else:
            sheets[label] = True
            pillow = Patches(np.vstack([own, *covers])).oriented
            repairs.uncertain += enclosed_by_sheet(points[pillow])
    return sheets, caps


def _loops(edges: np.ndarray, directed: bool = False) -> Iterator[list[int]]:
    """Simple closed paths that use up edges (k, 2), of which an even number meet at any vertex.

    They run against the edges where they can, so that a cap is wound like its neighbours.
    """
    neighbours: dict[int, list[int]] = defaultdict(list)
    for start, end in edges.tolist():
        neighbours[end].append(start)
        if not directed:
            neighbours[start].insert(0, end)
    for first in neighbours:
        path, place = [first], {first: 0}
        while neighbours[path[-1]]:
            vertex = neighbours[path[-1]].pop()
            if not directed:
                neighbours[vertex].remove(path[-1])
            if vertex in place:
                yield path[place[vertex] :]
                while path[-1] != vertex:
                    del place[path.pop()]
            else:
                place[vertex] = len(path)
                path.append(vertex)


def _cap(points: np.ndarray, loop: list[int]) -> np.ndarray:
    """Triangles (k - 2, 3) over a loop. The shortest chord goes first, which zips up a crack."""
    places, count = points[loop].tolist(), len(loop)
    before = {i: (i - 1) % count for i in range(count)}
    after = {i: (i + 1) % count for i in range(count)}

    def ear(i: int) -> tuple[float, int, int, int]:
        return math.dist(places[before[i]], places[after[i]]), before[i], i, after[i]

    ears, triangles = sorted(map(ear, range(count))), []
    while len(after) > 2:
        _, a, b, c = heapq.heappop(ears)
        if after.get(a) == b and after.get(b) == c:
            triangles.append((loop[a], loop[b], loop[c]))
            after[a], before[c] = c, a
            del after[b]
            heapq.heappush(ears, ear(a))
            heapq.heappush(ears, ear(c))
    return np.array(triangles, np.intp).reshape(-1, 3)

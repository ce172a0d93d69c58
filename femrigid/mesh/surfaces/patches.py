"""The patches of a surface: sets of faces that join along edges with exactly two faces."""

from functools import cached_property

import numpy as np

from femrigid.mesh.polygons import components, edges_of, first_alike


class Patches:
    """How distinct triangles (m, 3) hang together. Half-edge 3i + k starts at corner k of face i.

    Attributes
    ----------
    edges : (3m, 2), the vertices of each half-edge.
    edge : (3m,), the first half-edge that joins the same vertices.
    uses : (3m,), the number of faces on that edge. A free edge has one.
    """

    def __init__(self, triangles: np.ndarray) -> None:
        self.triangles, self.edges = triangles, edges_of(triangles)
        self.edge = first_alike(self.edges)
        self.uses = np.bincount(self.edge)[self.edge]

    @property
    def free_edges(self) -> np.ndarray:
        return self.edges[self.uses == 1]

    @cached_property
    def labels(self) -> np.ndarray:
        """(m,): the patch of each face, counted from 0."""
        return np.unique(self._sides.min(axis=0), return_inverse=True)[1]

    @cached_property
    def oriented(self) -> np.ndarray:
        """(m, 3): the triangles, wound one way within each patch."""
        front, back = self._sides
        return np.where((front > back)[:, None], self.triangles[:, ::-1], self.triangles)

    @cached_property
    def rim(self) -> np.ndarray:
        """The half-edges where a patch ends. It may pass through an edge that others meet."""
        loose = np.flatnonzero(self.uses != 2)
        same = first_alike(np.column_stack([self.edge[loose], -1 - self.labels[loose // 3]]))
        return loose[(np.bincount(same, minlength=len(loose)) % 2 == 1)]

    @cached_property
    def _sides(self) -> np.ndarray:
        """(2, m): labels that are the same for fronts and backs that lie on one side of a patch."""
        later = np.flatnonzero((self.uses == 2) & (self.edge != np.arange(len(self.edge))))
        first = self.edge[later]
        clash = self.edges[later, 0] == self.edges[first, 0]
        here, there = 2 * (first // 3), 2 * (later // 3) + clash
        sides = components(
            2 * len(self.triangles), np.append(here, here + 1), np.append(there, there ^ 1)
        )
        return sides.reshape(-1, 2).T

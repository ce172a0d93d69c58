"""The six-node faces of a Tet10 mesh, and the loads that tractions on them put on its nodes."""

from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from femrigid.fem.tet_integrals import Rule, rule_at
from femrigid.mesh.arrays import first_equal
from femrigid.mesh.cells import KINDS
from femrigid.spatial import rigid_map

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TET = KINDS["tetra10"]
# Three corners, wound outward, and then the middle of the edge that leaves each.
_FACES = [(a, b, c, *map(_TET.node_between, [(a, b), (b, c), (c, a)])) for a, b, c in _TET.faces]
_BASE = [0, 1, 2, 4, 5, 6]  # such a face, at zeta = 0
# The four flat triangles through the nodes of a face.
_QUARTERS = [(0, 3, 5), (1, 4, 3), (2, 5, 4), (3, 4, 5)]


def faces_of(tets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nodes (4 cells, 6) of each cell's faces, and for each the first face that equals it."""
    faces = tets[:, np.array(_FACES)].reshape(-1, 6)
    return faces, first_equal(np.sort(faces[:, :3]))


def outer_faces(tets: np.ndarray) -> np.ndarray:
    """The nodes (faces, 6) of the faces that belong to one cell only."""
    faces, first = faces_of(tets)
    return faces[np.bincount(first)[first] == 1]


def skin(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nodes (k,) of some faces, and flat triangles (4 faces, 3) that index those."""
    nodes, triangles = np.unique(faces[:, np.array(_QUARTERS)], return_inverse=True)
    return nodes, triangles.reshape(-1, 3)


@cache
def _rule() -> Rule:
    """A Gauss rule on a square that is collapsed onto the triangle, exact to degree 6."""
    roots, weights = np.polynomial.legendre.leggauss(4)
    u, v = (axis.ravel() for axis in np.meshgrid(*[(roots + 1) / 2] * 2))
    weight = np.outer(weights, weights).ravel() * (1 - v) / 4
    whole = rule_at(np.column_stack([u * (1 - v), v, 0 * u]), weight)
    return Rule(weight, whole.shapes[:, _BASE], whole.derivatives[:, _BASE, :2])


class Faces:
    """Some faces, with their Gauss points.

    Attributes
    ----------
    nodes : (faces, 6).
    places : (faces, q, 3), m.
    normals : (faces, q, 3), m²: outward, and as long as the area that each point stands for.
    """

    def __init__(self, points: np.ndarray, nodes: np.ndarray) -> None:
        rule, first = _rule(), points[nodes[:, :1]]
        self.nodes, self._count, corners = nodes, len(points), points[nodes] - first
        self.places = first + rule.shapes @ corners
        along, across = (rule.derivatives[..., k] @ corners for k in range(2))
        self.normals = np.cross(along, across) * rule.weights[:, None]

    def nodal(self, forces: np.ndarray) -> np.ndarray:
        """Forces (faces, q, 3, k) at the Gauss points, as loads (n, 3, k) on all nodes."""
        flat = forces.reshape(self._shares.shape[1], -1)
        return (self._shares @ flat).reshape(self._count, *forces.shape[2:])

    def pressed(self, pressures: np.ndarray) -> np.ndarray:
        """The loads (n, 3, k), N, of pressures (faces, q, k), Pa."""
        return self.nodal(-self.normals[..., None] * pressures[:, :, None])

    @cached_property
    def _shares(self) -> "csr_array":
        from scipy.sparse import csr_array

        shapes = _rule().shapes
        points = np.arange(len(self.nodes) * len(shapes)).reshape(-1, len(shapes), 1)
        rows, columns, values = map(
            np.ravel, np.broadcast_arrays(self.nodes[:, None], points, shapes)
        )
        return csr_array((values, (rows, columns)), shape=(self._count, points.size))


class Patch:
    """Faces that take a force as an even traction, and a torque as a linear one.

    Attributes
    ----------
    key : equal for the same faces.
    centre : (3,), m: the centroid of their area.
    moments : (3, 3), m²: the mean of arm armᵀ from there.
    """

    def __init__(self, points: np.ndarray, nodes: np.ndarray) -> None:
        self.key, self._faces = nodes.tobytes(), Faces(points, nodes)
        areas = np.linalg.norm(self._faces.normals, axis=-1)
        self._fractions = areas / areas.sum()
        first = points[nodes[0, 0]]
        self.centre = first + np.tensordot(self._fractions, self._faces.places - first)
        self._arms = arms = self._faces.places - self.centre
        self.moments = np.einsum("fq,fqi,fqj->ij", self._fractions, arms, arms)

    @property
    def inertia(self) -> np.ndarray:
        """(3, 3), m²: that of a unit mass on the faces, about their centre."""
        return self.moments.trace() * np.eye(3) - self.moments

    def unit_loads(self) -> np.ndarray:
        """(n, 3, 6): those of a unit force at the centre along each axis, then of a unit torque.

        Times a displacement, they give the faces' mean shift and turn.
        """
        tractions = rigid_map(self._arms) * self._fractions[..., None, None]
        tractions[..., 3:] = tractions[..., 3:] @ np.linalg.inv(self.inertia)
        return self._faces.nodal(tractions)

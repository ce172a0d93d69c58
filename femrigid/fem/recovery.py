"""From displacements to the stress at the nodes."""

from functools import cached_property

import numpy as np

from femrigid import _checks as checks
from femrigid._numba.cache import announcing
from femrigid.fem.solid import VOIGT
from femrigid.fem.tet_integrals import cell_geometry, rule_at
from femrigid.mesh.arrays import first_equal, run_starts
from femrigid.mesh.cells import KINDS
from femrigid.mesh.mesh import Mesh

# The four Gauss points of a tet, in barycentric coordinates. Stress is most exact there.
_GAUSS = (5 - 5**0.5) / 20 + np.eye(4) / 5**0.5
_NUMBERS = 2**22  # in the gradients at a time
# A point on a round surface lies outside the flat faces: allow this fraction of a cell's height.
_OUTSIDE = 0.1


def hooke(gradients: np.ndarray, lame: np.ndarray, shear: np.ndarray) -> np.ndarray:
    """The stress (m, ..., 3, 3, k), Pa, from such gradients of displacements and (m,) constants."""
    lame, shear = (x.reshape(-1, *[1] * (gradients.ndim - 1)) for x in (lame, shear))
    swelling = np.einsum("...iik->...k", gradients)[..., None, None, :] * np.eye(3)[..., None]
    return lame * swelling + shear * (gradients + gradients.swapaxes(-2, -3))


def von_mises(tensor: np.ndarray) -> np.ndarray:
    """Pa, from tensors (..., 6)."""
    xx, yy, zz, yz, xz, xy = np.moveaxis(tensor, -1, 0)
    normal = (xx - yy) ** 2 + (yy - zz) ** 2 + (zz - xx) ** 2
    return np.sqrt(normal / 2 + 3 * (yz * yz + xz * xz + xy * xy))


class Recovery:
    """Stress goes from each cell's Gauss points to its nodes, and is averaged there by volume.

    Stress jumps where two materials meet, so a node has a *sample* for each of its materials.

    Attributes
    ----------
    nodes : (samples,), ascending: the node of each.
    """

    def __init__(self, mesh: Mesh, material: np.ndarray) -> None:
        from scipy.sparse import csr_array

        self.mesh, count = mesh, len(mesh.tets)
        kinds = first_equal(np.ascontiguousarray(material.T + 0.0).view(np.int64))
        keys, samples = np.unique(mesh.tets * count + kinds[:, None], return_inverse=True)
        self.nodes, self._material = keys // count, material[:, keys % count]
        self._samples = samples.reshape(count, 10)
        with announcing():
            rule = rule_at(_GAUSS[:, 1:], np.full(4, 0.25))
            volumes, gradients = cell_geometry(mesh, np.arange(count), rule)
        self._gradients = gradients.reshape(count, 4, 10, 3).swapaxes(2, 3).reshape(count, 12, 10)
        volumes = volumes.sum(axis=1, keepdims=True).repeat(10, axis=1)
        shares = volumes / np.bincount(samples.ravel(), volumes.ravel())[self._samples]
        weights = shares[..., None] * (KINDS["tetra10"].straight @ np.linalg.inv(_GAUSS))
        points = np.arange(4 * count).reshape(count, 1, 4)
        rows, columns = map(np.ravel, np.broadcast_arrays(self._samples[..., None], points))
        self._mean = csr_array((weights.ravel(), (rows, columns)), shape=(len(keys), 4 * count))

    def stresses(self, fields: np.ndarray) -> np.ndarray:
        """(k, samples, 6), Pa, from displacements (k, n, 3), m."""
        found, tets = np.empty((len(fields), len(self.nodes), 6)), self.mesh.tets
        step = max(1, _NUMBERS // (36 * len(tets)))
        for first in range(0, len(fields), step):
            some = np.moveaxis(fields[first : first + step], 0, 2).reshape(fields.shape[1], -1)
            gradients = self._mean @ (self._gradients @ some[tets]).reshape(4 * len(tets), -1)
            tensors = hooke(gradients.reshape(len(self.nodes), 3, 3, -1), *self._material)
            found[first : first + step] = np.moveaxis(tensors[:, *VOIGT], 2, 0)
        return found

    def greatest(self, values: np.ndarray) -> np.ndarray:
        """(..., n): the greatest of each node's values (..., samples); 0 where it has none."""
        if self._is_plain:
            return values
        found, starts = (
            np.zeros((*values.shape[:-1], len(self.mesh.points))),
            run_starts(self.nodes),
        )
        found[..., self.nodes[starts]] = np.maximum.reduceat(values, starts, axis=-1)
        return found

    def at_nodes(self, tensors: np.ndarray) -> np.ndarray:
        """(k, n, 6): of each node's tensors (k, samples, 6), that of most von Mises stress."""
        if self._is_plain:
            return tensors
        values, found = von_mises(tensors), np.zeros((len(tensors), len(self.mesh.points), 6))
        frames, samples = np.nonzero(values == self.greatest(values)[:, self.nodes])
        found[frames, self.nodes[samples]] = tensors[frames, samples]
        return found

    def locate(self, point: np.ndarray, what: str) -> tuple[np.ndarray, np.ndarray]:
        """The samples (10,) of the cell that holds a point, and their weights there."""
        nodes = self.mesh.points[self.mesh.tets] - point
        edges = (nodes[:, 1:4] - nodes[:, :1]).mT
        places = -(np.linalg.pinv(edges) @ nodes[:, 0, :, None])[..., 0]
        cells = np.argsort(-_barycentric(places).min(axis=1))[:16]
        nodes, places = nodes[cells], places[cells]
        for _ in range(8):  # Newton's method, for curved cells
            rule = rule_at(places := places.clip(-1, 2), np.zeros(0))
            misses = (rule.shapes[:, None] @ nodes).mT
            places = places - (np.linalg.pinv(nodes.mT @ rule.derivatives) @ misses)[..., 0]
        depths = _barycentric(places).min(axis=1)
        if not depths[best := depths.argmax()] > -_OUTSIDE:
            raise checks.refuse(
                what, point, "That is outside the solid. Give it in the mesh's axes."
            )
        inside = np.maximum(_barycentric(places)[best], 0.0)
        shapes = rule_at(inside[None, 1:] / inside.sum(), np.zeros(0)).shapes[0]
        return self._samples[cells[best]], shapes

    @cached_property
    def _is_plain(self) -> bool:
        return np.array_equal(self.nodes, np.arange(len(self.mesh.points)))


def _barycentric(places: np.ndarray) -> np.ndarray:
    return np.column_stack([1 - places.sum(axis=1), places])

"""Sums of the rigid mass matrix over cells.

A sum has the ten distinct entries at unit density, about a chosen origin: the volume, the first
moments Sx, Sy, Sz, and Ixx, Iyy, Izz, Ixy, Ixz, Iyz with negative products.
"""

import numpy as np

from femrigid._numba.jit import cached
from femrigid.errors import MeshError
from femrigid.generated.tet4 import rigid_mass
from femrigid.mesh.boundary import is_curved
from femrigid.mesh.cells import KINDS
from femrigid.mesh.mesh import Mesh

# Cells are summed in batches, and the batches pairwise, so rounding does not grow with the mesh.
# Keep that order: stored sweeps know a case that holds a body by every bit of its inertia.
_BATCH = 512
# Meshers leave a few curved cells slightly folded, which cancels between neighbours.
_MOST_FOLDED_FRACTION = 0.01


def rigid_mass_sums(mesh: Mesh, origin: np.ndarray, chosen: np.ndarray | None = None) -> np.ndarray:
    """(10,): the sum about `origin` over all cells, or those of a mask."""
    places = mesh.points - origin
    total, folded, start = np.zeros(10), 0.0, 0
    for name, nodes in mesh.cells.items():
        kind, stop = KINDS[name], start + len(nodes)
        if chosen is not None:
            nodes = nodes[chosen[start:stop]]
        start = stop
        if name == "tetra10":
            curved = is_curved(kind, mesh.points, nodes)
            total += _over_tets(places, nodes[~curved])
            nodes = nodes[curved]
        if name == "tetra":
            total += _over_tets(places, nodes)
        elif len(nodes):
            sums = np.zeros((11, 1 + len(nodes) // _BATCH))
            _sum_mapped_cells(places, _read_only(nodes), *kind.rule, sums)
            total += sums[:10].sum(axis=1)
            folded += sums[10].sum()
    if folded > _MOST_FOLDED_FRACTION * total[0]:
        raise MeshError(
            f"{mesh.label}: cells fold through themselves, by {folded:.3g} m³ in a volume of "
            f"{total[0]:.3g} m³. Check the order of their nodes, or mesh the part again."
        )
    return total


def _over_tets(places: np.ndarray, tets: np.ndarray) -> np.ndarray:
    sums = np.zeros((10, 1 + len(tets) // _BATCH))
    _sum_tets(places, _read_only(tets), sums)
    return sums.sum(axis=1)


def _read_only(nodes: np.ndarray) -> np.ndarray:
    """One array type for every call, so that a kernel compiles once. Unsigned indexes faster."""
    view = np.ascontiguousarray(nodes).view(np.uintp)
    view.flags.writeable = False
    return view


@cached
def _sum_tets(places: np.ndarray, tets: np.ndarray, sums: np.ndarray) -> None:
    for tet in range(len(tets)):
        a, b, c, d = tets[tet, 0], tets[tet, 1], tets[tet, 2], tets[tet, 3]
        entries = rigid_mass(
            places[a, 0], places[a, 1], places[a, 2],
            places[b, 0], places[b, 1], places[b, 2],
            places[c, 0], places[c, 1], places[c, 2],
            places[d, 0], places[d, 1], places[d, 2],
        )  # fmt: skip
        for entry in range(10):
            sums[entry, tet // _BATCH] += entries[entry]


@cached
def _sum_mapped_cells(
    places: np.ndarray, cells: np.ndarray, weights: np.ndarray, shapes: np.ndarray, sums: np.ndarray
) -> None:
    """Gauss quadrature over each cell's own map. Row 10 gets the volume where det J < 0."""
    for cell in range(len(cells)):
        base, batch = cells[cell, 0], cell // _BATCH
        volume = sx = sy = sz = xx = yy = zz = xy = xz = yz = unsigned = 0.0
        for q in range(len(weights)):
            x, y, z = places[base, 0], places[base, 1], places[base, 2]
            ax = ay = az = bx = by = bz = cx = cy = cz = 0.0
            for k in range(1, cells.shape[1]):
                node = cells[cell, k]
                dx = places[node, 0] - places[base, 0]
                dy = places[node, 1] - places[base, 1]
                dz = places[node, 2] - places[base, 2]
                n, a, b, c = shapes[q, k, 0], shapes[q, k, 1], shapes[q, k, 2], shapes[q, k, 3]
                x, y, z = x + n * dx, y + n * dy, z + n * dz
                ax, ay, az = ax + a * dx, ay + a * dy, az + a * dz
                bx, by, bz = bx + b * dx, by + b * dy, bz + b * dz
                cx, cy, cz = cx + c * dx, cy + c * dy, cz + c * dz
            dv = weights[q] * (
                ax * (by * cz - bz * cy) + ay * (bz * cx - bx * cz) + az * (bx * cy - by * cx)
            )
            volume, unsigned = volume + dv, unsigned + abs(dv)
            sx, sy, sz = sx + x * dv, sy + y * dv, sz + z * dv
            xx, yy, zz = xx + x * x * dv, yy + y * y * dv, zz + z * z * dv
            xy, xz, yz = xy + x * y * dv, xz + x * z * dv, yz + y * z * dv
        entries = (volume, sx, sy, sz, yy + zz, xx + zz, xx + yy, -xy, -xz, -yz)
        # A thin curved cell can be inside out although its corners are not.
        sign = 1.0 if volume >= 0 else -1.0
        for entry in range(10):
            sums[entry, batch] += sign * entries[entry]
        sums[10, batch] += (unsigned - abs(volume)) / 2

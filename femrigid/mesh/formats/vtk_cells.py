"""VTK's types of cell, as both its formats list them."""

import numpy as np

from femrigid.mesh.arrays import groups, windows
from femrigid.mesh.cells import KINDS, USE_LOWER_ORDER
from femrigid.mesh.contents import Contents
from femrigid.mesh.numbering import counted_from, through
from femrigid.mesh.source import CUT_OFF, Blame

STRIP, POLYGON, _PIXEL, _VOXEL = 6, 7, 8, 11
# The kinds that each type may be. Types 71 to 73 are Lagrange cells of any order, and Gmsh gives
# type 14 to all its pyramids.
_SOLIDS = {10: "tetra", 24: "tetra10", 71: "tetra tetra10 tetra20"}
_SOLIDS |= {14: "pyramid pyramid13 pyramid14", 27: "pyramid13"}
_SOLIDS |= {13: "wedge", 26: "wedge15", 32: "wedge18", 73: "wedge wedge18 wedge40"}
_SOLIDS |= {_VOXEL: "hexahedron", 12: "hexahedron", 25: "hexahedron20", 29: "hexahedron27"}
_SOLIDS |= {72: "hexahedron hexahedron27 hexahedron64"}
# The number of nodes of each type without volume, if it is fixed.
_OTHERS = {1: 1, 3: 2, 5: 3, _PIXEL: 4, 9: 4, 21: 3, 22: 6, 23: 8, 28: 9}
_OTHERS |= dict.fromkeys((0, 2, 4, STRIP, POLYGON, 30, 34, 35, 36, 68, 69, 70, 75, 76, 77), 0)
_FLAT_FACES = (5, STRIP, POLYGON, _PIXEL, 9)


def add_cells(
    contents: Contents,
    points: np.ndarray,
    cells: tuple[np.ndarray, np.ndarray, np.ndarray],
    types: np.ndarray,
    blame: Blame,
) -> np.ndarray:
    """Add points and cells, given as node ids with each cell's start and length.

    Returns the rows of the solid cells, in their new order. Without any, the faces are added.
    """
    ids, starts, lengths = cells
    first, added = contents.add_points(points), [np.empty(0, np.intp)]
    by_type = list(groups(types))
    wanted = _SOLIDS if any(code in _SOLIDS for code, _ in by_type) else _FLAT_FACES
    for code, of_type in by_type:
        kinds = {KINDS[name].size: KINDS[name] for name in _SOLIDS.get(code, "").split()}
        for size, chosen in groups(lengths[of_type]):
            rows = of_type[chosen]
            if size not in kinds and _OTHERS.get(code) not in (0, size):
                remedy = CUT_OFF if code in _OTHERS else USE_LOWER_ORDER
                cause = f"a cell of type {code} with {size} nodes is unusable. {remedy}"
                raise blame(rows[0], cause)
            if code not in wanted or size < 3:
                continue
            nodes = windows(ids, starts[rows], size)
            nodes = counted_from(0, nodes, len(points), through(rows, blame))
            nodes += first
            if code in (_PIXEL, _VOXEL):
                nodes = nodes[:, [0, 1, 3, 2, 4, 5, 7, 6][:size]]
            if kinds:
                contents.add_cells(nodes, kinds[size])
                added.append(rows)
            else:
                contents.polygons.append(_strip_triangles(nodes) if code == STRIP else nodes)
    return np.concatenate(added)


def _strip_triangles(strips: np.ndarray) -> np.ndarray:
    """Every second triangle of a strip runs the other way round."""
    columns = [(i + i % 2, i + 1 - i % 2, i + 2) for i in range(strips.shape[1] - 2)]
    return strips[:, columns].reshape(-1, 3)

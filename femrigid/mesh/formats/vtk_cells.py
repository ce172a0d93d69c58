"""VTK's types of cell, as both its formats list them."""

import numpy as np

from femrigid.mesh.arrays import groups, windows
from femrigid.mesh.cells import SUPPORTED
from femrigid.mesh.contents import Contents
from femrigid.mesh.numbering import counted_from, through
from femrigid.mesh.source import CUT_OFF, Blame

_VOXEL = 11
# The numbers of nodes that each type may have. Types 71 to 73 are Lagrange cells of any order,
# and Gmsh gives type 14 to all its pyramids.
_SOLIDS = {10: (4,), 24: (10,), 14: (5, 13, 14), 27: (13,), 13: (6,), 26: (15,), 32: (18,)}
_SOLIDS |= {_VOXEL: (8,), 12: (8,), 25: (20,), 29: (27,), 71: (4, 10), 72: (8, 27), 73: (6, 18)}
_SMALL = {1: (1,), 3: (2,), 5: (3,), 8: (4,), 9: (4,), 21: (3,), 22: (6,), 23: (8,), 28: (9,)}
_OTHERS_WITHOUT_VOLUME = (0, 2, 4, 6, 7, 30, 34, 35, 36, 68, 69, 70, 75, 76, 77)


def add_solids(
    contents: Contents,
    points: np.ndarray,
    cells: tuple[np.ndarray, np.ndarray, np.ndarray],
    types: np.ndarray,
    blame: Blame,
) -> np.ndarray:
    """Add points and solid cells, given as node ids with each cell's start and length.

    Returns the rows of the cells that were added, in their new order.
    """
    ids, starts, lengths = cells
    first, added = contents.add_points(points), [np.empty(0, np.intp)]
    for code, of_type in groups(types):
        if code in _OTHERS_WITHOUT_VOLUME:
            continue
        for size, chosen in groups(lengths[of_type]):
            rows = of_type[chosen]
            if size not in (_SOLIDS | _SMALL).get(code, ()):
                remedy = CUT_OFF if code in _SMALL else f"Mesh with {SUPPORTED}."
                raise blame(
                    rows[0], f"a cell of type {code} with {size} nodes is unusable. {remedy}"
                )
            if code in _SOLIDS:
                nodes = windows(ids, starts[rows], size)
                nodes = counted_from(0, nodes, len(points), through(rows, blame))
                nodes += first
                contents.add_cells(nodes[:, [0, 1, 3, 2, 4, 5, 7, 6]] if code == _VOXEL else nodes)
                added.append(rows)
    return np.concatenate(added)

"""The order in which Gmsh lists the nodes of a cell."""

import numpy as np

from femrigid.mesh.cells import CellKind

# The corners that each later node lies between.
_SECOND_ORDER = {
    "tetra": "01 12 20 30 32 31",
    "pyramid": "01 03 04 12 14 23 24 34 0123",
    "wedge": "01 02 03 12 14 25 34 35 45 0143 0253 1254",
    "hexahedron": "01 03 04 12 15 23 26 37 45 47 56 67 0123 0154 0374 1265 2376 4567 01234567",
}
# The place of each node in the reference cell, in thirds. Pyramids are in our order already.
_THIRD_ORDER = {
    "tetra": "000 300 030 003 100 200 210 120 020 010 002 001 012 021 102 201 110 101 011 111",
    "wedge": "000 300 030 003 303 033 100 200 010 020 001 002 210 120 301 302 031 032 103 203 013 "
    "023 213 123 110 113 101 201 202 102 011 012 022 021 211 121 122 212 111 112",
    "hexahedron": "000 300 330 030 003 303 333 033 100 200 010 020 001 002 310 320 301 302 230 130 "
    "331 332 031 032 103 203 013 023 313 323 233 133 110 120 220 210 101 201 202 102 011 012 022 "
    "021 311 321 322 312 231 131 132 232 113 213 223 123 111 211 221 121 112 212 222 122",
}


def from_gmsh_order(kind: CellKind, nodes: np.ndarray) -> np.ndarray:
    """Cells (m, k) with their nodes in VTK's order."""
    if kind.order == 2:
        return nodes[:, kind.order_from(_SECOND_ORDER[kind.shape])]
    if kind.order == 3 and kind.shape in _THIRD_ORDER:
        return nodes[:, kind.order_from_lattice(_THIRD_ORDER[kind.shape])]
    return nodes

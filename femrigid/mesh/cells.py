"""The kinds of solid cell: their nodes, in VTK's order, their faces and their maps."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

Corners = tuple[int, ...]


def corner_groups(text: str) -> tuple[Corners, ...]:
    """Read "01 12" as ((0, 1), (1, 2))."""
    return tuple(tuple(map(int, word)) for word in text.split())


# The corners of each shape in its reference cell, and its faces, wound outward.
_SHAPES = {
    "tetra": ("000 100 010 001", "021 013 123 203"),
    "pyramid": ("000 100 110 010 001", "0321 014 124 234 304"),
    "wedge": ("000 100 010 001 101 011", "021 345 0143 1254 2035"),
    "hexahedron": ("000 100 110 010 001 101 111 011", "0321 4567 0154 1265 2376 3047"),
}


@dataclass(frozen=True)
class CellKind:
    """A shape, and for each node after its corners the corners that the node lies between."""

    shape: str
    between: tuple[Corners, ...] = ()

    @cached_property
    def corners(self) -> int:
        return len(_SHAPES[self.shape][0].split())

    @property
    def size(self) -> int:
        return self.corners + len(self.between)

    @property
    def name(self) -> str:
        """The name that meshio has for this kind."""
        return f"{self.shape}{self.size}" if self.between else self.shape

    @cached_property
    def faces(self) -> tuple[Corners, ...]:
        return corner_groups(_SHAPES[self.shape][1])

    @cached_property
    def straight(self) -> np.ndarray:
        """(size, corners) weights that place the nodes of a cell with straight edges."""
        identity = np.eye(self.corners)
        return np.vstack([identity, *(identity[list(group)].mean(0) for group in self.between)])

    @cached_property
    def mirrored(self) -> list[int]:
        """The order of nodes that turns a cell inside out."""
        places = self._reference.tolist()
        return [places.index([y, x, z]) for x, y, z in places]

    def node_between(self, corners: Corners) -> int | None:
        groups = [set(group) for group in self.between]
        return self.corners + groups.index(set(corners)) if set(corners) in groups else None

    def order_from(self, between: str) -> list[int]:
        """The columns that give VTK's order, from a format that lists the later nodes so."""
        theirs = [set(group) for group in corner_groups(between)]
        later = [self.corners + theirs.index(set(group)) for group in self.between]
        return [*range(self.corners), *later]

    @cached_property
    def rule(self) -> tuple[np.ndarray, np.ndarray]:
        """Gauss weights (q,), and shape functions with their three derivatives (q, size, 4).

        Every shape is a unit cube with some sides collapsed. There a map of order p has degree
        p in each coordinate, so x² det J has degree 5p - 1, and the rule is exact for it.
        """
        roots, weights = np.polynomial.legendre.leggauss(5 if self.between else 3)
        places = np.array(list(product((roots + 1) / 2, repeat=3)))
        weights = np.prod(list(product(weights / 2, repeat=3)), axis=1)
        nodal = np.linalg.inv(self._basis(self._nodes_in_cube()))
        # A tiny imaginary step differentiates a polynomial without cancellation.
        slopes = [self._basis(places + 1e-30j * axis).imag / 1e-30 for axis in np.eye(3)]
        return weights, np.stack([table @ nodal for table in (self._basis(places), *slopes)], -1)

    @cached_property
    def _reference(self) -> np.ndarray:
        return self.straight @ np.array(corner_groups(_SHAPES[self.shape][0]))

    def _nodes_in_cube(self) -> np.ndarray:
        x, y, z = self._reference.T
        spans = {
            "tetra": (1 - y - z, 1 - z),
            "pyramid": (1 - z, 1 - z),
            "wedge": (1 - y, 1.0),
            "hexahedron": (1.0, 1.0),
        }
        across, along = (np.maximum(span, 1e-300) for span in spans[self.shape])
        return np.column_stack([x / across, y / along, z])

    def _basis(self, places: np.ndarray) -> np.ndarray:
        """The polynomials that span the cell's map, at places (q, 3) in the unit cube."""
        u, v, w = places.T
        order = 2 if self.between else 1
        terms = {}
        for i, j, k in product(range(order + 1), repeat=3):
            degree, shrink_v, shrink_w = {
                "tetra": (i + j + k, i, i + j),
                "pyramid": (max(i, j) + k, 0, max(i, j)),
                "wedge": (i + j, i, 0),
                "hexahedron": (0, 0, 0),
            }[self.shape]
            if degree <= order:
                terms[i, j, k] = u**i * v**j * w**k * (1 - v) ** shrink_v * (1 - w) ** shrink_w
        if len(terms) > self.size:
            # Without nodes on faces, the terms that are quadratic in two directions go.
            for i, j, k in list(terms):
                directions = (i + j, k) if self.shape == "wedge" else (i, j, k)
                if directions.count(2) > 1:
                    del terms[i, j, k]
        return np.column_stack(list(terms.values()))


def _kinds(shape: str, *further_nodes: str) -> list[CellKind]:
    counts = range(len(further_nodes) + 1)
    return [CellKind(shape, corner_groups(" ".join(further_nodes[:count]))) for count in counts]


KINDS = {
    kind.name: kind
    for kind in (
        *_kinds("tetra", "01 12 20 03 13 23"),
        *_kinds("pyramid", "01 12 23 30 04 14 24 34", "0123"),
        *_kinds("wedge", "01 12 20 34 45 53 03 14 25", "0143 1254 2035"),
        *_kinds(
            "hexahedron",
            "01 12 23 30 45 56 67 74 04 15 26 37",
            "0374 1265 0154 3267 0123 4567 01234567",
        ),
    )
}

# No two kinds have the same number of nodes.
KIND_OF_SIZE = {kind.size: kind for kind in KINDS.values()}

SUPPORTED = "tetrahedra, hexahedra, wedges and pyramids of first or second order"

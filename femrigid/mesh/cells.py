"""The kinds of solid cell: their nodes, in VTK's order, their faces and their maps."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, product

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
    """A shape, and for each node after its corners the corners whose mean is its straight place.

    A corner that is listed twice counts twice.
    """

    shape: str
    order: int = 1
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
        places = self.reference.tolist()
        return [places.index([y, x, z]) for x, y, z in places]

    def node_between(self, corners: Corners) -> int | None:
        groups = [set(group) for group in self.between]
        return self.corners + groups.index(set(corners)) if set(corners) in groups else None

    def order_from(self, between: str) -> list[int]:
        """The columns that give VTK's order, from a format that lists the later nodes so."""
        theirs = [set(group) for group in corner_groups(between)]
        later = [self.corners + theirs.index(set(group)) for group in self.between]
        return [*range(self.corners), *later]

    def node_at(self, place: np.ndarray) -> int:
        """The node nearest to a place (3,) in the reference cell."""
        return int(np.linalg.norm(self.reference - place, axis=1).argmin())

    def order_from_lattice(self, places: str) -> list[int]:
        """The columns that give VTK's order, from a format whose nodes lie at these places.

        Each word is a place in the reference cell, in steps of 1 / order.
        """
        theirs = [self.node_at(place) for place in np.array(corner_groups(places)) / self.order]
        return np.argsort(theirs).tolist()

    @cached_property
    def rule(self) -> tuple[np.ndarray, np.ndarray]:
        """Gauss weights (q,), and shape functions with their three derivatives (q, size, 4).

        Every shape is a unit cube with some sides collapsed. There a map of order p has degree
        p in each coordinate, so x² det J has degree 5p - 1, and the rule is exact for it.
        """
        roots, weights = np.polynomial.legendre.leggauss((5 * self.order + 1) // 2)
        places = np.array(list(product((roots + 1) / 2, repeat=3)))
        weights = np.prod(list(product(weights / 2, repeat=3)), axis=1)
        nodal = self._nodal()
        # A tiny imaginary step differentiates a polynomial without cancellation.
        derivatives = [self._basis(places + 1e-30j * axis).imag / 1e-30 for axis in np.eye(3)]
        tables = (self._basis(places), *derivatives)
        return weights, np.stack([table @ nodal for table in tables], -1)

    @cached_property
    def reference(self) -> np.ndarray:
        """(size, 3): the places of the nodes in the reference cell."""
        places = self.straight @ np.array(corner_groups(_SHAPES[self.shape][0]))
        return np.round(places * self.order) / self.order

    def shape_functions(self, places: np.ndarray) -> np.ndarray:
        """(q, size): their values at places (q, 3) in the reference cell."""
        return self._basis(self._in_cube(places)) @ self._nodal()

    def _nodal(self) -> np.ndarray:
        return np.linalg.inv(self._basis(self._in_cube(self.reference)))

    def _in_cube(self, places: np.ndarray) -> np.ndarray:
        x, y, z = places.T
        spans = {
            "tetra": (1 - y - z, 1 - z),
            "pyramid": (1 - z, 1 - z),
            "wedge": (1 - y, 1.0),
            "hexahedron": (1.0, 1.0),
        }
        # Where a side has collapsed, any place along it will do.
        across, along = (np.where(span > 1e-9, span, 1.0) for span in spans[self.shape])
        return np.column_stack([x / across, y / along, z])

    def _basis(self, places: np.ndarray) -> np.ndarray:
        """The polynomials that span the cell's map, at places (q, 3) in the unit cube."""
        u, v, w = places.T
        terms = {}
        for i, j, k in product(range(self.order + 1), repeat=3):
            degree, shrink_v, shrink_w = {
                "tetra": (i + j + k, i, i + j),
                "pyramid": (max(i, j) + k, 0, max(i, j)),
                "wedge": (i + j, i, 0),
                "hexahedron": (0, 0, 0),
            }[self.shape]
            if degree <= self.order:
                terms[i, j, k] = u**i * v**j * w**k * (1 - v) ** shrink_v * (1 - w) ** shrink_w
        if len(terms) > self.size:
            # Without nodes on faces, the terms that are quadratic in two directions go.
            for i, j, k in list(terms):
                directions = (i + j, k) if self.shape == "wedge" else (i, j, k)
                if directions.count(2) > 1:
                    del terms[i, j, k]
        return np.column_stack(list(terms.values()))


def _kinds(shape: str, *further_nodes: str) -> list[CellKind]:
    """The first-order kind, and one of second order for each further list of nodes."""
    lists = accumulate(map(corner_groups, further_nodes))
    return [CellKind(shape), *(CellKind(shape, 2, between) for between in lists)]


def _cubic(shape: str, later_nodes: str) -> CellKind:
    """The third-order kind whose later nodes lie at these places, in thirds."""
    weights = CellKind(shape).shape_functions(np.array(corner_groups(later_nodes)) / 3)
    # The weights of the corners are multiples of 1/27, and of 1/6 in a pyramid.
    counts = np.rint(54 * weights).astype(int)
    counts //= np.gcd.reduce(counts, axis=1, keepdims=True)
    between = (tuple(np.repeat(np.arange(len(row)), row).tolist()) for row in counts)
    return CellKind(shape, 3, tuple(between))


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
        _cubic("tetra", "100 200 210 120 020 010 001 002 201 102 021 012 101 111 011 110"),
        # VTK has no such pyramid, so this order is Gmsh's.
        _cubic(
            "pyramid",
            "100 200 010 020 001 002 310 320 201 102 230 130 221 112 021 012 101 011 211 121 110 "
            "120 220 210 111",
        ),
        _cubic(
            "wedge",
            "100 200 210 120 020 010 103 203 213 123 023 013 001 002 301 302 031 032 110 113 101 "
            "201 102 202 211 121 212 122 021 011 022 012 111 112",
        ),
        _cubic(
            "hexahedron",
            "100 200 310 320 130 230 010 020 103 203 313 323 133 233 013 023 001 002 301 302 331 "
            "332 031 032 011 021 012 022 311 321 312 322 101 201 102 202 131 231 132 232 110 210 "
            "120 220 113 213 123 223 111 211 121 221 112 212 122 222",
        ),
    )
}

# Up to second order, no two kinds have the same number of nodes.
KIND_OF_SIZE = {kind.size: kind for kind in KINDS.values() if kind.order < 3}

SUPPORTED = "tetrahedra, hexahedra, wedges and pyramids of first or second order"
USE_LOWER_ORDER = f"Mesh with {SUPPORTED}, or with complete ones of third order."

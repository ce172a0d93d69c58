"""Linear and quadratic tetrahedra, from their shape functions to their matrices."""

from typing import Any, ClassVar

import sympy as sp

from femrigid.symbolic.barycentric import BARYCENTRIC, COORDINATES, mean, polynomial
from femrigid.symbolic.factored import Factored
from femrigid.symbolic.named import Named

EDGES = ((0, 1), (1, 2), (0, 2), (0, 3), (1, 3), (2, 3))
STRAINS = ((0, 0), (1, 1), (2, 2), (1, 2), (0, 2), (0, 1))


class Tetrahedron:
    """What follows from a straight-sided tetrahedron's shape functions."""

    coordinates = COORDINATES
    basis: ClassVar[tuple[sp.Expr, ...]]
    edges: ClassVar[tuple[tuple[int, int], ...]] = ()

    def __init__(self, nodes: Any = None) -> None:
        corners = sp.Matrix(4, 3, lambda i, k: sp.Symbol(f"{'xyz'[k]}{i}", real=True))
        self.nodes = sp.ImmutableMatrix(corners)
        u, v, w = (corners[i, :] - corners[0, :] for i in (1, 2, 3))
        self.determinant = Named("J", u.dot(v.cross(w)))
        self.volume = Named("V", sp.Abs(self.determinant) / 6)

    def mass_matrix(self, density: Any) -> sp.Matrix:
        shapes = [polynomial(shape) for shape in self.basis]
        table = sp.Matrix([[mean(a * b) for b in shapes] for a in shapes])
        return Factored(sp.kronecker_product(table, sp.eye(3)) * density * self.volume)

    def rigid_map(self, origin: Any) -> sp.Matrix:
        arms = [self.nodes[i, :].T - sp.Matrix(origin) for i in range(self.nodes.rows)]
        return Factored(sp.Matrix.vstack(*(sp.eye(3).row_join(-arm.hat()) for arm in arms)))

    def rigid_mass_matrix(self, density: Any, origin: Any) -> sp.Matrix:
        rigid = self.rigid_map(origin)
        unit = rigid.T * (self.mass_matrix(1) / self.volume) * rigid
        return Factored(unit.expand() * (density * self.volume))


class Tet4(Tetrahedron):
    basis = BARYCENTRIC

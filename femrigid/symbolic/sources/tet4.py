"""Kernels of the linear tetrahedron."""

from itertools import combinations_with_replacement

import sympy as sp

from femrigid.symbolic.geometry import Determinant
from femrigid.symbolic.scalar_code import HEADER, kernel
from femrigid.symbolic.tets import Tet4

# Where V, Sx, Sy, Sz, Ixx, Iyy, Izz, Ixy, Ixz and Iyz stand in the rigid mass matrix.
_DISTINCT = ((0, 0), (1, 5), (2, 3), (0, 4), (3, 3), (4, 4), (5, 5), (3, 4), (3, 5), (4, 5))


def source() -> str:
    return HEADER + _rigid_mass(Tet4())


def _rigid_mass(tet: Tet4) -> str:
    """Tᵀ M T, rewritten in sums over the corners, which takes a third of the operations."""
    columns = {axis: tet.nodes[:, k] for k, axis in enumerate("xyz")}
    sums = {sp.Symbol(f"s{axis}"): sp.Add(*column) for axis, column in columns.items()}
    for a, b in combinations_with_replacement("xyz", 2):
        outer = sp.Symbol(f"s{a}") * sp.Symbol(f"s{b}")
        sums[sp.Symbol(f"s{a}{b}")] = outer + columns[a].dot(columns[b])
    written_out = {name: sp.expand(value.xreplace(sums)) for name, value in sums.items()}

    jacobian, volume = sp.symbols("jacobian volume")
    matrix = tet.rigid_mass_matrix(1, (0, 0, 0))
    results = []
    for index in _DISTINCT:
        rest, short = sp.expand(matrix[index] / tet.volume), sp.S.Zero
        for name, value in written_out.items():
            number, monomial = value.as_ordered_terms()[0].as_coeff_Mul()
            share = rest.as_coefficients_dict()[monomial] / number
            rest, short = rest - share * value, short + share * name
        results.append(sp.factor_terms(volume * (short + rest)))
    return kernel(
        "rigid_mass",
        "Tᵀ M T at unit density: V, Sx, Sy, Sz, Ixx, Iyy, Izz, Ixy, Ixz, Iyz, signed as the tet.",
        tet.nodes,
        [(jacobian, Determinant(*tet.nodes).definition), (volume, jacobian / 6), *sums.items()],
        results,
    )

"""The tables and kernels of the tetrahedra."""

from itertools import combinations_with_replacement, product

import sympy as sp

from femrigid.symbolic.codegen.scalar_code import HEADER, kernel, tables
from femrigid.symbolic.geometry import Determinant
from femrigid.symbolic.program import program
from femrigid.symbolic.tets import EDGES, Tet4, Tet10, lame_material, stiffness_block

# Where V, Sx, Sy, Sz, Ixx, Iyy, Izz, Ixy, Ixz and Iyz stand in the rigid mass matrix.
_DISTINCT = ((0, 0), (1, 5), (2, 3), (0, 4), (3, 3), (4, 4), (5, 5), (3, 4), (3, 5), (4, 5))


def tet4() -> str:
    """Kernels of the linear tetrahedron."""
    tet = Tet4()
    return HEADER + tables(tet) + _rigid_mass(tet) + _gradients(tet) + _stiffness_block()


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
            fraction = rest.as_coefficients_dict()[monomial] / number
            rest, short = rest - fraction * value, short + fraction * name
        results.append(sp.factor_terms(volume * (short + rest)))
    return kernel(
        "rigid_mass",
        "Tᵀ M T at unit density: V, Sx, Sy, Sz, Ixx, Iyy, Izz, Ixy, Ixz, Iyz, signed as the tet.",
        tet.nodes,
        [(jacobian, Determinant(*tet.nodes).definition), (volume, jacobian / 6), *sums.items()],
        results,
    )


def _gradients(tet: Tet4) -> str:
    code = program(tet.gradients, list(tet.nodes), "tet4")
    return kernel(
        "gradients",
        "The signed volume, and then the x, y and z derivatives of L0, L1, L2 and L3 in turn.",
        code.arguments,
        code.steps,
        [Determinant(*tet.nodes).symbol / 6, *code.results],
    )


def _stiffness_block() -> str:
    pairs = product(range(3), repeat=2)
    moments = {(i, j): sp.Symbol(f"g{'xyz'[i]}{'xyz'[j]}") for i, j in pairs}
    constants = sp.symbols("lame shear")
    return kernel(
        "stiffness_block",
        "∫ Baᵀ D Bb dV by rows, from gij = ∫ dNa/di dNb/dj dV and Lamé's constants.",
        [*moments.values(), *constants],
        [],
        list(stiffness_block(moments, lame_material(*constants)).values()),
    )


def tet10() -> str:
    """Tables and shape functions of the quadratic tetrahedron."""
    tet = Tet10()
    shapes, place = tet.shape_functions, tet.coordinates
    derivatives = shapes.jacobian(place).flat()
    return (
        f"\n# The corners between which nodes 4 to 9 lie.\nEDGES = {EDGES}\n"
        + tables(tet)
        + kernel("shapes", "The ten shape functions.", place, [], shapes.flat(), compiled=False)
        + kernel(
            "derivatives",
            "dNa/d(xi, eta, zeta), node by node.",
            place,
            [],
            derivatives,
            compiled=False,
        )
    )


GENERATED = [tet4, tet10]

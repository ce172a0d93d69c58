"""Linear and quadratic tetrahedra, from their shape functions to their matrices."""

from collections import defaultdict
from functools import cache
from itertools import product
from typing import Any, ClassVar

import sympy as sp

from femrigid.errors import ModelError
from femrigid.symbolic import checks, mechanics
from femrigid.symbolic.barycentric import BARYCENTRIC, COORDINATES, mean, natural, polynomial
from femrigid.symbolic.factored import Factored
from femrigid.symbolic.geometry import Cofactor, Determinant, Volume

# The corners between which VTK puts nodes 4 to 9.
EDGES = ((0, 1), (1, 2), (0, 2), (0, 3), (1, 3), (2, 3))
# The row of the strain vector (xx, yy, zz, yz, xz, xy) that holds ∂uᵢ/∂xⱼ.
VOIGT = ((0, 5, 4), (5, 1, 3), (4, 3, 2))


class Tetrahedron:
    """All that follows from the shape functions of a straight-sided tetrahedron."""

    # The shape functions in the barycentric coordinates L0 … L3.
    basis: ClassVar[tuple[sp.Expr, ...]]
    _edges: ClassVar[tuple[tuple[int, int], ...]] = ()

    def __init__(self, nodes: Any = None) -> None:
        self._name = type(self).__name__
        if nodes is None:
            nodes = [sp.symbols(f"x{i} y{i} z{i}", real=True) for i in range(4)]
        given = checks.array(nodes, f"{self._name}: nodes", (4, 3), (len(self.basis), 3))
        corners = given[:4, :]
        middles = [(corners[a, :] + corners[b, :]) / 2 for a, b in self._edges]
        self._nodes = sp.ImmutableMatrix.vstack(corners, *middles)
        self._determinant = Determinant(*corners)
        self._cofactors = sp.Matrix(4, 3, lambda i, k: Cofactor(*corners, i, k))
        self._volume = Volume(*corners)
        rounded = checks.has_floats(nodes)
        checks.require_solid(corners, self._determinant, self._name, rounded)
        checks.require_straight(given, self._nodes, self._name, rounded)

    def __repr__(self) -> str:
        return f"{self._name}({self._nodes[:4, :].tolist()})"

    @property
    def nodes(self) -> sp.ImmutableMatrix:
        """(n, 3), m: one row for each node, the four corners first."""
        return self._nodes

    @property
    def coordinates(self) -> tuple[sp.Symbol, ...]:
        """ξ, η and ζ: zero at corner 0, and one at corners 1, 2 and 3 in turn."""
        return COORDINATES

    @property
    def volume(self) -> sp.Expr:
        """The volume in m³, never negative. For symbolic corners it prints as V; see `doit()`."""
        return self._volume

    @property
    def shape_functions(self) -> sp.Matrix:
        """(n, 1), in `coordinates`: each is one at its own node and zero at the others."""
        return sp.Matrix([natural(shape) for shape in self.basis])

    @property
    def gradients(self) -> sp.Matrix:
        """(n, 3), 1/m: row a is the gradient of shape function a in x, y and z."""
        derivatives = natural(sp.Matrix(self.basis).jacobian(BARYCENTRIC))
        return Factored(derivatives * self._cofactors / self._determinant)

    @property
    def strain_matrix(self) -> sp.Matrix:
        """B, (6, 3n), 1/m: from displacements to xx, yy, zz, yz, xz, xy, in engineering shear."""
        gradients = self.gradients
        matrix = Factored.zeros(6, 3 * gradients.rows)
        for a, i, j in product(range(gradients.rows), range(3), range(3)):
            matrix[VOIGT[i][j], 3 * a + i] = gradients[a, j]
        return matrix

    def mass_matrix(self, density: Any, lumped: bool = False) -> sp.Matrix:
        """M = ∫ ρ Nᵀ N dV, (3n, 3n), kg, ordered x0, y0, z0, x1, …

        `density` is in kg/m³, and may be a polynomial in `coordinates`. `lumped` keeps the
        diagonal, scaled to the whole mass: row sums would give Tet10's corners negative masses.
        """
        factor, table = self._mass(density)
        if lumped:
            fraction = sp.Add(*table) / table.trace()
            table = sp.diag(*(sp.cancel(fraction * entry) for entry in table.diagonal()))
        return Factored(_on_each_axis(table) * factor)

    def stiffness_matrix(
        self, youngs_modulus: Any = None, poisson_ratio: Any = None, *, material: Any = None
    ) -> sp.Matrix:
        """K = ∫ Bᵀ D B dV, (3n, 3n), N/m, ordered x0, y0, z0, x1, …

        Give `youngs_modulus` in Pa and `poisson_ratio`, or `material`: the 6 × 6 matrix D in Pa,
        from the strains of `strain_matrix` to stresses. D may also be the only argument.
        """
        modulus, elasticity = self._material(youngs_modulus, poisson_ratio, material)
        denominator, weights = derivative_products(self.basis)
        g = self._cofactors
        matrix = Factored.zeros(3 * len(self.basis))
        # V / J² is 1 / 36V, but SymPy agrees only for symbols that are declared real.
        volume, determinant = self._volume, self._determinant
        geometry = 1 / volume / 36 if determinant.is_real else volume / determinant**2
        factor = modulus * geometry / denominator
        for (a, b), terms in weights.items():
            # The mean of ∂Nₐ/∂xᵢ ∂N_b/∂xⱼ, but for the factor.
            moments = {
                (i, j): sp.Add(*(weight * g[k, i] * g[m, j] for k, m, weight in terms))
                for i, j in product(range(3), repeat=2)
            }
            for (p, q), entry in stiffness_block(moments, elasticity).items():
                matrix[3 * a + p, 3 * b + q] = factor * entry
        return matrix

    def body_force(self, vector: Any) -> sp.Matrix:
        """The nodal forces ∫ Nᵀ f dV, (3n, 1), N.

        `vector` is f, (3,), in N/m³. Its entries may be polynomials in `coordinates`.
        """
        what = f"{self._name}: body force"
        loads = [checks.field(entry, what) for entry in checks.array(vector, what, (3,))]
        means = [mean(polynomial(shape) * load) for shape in self.basis for load in loads]
        return Factored(means) * self._volume

    def rigid_map(self, origin: Any) -> sp.Matrix:
        """T, (3n, 6): from a rigid motion (u, θ) to u + θ × (x - origin) at each node.

        `origin` is (3,), in m, in the axes of the nodes.
        """
        return Factored(_rigid_map(self._arms(origin)))

    def rigid_mass_matrix(self, density: Any, origin: Any) -> sp.Matrix:
        """Tᵀ M T, (6, 6): mass [kg], first moments [kg·m] and inertia [kg·m²] about `origin`."""
        factor, table = self._mass(density)
        # Expanding in stand-ins keeps the differences x - origin whole, and the result short.
        arms = sp.Matrix(4, 3, lambda *_: sp.Dummy())
        middles = [(arms[a, :] + arms[b, :]) / 2 for a, b in self._edges]
        rigid = _rigid_map(sp.Matrix.vstack(arms, *middles))
        unit = (rigid.T * (_on_each_axis(table) * rigid)).expand()
        actual = dict(zip(arms, self._arms(origin)[:4, :], strict=True))
        return Factored(unit.applyfunc(lambda entry: _scaled(factor, entry.xreplace(actual))))

    def _arms(self, origin: Any) -> sp.Matrix:
        point = checks.array(origin, f"{self._name}: origin", (3,))
        return self._nodes - sp.ones(self._nodes.rows, 1) * point.T

    def _mass(self, density: Any) -> tuple[sp.Expr, sp.Matrix]:
        """∫ ρ Nₐ N_b dV, as a factor and an (n, n) table."""
        what = f"{self._name}: density"
        uniform, varying = checks.positive(density, what).as_independent(*COORDINATES, as_Add=False)
        weight = checks.field(varying, what)
        shapes = [polynomial(shape) for shape in self.basis]
        table = sp.Matrix([[mean(a * b * weight) for b in shapes] for a in shapes])
        return uniform * self._volume, table

    def _material(self, modulus: Any, ratio: Any, material: Any) -> tuple[sp.Expr, sp.Matrix]:
        """D, as a factor and a 6 × 6 matrix."""
        if material is None and ratio is None and checks.is_array(modulus):
            modulus, material = None, modulus
        if (modulus is None, ratio is None) != (material is not None,) * 2:
            raise ModelError(
                f"{self._name}: give either youngs_modulus and poisson_ratio, or a 6 × 6 material."
            )
        if material is None:
            modulus = checks.positive(modulus, f"{self._name}: youngs_modulus")
            nu = checks.poisson_ratio(ratio, f"{self._name}: poisson_ratio")
            factor, matrix = isotropic_material(modulus, nu)
        else:
            factor, matrix = sp.S.One, checks.material(material, f"{self._name}: material")
        if factor.has(*COORDINATES) or matrix.has(*COORDINATES):
            raise ModelError(
                f"{self._name}: the material varies with ξ, η or ζ. Give one that is uniform."
            )
        return factor, matrix


class Tet4(Tetrahedron):
    """The linear tetrahedron, whose shape functions are its barycentric coordinates.

    Parameters
    ----------
    nodes : (4, 3), m. The corners in any order, as numbers or SymPy expressions. By default they
        are the real symbols x0, y0, z0, … z3. A float is read as the decimal that it prints as.
    """

    basis = BARYCENTRIC


class Tet10(Tetrahedron):
    """The straight-sided quadratic tetrahedron, with its nodes in VTK's order.

    Parameters
    ----------
    nodes : (4, 3), m. The corners, as for `Tet4`. Nodes 4 to 9 are the middles of the edges 01,
        12, 02, 03, 13 and 23; they may be given too, but may not lie elsewhere.
    """

    _edges = EDGES
    basis = (
        *(corner * (2 * corner - 1) for corner in BARYCENTRIC),
        *(4 * BARYCENTRIC[a] * BARYCENTRIC[b] for a, b in EDGES),
    )


def isotropic_material(modulus: sp.Expr, nu: sp.Expr) -> tuple[sp.Expr, sp.Matrix]:
    """Hooke's law from Young's modulus and Poisson's ratio, as a factor and a 6 × 6 matrix."""
    factor = sp.Mul(modulus, sp.S.Half, 1 / (1 + nu), 1 / (1 - 2 * nu))
    return factor, lame_material(2 * nu, 1 - 2 * nu)


def lame_material(lame: sp.Expr, shear: sp.Expr) -> sp.Matrix:
    """The isotropic 6 × 6 material from Lamé's constants λ and μ."""
    return sp.diag(lame * sp.ones(3) + 2 * shear * sp.eye(3), shear * sp.eye(3))


def stiffness_block(
    moments: dict[tuple[int, int], sp.Expr], material: sp.Matrix
) -> dict[tuple[int, int], sp.Expr]:
    """The 3 × 3 block ∫ Bₐᵀ D B_b dV, from the moments ∫ ∂Nₐ/∂xᵢ ∂N_b/∂xⱼ dV."""
    block = {}
    for p, q in product(range(3), repeat=2):
        # Gather like moments, and then like moduli, as one would by hand.
        moduli: dict[sp.Expr, sp.Expr] = defaultdict(int)
        for (i, j), moment in moments.items():
            moduli[moment] += material[VOIGT[p][i], VOIGT[q][j]]
        groups = defaultdict(list)
        for moment, modulus in moduli.items():
            groups[modulus].append(moment)
        block[p, q] = sp.Add(*(modulus * sp.Add(*group) for modulus, group in groups.items()))
    return block


@cache
def derivative_products(basis: tuple[sp.Expr, ...]) -> tuple[int, dict[tuple[int, int], list[Any]]]:
    """The means of ∂Nₐ/∂Lₖ ∂N_b/∂Lₘ: a denominator, and (k, m, numerator) for each (a, b)."""
    derivatives = [
        [(k, polynomial(shape.diff(L))) for k, L in enumerate(BARYCENTRIC) if shape.has(L)]
        for shape in basis
    ]
    means = {
        (a, b): [(k, m, mean(left * right)) for (k, left), (m, right) in product(first, second)]
        for (a, first), (b, second) in product(enumerate(derivatives), repeat=2)
    }
    denominator = sp.ilcm(*(value.q for terms in means.values() for *_, value in terms))
    return denominator, {
        pair: [(k, m, value * denominator) for k, m, value in terms]
        for pair, terms in means.items()
    }


def _on_each_axis(table: sp.Matrix) -> sp.Matrix:
    """The Kronecker product with the 3 × 3 identity."""
    size = 3 * table.rows
    return sp.Matrix(size, size, lambda i, j: table[i // 3, j // 3] if i % 3 == j % 3 else 0)


def _rigid_map(arms: sp.Matrix) -> sp.Matrix:
    return sp.Matrix.vstack(*(mechanics.rigid_map(arms[a, :].T) for a in range(arms.rows)))


def _scaled(factor: sp.Expr, entry: sp.Expr) -> sp.Expr:
    """The product, with the entry's fractions gathered in front."""
    content, whole = entry.primitive()
    return (factor * content) * whole

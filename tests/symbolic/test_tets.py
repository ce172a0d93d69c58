import pickle
from fractions import Fraction
from functools import cache
from math import prod

import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from femrigid import ModelError
from femrigid.symbolic import Tet4, Tet10

RHO, E, NU = sp.symbols("rho E nu", positive=True)
UNIT = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
SKEWED = [(1, 0, 2), (4, 1, 0), (2, 5, 1), (1, 2, 6)]
BOTH = pytest.mark.parametrize("element", [Tet4, Tet10])
BOTH_SLOWLY = pytest.mark.parametrize(
    "element", [Tet4, pytest.param(Tet10, marks=pytest.mark.slow)]
)


def mean(expression, tet):
    """The mean over the element, by three plain integrations."""
    xi, eta, zeta = tet.coordinates
    for variable, top in (zeta, 1 - xi - eta), (eta, 1 - xi), (xi, 1):
        expression = sp.Poly(expression, variable).integrate().as_expr().xreplace({variable: top})
    return sp.expand(6 * expression)


def position(tet):
    corners = tet.nodes[:4, :]
    return corners.T * sp.Matrix([1 - sum(tet.coordinates), *tet.coordinates])


@BOTH
def test_each_shape_function_is_one_at_its_node_and_zero_at_the_others(element):
    tet = element(UNIT)
    at_nodes = [
        tet.shape_functions.subs(zip(tet.coordinates, node, strict=True))
        for node in tet.nodes.tolist()
    ]
    assert sp.Matrix.hstack(*at_nodes) == sp.eye(tet.nodes.rows)


def test_tet10_nodes_are_in_vtk_order():
    middles = [(1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (0, 1, 1)]
    assert 2 * Tet10(UNIT).nodes[4:, :] == sp.Matrix(middles)


@BOTH
def test_gradients_obey_the_chain_rule_for_any_corners(element):
    tet = element()
    chained = tet.gradients * position(tet).jacobian(tet.coordinates)
    scale = position(tet).jacobian(tet.coordinates).det()
    determinant = sp.denom(tet.gradients[0, 0])
    assert sp.expand(determinant - scale) == 0
    natural = tet.shape_functions.jacobian(tet.coordinates)
    assert (chained * determinant - natural * scale).expand().is_zero_matrix


@BOTH
def test_strain_of_a_linear_field_is_its_symmetric_gradient(element):
    tet, h = element(SKEWED), sp.Matrix(3, 3, sp.symbols("h:9"))
    shears = [h[1, 2] + h[2, 1], h[0, 2] + h[2, 0], h[0, 1] + h[1, 0]]
    strain = tet.strain_matrix * sp.Matrix(list(tet.nodes * h.T))
    assert strain.expand() == sp.Matrix([*h.diagonal(), *shears])


def test_tet4_mass_is_a_twentieth_of_twos_and_ones():
    tet = Tet4()
    pattern = sp.Matrix(np.kron(np.ones((4, 4), int) + np.eye(4, dtype=int), np.eye(3, dtype=int)))
    assert tet.mass_matrix(RHO) == RHO * tet.volume / 20 * pattern


@BOTH
def test_mass_is_the_integral_of_a_varying_density(element):
    tet = element(SKEWED)
    density, shapes = RHO * (2 + tet.coordinates[0]), tet.shape_functions
    expected = (density * shapes * shapes[1]).applyfunc(lambda entry: mean(entry, tet))
    assert tet.mass_matrix(density)[::3, 3] == expected * tet.volume


@pytest.mark.parametrize(
    ("element", "fractions"), [(Tet4, ["1/4"] * 4), (Tet10, ["1/36"] * 4 + ["4/27"] * 6)]
)
def test_lumped_masses_are_positive_fractions_of_the_whole(element, fractions):
    tet = element()
    expected = sp.diag(*(sp.Rational(fraction) * sp.eye(3) for fraction in fractions))
    assert tet.mass_matrix(RHO, lumped=True) == RHO * tet.volume * expected


@pytest.mark.parametrize(
    ("element", "fractions"), [(Tet4, ["1/4"] * 4), (Tet10, ["-1/20"] * 4 + ["1/5"] * 6)]
)
def test_uniform_body_force_has_the_textbook_fractions(element, fractions):
    tet, load = element(), sp.symbols("f:3")
    expected = [sp.Rational(fraction) * tet.volume * f for fraction in fractions for f in load]
    assert tet.body_force(load) == sp.Matrix(expected)


@BOTH
def test_centrifugal_body_force_is_mass_times_acceleration(element):
    tet = element(SKEWED)
    forces = tet.mass_matrix(RHO) * sp.Matrix(list(tet.nodes))
    assert tet.body_force(RHO * position(tet)).expand() == forces.expand()


@BOTH_SLOWLY
def test_stiffness_is_the_integral_for_any_material(element):
    tet, material = element(SKEWED), sp.Matrix(6, 6, sp.symbols("D:36"))
    strain, row = sp.Matrix(tet.strain_matrix), -2
    integrand = strain[:, row].T * material * strain
    expected = integrand.applyfunc(lambda entry: mean(entry, tet)) * tet.volume
    stiffness = tet.stiffness_matrix(material=material)
    assert stiffness[row, :].expand() == expected


def test_material_may_be_the_only_argument():
    tet, material = Tet4(SKEWED), np.diag([2, 2, 2, 1, 1, 1])
    assert tet.stiffness_matrix(material) == tet.stiffness_matrix(2, 0)


def test_isotropic_stiffness_inverts_the_textbook_compliance():
    tet = Tet4(SKEWED)
    compliance = sp.diag((1 + NU) * sp.eye(3) - NU * sp.ones(3), 2 * (1 + NU) * sp.eye(3)) / E
    expected = tet.volume * tet.strain_matrix.T * compliance.inv() * tet.strain_matrix
    difference = (tet.stiffness_matrix(E, NU) - expected).upper_triangular()
    assert difference.applyfunc(sp.cancel).is_zero_matrix


@BOTH_SLOWLY
def test_rigid_motion_meets_no_stiffness_for_any_corners_and_origin(element):
    tet = element()
    rigid = tet.rigid_map(sp.symbols("a b c"))
    assert tet.stiffness_matrix(E, NU) * rigid == sp.zeros(*rigid.shape)


def test_rigid_motion_strains_nothing_by_plain_expansion():
    tet = Tet4()
    strain = sp.Matrix(tet.strain_matrix * sp.denom(tet.gradients[0, 0])).doit()
    assert (strain * sp.Matrix(tet.rigid_map(sp.symbols("a b c")))).expand().is_zero_matrix


@BOTH
def test_only_six_motions_meet_no_stiffness(element):
    stiffness = element(SKEWED).stiffness_matrix(E, 0.3)
    assert stiffness.rank() == stiffness.rows - 6


def test_stretching_does_meet_stiffness():
    tet = Tet4()
    forces = tet.stiffness_matrix(E, 0) * sp.Matrix(list(tet.nodes))
    assert 0 not in forces.flat()


@BOTH
def test_rigid_mass_matrix_is_the_inertia_integral(element):
    tet, origin = element(), sp.Matrix(sp.symbols("a b c"))
    arm = position(tet) - origin
    inertia = arm.dot(arm) * sp.eye(3) - arm * arm.T
    integrand = sp.Matrix(sp.BlockMatrix([[sp.eye(3), -arm.hat()], [arm.hat(), inertia]]))
    expected = integrand.applyfunc(lambda entry: mean(entry, tet))
    rigid, mass = tet.rigid_map(origin), RHO * tet.volume
    assert (rigid.T * tet.mass_matrix(RHO) * rigid / mass).expand() == expected
    assert (tet.rigid_mass_matrix(RHO, origin) / mass).expand() == expected


def assert_congruent(tet, turn, size):
    """`turn` is `size` times a rotation, which keeps the proof in polynomials.

    The element then also grows by `size`, and each matrix by a known power of it.
    """
    turned = type(tet)(tet.nodes[:4, :] * turn.T)
    ring = sp.ring([*sp.ordered(turned.nodes.free_symbols), NU], sp.QQ)[0]

    @cache
    def polynomial(expression):
        if expression.is_Atom:
            return ring(expression)
        if expression.is_Add or expression.is_Mul:
            return (sum if expression.is_Add else prod)(map(polynomial, expression.args))
        if expression.is_Pow:
            return polynomial(expression.base) ** int(expression.exp)
        return polynomial(expression.doit())

    def exact(matrix):
        return np.vectorize(polynomial, [object])(np.array(matrix))

    for matrix, power in (
        (lambda of: of.stiffness_matrix((1 + NU) * (1 - 2 * NU) * of.volume, NU), 2),
        (lambda of: of.mass_matrix(1) / of.volume, -2),
        (lambda of: of.rigid_mass_matrix(1, (0, 0, 0))[3:, 3:] / of.volume, 0),
    ):
        before, after = exact(matrix(tet)), exact(matrix(turned))
        frame = exact(sp.diag(*[turn] * (len(before) // 3)))
        congruent = frame @ before @ frame.T * polynomial(size ** (power + 2))
        assert (after * polynomial(size**2) == congruent).all()
    squares = (polynomial(of.volume.doit() ** 2) for of in (turned, tet))
    assert next(squares) == next(squares) * polynomial(size**6)


@BOTH_SLOWLY
def test_any_turn_of_an_element_turns_its_matrices_by_congruence(element):
    quaternion = sp.Quaternion(*sp.symbols("q:4", real=True))
    size = sum(part**2 for part in quaternion.args)
    turn = (quaternion.to_rotation_matrix() * size).applyfunc(sp.cancel)
    assert_congruent(element(UNIT), turn, size)


@pytest.mark.slow
@pytest.mark.parametrize("axis", [sp.rot_axis1, sp.rot_axis2, sp.rot_axis3])
def test_congruence_holds_for_any_corners(axis):
    """Turns about the three axes make up every rotation. Here t is tan(angle / 2)."""
    angle, t = sp.symbols("angle t", real=True)
    size = 1 + t**2
    turn = axis(angle).subs({sp.cos(angle): (1 - t**2) / size, sp.sin(angle): 2 * t / size})
    assert_congruent(Tet4(), turn * size, size)


@settings(max_examples=10)
@given(st.lists(st.integers(-9, 9), min_size=12, max_size=12))
def test_substituting_corners_equals_starting_from_them(numbers):
    corners = sp.Matrix(4, 3, numbers)
    determinant = corners.row_join(sp.ones(4, 1)).det()
    assume(determinant != 0)
    general, particular = Tet4(), Tet4(corners)
    values = dict(zip(general.nodes, numbers, strict=True))
    assert general.volume.subs(values) == particular.volume == abs(determinant) / 6
    assert general.stiffness_matrix(5, 0.25).subs(values) == particular.stiffness_matrix(5, 0.25)
    assert general.mass_matrix(RHO).subs(values) == particular.mass_matrix(RHO)


def test_inside_out_element_has_the_same_matrices():
    right, mirrored = Tet4(SKEWED), Tet4([SKEWED[i] for i in (1, 0, 2, 3)])
    order = [3, 4, 5, 0, 1, 2, *range(6, 12)]
    assert mirrored.stiffness_matrix(E, NU)[order, order] == right.stiffness_matrix(E, NU)
    assert mirrored.rigid_mass_matrix(1, (0, 0, 0)) == right.rigid_mass_matrix(1, (0, 0, 0))


def test_simple_symbolic_corners_need_no_names():
    a, b, c = sp.symbols("a b c", positive=True)
    tet = Tet4([(0, 0, 0), (a, 0, 0), (0, b, 0), (0, 0, c)])
    assert tet.volume == a * b * c / 6
    assert tet.gradients[1:, :] == sp.diag(1 / a, 1 / b, 1 / c)


def test_stiffness_is_volume_times_b_d_b_for_symbols_that_are_not_declared_real():
    tet = Tet4(sp.Matrix(UNIT) * sp.diag(*sp.symbols("a b c")))
    expected = tet.volume * tet.strain_matrix.T * tet.strain_matrix
    assert (tet.stiffness_matrix(sp.eye(6)) - expected).expand().is_zero_matrix


def test_names_follow_their_corners_through_sympy():
    tet = Tet4()
    values = dict(zip(tet.nodes, np.ravel(UNIT).tolist(), strict=True))
    assert tet.volume.free_symbols == set(tet.nodes)
    assert tet.volume.diff(tet.nodes[3, 2]).subs(values) == sp.Rational(1, 6)
    assert tet.volume.evalf(subs=values) == pytest.approx(1 / 6)
    function = sp.lambdify(list(tet.nodes), tet.gradients)
    assert function(*values.values()).tolist() == [[-1, -1, -1], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert pickle.loads(pickle.dumps(tet.mass_matrix(RHO))) == tet.mass_matrix(RHO)
    assert sp.simplify(tet.gradients.T * tet.nodes) == sp.eye(3)


@pytest.mark.parametrize("tenth", [0.1, np.float64(0.1), np.float32(0.1), Fraction(1, 10)])
def test_floats_are_read_as_decimals(tenth):
    tet = Tet4([(0, 0, 0), (tenth, 0, 0), (0, 1, 0), (0, 0, 1)])
    assert tet.volume == sp.Rational(1, 60)
    assert not tet.stiffness_matrix(210e9, tenth).has(sp.Float)


def test_tet10_takes_its_ten_nodes_only_if_it_is_straight():
    nodes = np.array(Tet10(SKEWED).nodes, dtype=float) / 3
    assert float(Tet10(nodes).volume) == pytest.approx(float(Tet10(SKEWED).volume) / 27)
    nodes[6, 0] += 1e-6
    with pytest.raises(ModelError, match=r"Tet10: node 6 .* not in the middle"):
        Tet10(nodes)


A, B = sp.symbols("a b")


@BOTH
@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([*UNIT[:3], (1, 1, 0)], "is flat"),
        ([*UNIT[:3], (A, B, 0)], "is flat"),
        ([*UNIT[1:], (A, B, 1 - A - B)], "is flat"),
        ([*UNIT[1:], (sp.sin(A) ** 2, sp.cos(A) ** 2, 0)], "is flat"),
        ([*UNIT[1:], (1 / 3, 1 / 3, 1 / 3)], "is flat"),
        ([(0, 0, 0)] * 4, "is flat"),
        (UNIT[:3], r"shape \(3, 3\).*4 × 3"),
        ([*UNIT[:3], (0, 1)], "4 × 3"),
        (5, "nodes is 5"),
        ([*UNIT[:3], (0, 0, np.nan)], r"nodes\[3, 2\] is nan"),
        ([*UNIT[:3], (0, 0, 1j)], "real"),
        ([*UNIT[:3], (0, 0, "h")], "is 'h'.*Symbol"),
    ],
)
def test_impossible_corners_are_refused(element, nodes, message):
    with pytest.raises(ModelError, match=f"{element.__name__}.*{message}"):
        element(nodes)


def test_thin_or_distant_element_is_not_flat():
    assert Tet4([*UNIT[:3], (0, 0, 1e-9)]).volume == sp.Rational(1, 6 * 10**9)
    assert Tet4(np.array(UNIT) * 0.001 + 1e6).volume == sp.Rational(1, 6 * 10**9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tet: tet.stiffness_matrix(E, 0.5), "poisson_ratio is 0.5.*incompressible"),
        (lambda tet: tet.stiffness_matrix(E, sp.S.Half), "incompressible"),
        (lambda tet: tet.stiffness_matrix(E, 0.6), "poisson_ratio is 0.6"),
        (lambda tet: tet.stiffness_matrix(E, -1), "poisson_ratio is -1"),
        (lambda tet: tet.stiffness_matrix(-1, NU), "youngs_modulus is -1"),
        (lambda tet: tet.stiffness_matrix(E), "either"),
        (lambda tet: tet.stiffness_matrix(E, NU, material=sp.eye(6)), "either"),
        (lambda tet: tet.stiffness_matrix(material=np.eye(3)), r"shape \(3, 3\).*6 × 6"),
        (lambda tet: tet.stiffness_matrix(E + tet.coordinates[0], NU), "varies"),
        (lambda tet: tet.mass_matrix(-2), "density is -2"),
        (lambda tet: tet.mass_matrix("rho"), "density is 'rho'"),
        (lambda tet: tet.mass_matrix(sp.exp(tet.coordinates[0])), "polynomial"),
        (lambda tet: tet.body_force((0, 1)), "body force has shape"),
        (lambda tet: tet.rigid_map(0), "origin is 0"),
    ],
)
def test_impossible_arguments_are_refused(call, message):
    with pytest.raises(ModelError, match=f"Tet4: .*{message}"):
        call(Tet4(UNIT))

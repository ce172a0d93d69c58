import subprocess
import sys
from itertools import product

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.linalg import eigvalsh
from scipy.spatial.transform import Rotation

from femrigid import MeshError, ModelError, fem, symbolic
from femrigid.fem.properties import mass_properties
from femrigid.mesh import Mesh
from tests.fem.grids import VTK_EDGES, grid

CORNERS = np.array([(0.1, 0, 0.2), (1, 0.1, 0), (0.3, 2, 0.1), (0.2, 0.3, 1.5)])
NODES = np.vstack([CORNERS, CORNERS[VTK_EDGES].mean(axis=1)])
KINDS = pytest.mark.parametrize(("order", "bend"), [(1, 0), (2, 0), (2, 0.03)])


def assert_equal_to(actual, expected, tolerance=1e-12):
    actual, expected = (m.toarray() if sparse.issparse(m) else m for m in (actual, expected))
    assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def single(nodes):
    return Mesh(nodes, [range(len(nodes))])


def by_quadrature(nodes, lame, shear):
    """Mass and stiffness of one Tet10, by 4096 Legendre points and a fitted polynomial basis."""
    powers = np.array([p for p in product(range(3), repeat=3) if sum(p) <= 2])
    unit = np.vstack([np.zeros(3), np.eye(3)])
    unit = np.vstack([unit, unit[VTK_EDGES].mean(axis=1)])
    nodal = np.linalg.inv(np.prod(unit[:, None] ** powers, axis=2))
    roots, weights = np.polynomial.legendre.leggauss(16)
    u, v, w = np.array(list(product((roots + 1) / 2, repeat=3))).T
    weights = np.prod(list(product(weights / 2, repeat=3)), axis=1) * (1 - v) * (1 - w) ** 2
    places = np.column_stack([u * (1 - v) * (1 - w), v * (1 - w), w])
    monomials = np.prod(places[:, None] ** powers, axis=2)
    derivatives = np.einsum("qmd,mn->qdn", monomials[:, :, None] * powers / places[:, None], nodal)
    jacobians, shapes = derivatives @ nodes, monomials @ nodal
    weights *= np.abs(np.linalg.det(jacobians))
    g = np.linalg.solve(jacobians, derivatives)
    moments = np.einsum("q,qia,qjb->aibj", weights, g, g)
    trace = np.einsum("akbk,ij->aibj", moments, np.eye(3))
    stiffness = lame * moments + shear * (moments.transpose(0, 3, 2, 1) + trace)
    return np.kron(shapes.T * weights @ shapes, np.eye(3)), stiffness.reshape(30, 30)


@pytest.mark.parametrize("order", [1, 2])
def test_matrices_equal_those_of_scikit_fem(order):
    skfem = pytest.importorskip("skfem")
    from skfem.helpers import dot
    from skfem.models.elasticity import lame_parameters, linear_elasticity

    linear = grid((3, 2, 2), size=(1, 0.6, 0.5), jitter=0.2)
    scalar = skfem.ElementTetP1() if order == 1 else skfem.ElementTetP2()
    theirs = skfem.MeshTet(linear.points.T.copy(), linear.tets.T.copy())
    nodes, basis = skfem.Basis(theirs, scalar), skfem.Basis(theirs, skfem.ElementVector(scalar))
    mesh = Mesh(nodes.doflocs.T, nodes.element_dofs.T)
    stiffness = linear_elasticity(*lame_parameters(210e9, 0.3)).assemble(basis)
    assert_equal_to(fem.stiffness_matrix(mesh, 210e9, 0.3), stiffness)
    exact = skfem.Basis(theirs, skfem.ElementVector(scalar), intorder=5)
    mass = skfem.BilinearForm(lambda u, v, _: 7850 * dot(u, v)).assemble(exact)
    assert_equal_to(fem.mass_matrix(mesh, 7850), mass)


@pytest.mark.parametrize(("element", "size"), [(symbolic.Tet4, 4), (symbolic.Tet10, 10)])
def test_one_cell_has_the_exact_matrices_of_its_element(element, size):
    tet, mesh = element(CORNERS), single(NODES[:size])
    for ours, exact in (
        (fem.stiffness_matrix(mesh, 7, 0.3), tet.stiffness_matrix(7, 0.3)),
        (fem.mass_matrix(mesh, 3), tet.mass_matrix(3)),
        (fem.mass_matrix(mesh, 3, lumped=True), tet.mass_matrix(3, lumped=True)),
        (fem.rigid_map(mesh, (1, 2, 3)), tet.rigid_map((1, 2, 3))),
    ):
        assert sparse.issparse(ours)
        assert_equal_to(ours, np.array(exact, dtype=float), 1e-14)


@pytest.mark.parametrize("bend", [1e-12, 1e-7, 5e-5, 1e-3, 5e-3, 0.03])
def test_curved_cell_matches_a_far_finer_quadrature(bend):
    nodes = NODES.copy()
    nodes[4:] += np.random.default_rng(3).uniform(-bend, bend, (6, 3))
    mass, stiffness = by_quadrature(nodes, lame=1, shear=1)
    assert_equal_to(fem.mass_matrix(single(nodes), 1), mass)
    assert_equal_to(fem.stiffness_matrix(single(nodes), 2.5, 0.25), stiffness)


@pytest.mark.parametrize("order", [[1, 0, 2, 3], [1, 0, 2, 3, 4, 6, 5, 8, 7, 9]])
@pytest.mark.parametrize("bend", [0, 0.05])
def test_inside_out_cell_has_the_same_matrices(order, bend):
    nodes = NODES[: len(order)].copy()
    nodes[4:5] += bend
    right, turned = single(nodes), Mesh(nodes, [order])
    assert_equal_to(fem.stiffness_matrix(turned, 1, 0.3), fem.stiffness_matrix(right, 1, 0.3))
    assert_equal_to(fem.mass_matrix(turned, 1), fem.mass_matrix(right, 1))


@KINDS
def test_rigid_map_turns_the_mass_matrix_into_the_inertia_of_the_box(order, bend):
    mesh = grid((2, 2, 2), size=(3, 2, 1), order=order, jitter=0.2, bend=bend)
    rigid = fem.rigid_map(mesh, (1.5, 1, 0.5))
    expected = 60 * np.diag([1, 1, 1, 5 / 12, 10 / 12, 13 / 12])
    assert_equal_to(rigid.T @ fem.mass_matrix(mesh, 10) @ rigid, expected)


def test_curved_file_has_the_inertia_of_its_mass_properties(shared):
    mesh = Mesh.from_meshio(meshio.read(shared / "meshes/reported/curved_tet10.msh", "gmsh"))
    body = mass_properties(mesh, 2)
    rigid = fem.rigid_map(mesh, body.center_of_mass)
    assert_equal_to((rigid.T @ fem.mass_matrix(mesh, 2) @ rigid).toarray()[3:, 3:], body.inertia)


def test_rigid_map_gives_the_velocities_of_a_spinning_body():
    mesh, origin, velocity, spin = Mesh.box((1, 2, 3)), (4, 5, 6), (1, -2, 3), (0.3, 0.5, -0.7)
    moved = fem.rigid_map(mesh, origin) @ np.array([*velocity, *spin])
    assert_allclose(moved.reshape(-1, 3), velocity + np.cross(spin, mesh.points - origin))


@KINDS
def test_lumped_masses_are_positive_and_add_up(order, bend):
    lumped = fem.mass_matrix(grid((2, 2, 2), order=order, jitter=0.2, bend=bend), 5, lumped=True)
    assert lumped.nnz == lumped.shape[0]
    assert lumped.diagonal().min() > 0
    assert lumped.sum() == pytest.approx(3 * 5, rel=1e-13)


@KINDS
def test_matrices_are_symmetric_to_the_bit_and_sorted(order, bend):
    mesh = grid((2, 2, 2), order=order, jitter=0.2, bend=bend)
    for matrix in fem.mass_matrix(mesh, 5), fem.stiffness_matrix(mesh, 5, 0.3):
        assert_array_equal(matrix.toarray(), matrix.toarray().T)
        assert matrix.has_canonical_format


@KINDS
def test_turning_and_scaling_a_mesh_scales_its_eigenvalues(order, bend):
    mesh = grid((2, 2, 2), order=order, jitter=0.2, bend=bend)
    moved = Mesh(Rotation.from_rotvec((1, 2, 3)).apply(1e-6 * mesh.points), mesh.tets)
    small, large = (eigvalsh(fem.stiffness_matrix(m, 1, 0.3).toarray()) for m in (moved, mesh))
    assert_equal_to(1e6 * small, large)


@pytest.mark.parametrize("order", [1, 2])
def test_distance_from_the_origin_costs_no_digits(order):
    near = grid((2, 2, 2), order=order)
    far = Mesh(near.points + 1e6, near.tets)
    assert_equal_to(fem.stiffness_matrix(far, 1, 0.3), fem.stiffness_matrix(near, 1, 0.3), 1e-14)
    assert_equal_to(fem.mass_matrix(far, 1), fem.mass_matrix(near, 1), 1e-14)


def test_unused_point_keeps_its_number_and_has_empty_rows():
    mesh = Mesh([(9, 9, 9), *CORNERS], [(1, 2, 3, 4)])
    for build in (lambda m: fem.mass_matrix(m, 1), lambda m: fem.stiffness_matrix(m, 1, 0.3)):
        assert_equal_to(build(mesh), np.pad(build(single(CORNERS)).toarray(), (3, 0)))


@pytest.fixture
def halves():
    whole = grid((2, 1, 1))
    regions = {"left": range(6), 2: range(6, 12), "all": range(12)}
    return Mesh(whole.points, whole.tets, regions=regions)


def test_regions_add_their_own_matrices(halves):
    left, right = Mesh(halves.points, halves.tets[:6]), Mesh(halves.points, halves.tets[6:])
    assert_equal_to(
        fem.stiffness_matrix(halves, {"left": 3, 2: 7}, {"left": 0.1, 2: 0.4}),
        fem.stiffness_matrix(left, 3, 0.1) + fem.stiffness_matrix(right, 7, 0.4),
    )
    assert_equal_to(
        fem.mass_matrix(halves, {"left": 3, 2: 7}),
        fem.mass_matrix(left, 3) + fem.mass_matrix(right, 7),
    )


@pytest.mark.parametrize(
    ("modulus", "ratio", "message"),
    [
        (1, 0.5, "poisson_ratio is 0.5.*incompressible"),
        (1, -1, "poisson_ratio is -1"),
        (1, np.nan, "poisson_ratio is nan"),
        (0, 0.3, "youngs_modulus is 0.*positive"),
        (np.inf, 0.3, "youngs_modulus is inf"),
        (10**400, 0.3, "youngs_modulus is 1000"),
        ("steel", 0.3, "youngs_modulus is 'steel'"),
        ({"left": 1, 2: -1}, 0.3, "youngs_modulus of region '2' is -1"),
        ({"left": 1}, 0.3, "6 cells have no youngs_modulus.*'2'"),
        ({"left": 1, "all": 2}, 0.3, "region 'all' is 2.*overlap"),
    ],
)
def test_impossible_material_is_refused(halves, modulus, ratio, message):
    with pytest.raises(ModelError, match=message):
        fem.stiffness_matrix(halves, modulus, ratio)


@pytest.mark.parametrize("density", [0, -1, np.nan, "steel", None])
def test_impossible_density_is_refused(halves, density):
    with pytest.raises(MeshError, match="density is"):
        fem.mass_matrix(halves, density)


@pytest.mark.parametrize("origin", [0, (1, 2), (0, np.nan, 0), "abc", None, (1j, 0, 0)])
def test_impossible_origin_is_refused(halves, origin):
    with pytest.raises(ModelError, match=r"origin is .* three finite numbers"):
        fem.rigid_map(halves, origin)


def test_path_in_place_of_a_mesh_is_refused():
    with pytest.raises(MeshError, match=r"takes a Mesh.*load_mesh"):
        fem.mass_matrix("part.msh", 1)


@pytest.mark.parametrize("last", [1, 4])
def test_flat_cell_has_no_mass_and_no_finite_stiffness(last):
    points = [*CORNERS, CORNERS[:3].mean(axis=0)]
    mesh = Mesh(points, [(0, 1, 2, 3), (0, 1, 2, last)])
    for lumped in (False, True):
        solid = fem.mass_matrix(Mesh(points, [(0, 1, 2, 3)]), 1, lumped=lumped)
        assert_equal_to(fem.mass_matrix(mesh, 1, lumped=lumped), solid)
    with pytest.raises(MeshError, match=r"tetrahedron 1 \(from 0\) at \(.*\) is flat"):
        fem.stiffness_matrix(mesh, 1, 0.3)


def test_folded_cell_is_refused():
    nodes = NODES.copy()
    nodes[4] += (0, 1, 0.5)
    with pytest.raises(MeshError, match=r"tetrahedron 0 .* folds through itself"):
        fem.stiffness_matrix(single(nodes), 1, 0.3)
    with pytest.raises(MeshError, match="folds through itself"):
        fem.mass_matrix(single(nodes), 1)


def test_closed_surface_is_refused():
    vertices, triangles = Mesh.box((1, 1, 1)).surface()
    surface = Mesh.from_meshio(meshio.Mesh(vertices, [("triangle", triangles)]))
    with pytest.raises(MeshError, match="a stiffness matrix needs tetrahedra"):
        fem.stiffness_matrix(surface, 1, 0.3)
    with pytest.raises(MeshError, match="a mass matrix needs tetrahedra"):
        fem.mass_matrix(surface, 1)


def test_matrices_need_no_sympy():
    script = (
        "import sys; from femrigid import fem, mesh; assert 'scipy.sparse' not in sys.modules; "
        "fem.stiffness_matrix(mesh.Mesh.box(1), 1, 0); assert 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)

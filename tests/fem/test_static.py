"""A mesh by itself: its stress under steady loads, its modes, and what is refused."""

import pickle

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.linalg import eigh
from scipy.spatial.transform import Rotation

import femrigid as fr
from femrigid.fem import factors, solid
from tests.fem.grids import grid
from tests.fem.parts import AREA, DENSITY, DEPTH, MODULUS, MOMENT, RATIO, STEEL, bar, in_halves

COARSE = bar((6, 1, 1))


def with_ends(mesh):
    x = mesh.points[:, 0]
    ends = {"-x": np.flatnonzero(x == x.min()), "+x": np.flatnonzero(x == x.max())}
    return fr.Mesh(mesh.points, mesh.tets, node_sets=ends)


@pytest.mark.parametrize("shape", [{}, {"order": 2, "bend": 0.04}], ids=["straight", "curved"])
def test_an_even_pull_gives_an_even_stress_in_a_distorted_mesh(shape):
    mesh, pull = with_ends(grid((3, 3, 3), jitter=0.2, **shape)), np.array([1e6, 0, 0])
    found = fr.fem.static(mesh, MODULUS, RATIO, forces={"-x": -pull, "+x": pull}, density=1)
    assert_allclose(found.tensor, np.tile([1e6, 0, 0, 0, 0, 0], (len(found.tensor), 1)), atol=1)
    assert_allclose(found.von_mises, 1e6, atol=1)
    strains = 1e6 / MODULUS * np.array([1, -RATIO, -RATIO])
    assert_allclose(found.displacement, (found.mesh.points - 0.5) * strains, atol=1e-11)
    assert_allclose(found.peak, found.von_mises)


def test_a_pair_of_torques_bends_it_exactly():
    torques = {"-x": (0, -50, 0), "+x": (0, 50, 0)}
    found = fr.fem.static(COARSE, MODULUS, RATIO, torques=torques, density=DENSITY)
    assert_allclose(found.tensor[:, 0], 50 * found.mesh.points[:, 2] / MOMENT, atol=0.1)
    assert found.probe((0.123, 0.01, -0.02)) == approx([-1 / MOMENT, 0, 0, 0, 0, 0], abs=0.1)


def test_a_torque_twists_a_square_shaft_as_saint_venant_found():
    mesh = fr.Mesh.box((1, 0.1, 0.1), divisions=(10, 4, 4))
    found = fr.fem.static(mesh, MODULUS, RATIO, fixed="-x", torques={"+x": (100, 0, 0)})
    shear = 100 / (0.208 * 0.1**3)
    assert found.probe((0, 0.05, 0))[4] == approx(shear, rel=0.04)  # xz
    assert found.probe((0, 0, 0.05))[5] == approx(-shear, rel=0.04)  # xy


def test_a_hanging_bar_bears_the_weight_below_each_place():
    mesh, densities = in_halves(COARSE), {"left": 1000, "right": 3000}
    found = fr.fem.static(mesh, MODULUS, 0, fixed=["-x"], density=densities, gravity=(10, 0, 0))
    x = found.mesh.points[:, 0]
    assert_allclose(found.tensor[:, 0], 3e4 - np.where(x > 0, 3e4, 1e4) * x, atol=1e-3)


def test_stress_is_not_averaged_across_two_materials():
    """Side by side they stretch alike, so each bears its modulus times one strain."""
    mesh = in_halves(fr.Mesh.box((0.1, 2, 0.1), divisions=(2, 16, 1)))
    # The stiffer half takes three quarters, so the pull acts 12.5 mm off the middle.
    loads = {"forces": {"+y": (0, 1e4, 0)}, "torques": {"+y": (0, 0, 125)}}
    found = fr.fem.static(mesh, {"left": 1e10, "right": 3e10}, 0, fixed=["-y"], **loads)
    assert found.probe((-1e-4, 0, 0))[1] == approx(0.5e6, rel=1e-3)
    assert found.probe((1e-4, 0, 0))[1] == approx(1.5e6, rel=1e-3)
    (border,) = np.flatnonzero(np.linalg.norm(found.mesh.points, axis=1) < 1e-9)
    assert [found.tensor[border, 1], found.von_mises[border]] == approx([1.5e6] * 2, rel=1e-3)


def test_a_load_at_a_place_brings_the_torque_of_its_offset():
    forces = {(1.5, 0, 0.1): (300, 0, -100)}
    found = fr.fem.static(bar(), MODULUS, RATIO, fixed=["-x"], forces=forces)
    expected = 300 / AREA + (1.5 * 100 + 0.1 * 300) * DEPTH / 2 / MOMENT
    assert found.probe((0, 0, 0.03))[0] == approx(expected, rel=2e-3)


def test_a_load_at_the_centre_of_a_set_goes_to_that_set():
    by_name, by_place = (
        fr.fem.static(COARSE, MODULUS, RATIO, fixed=["-x"], forces={where: (1, 2, 3)})
        for where in ("+x", (1, 0, 0))
    )
    assert_allclose(by_place.tensor, by_name.tensor, atol=1e-3)


@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0), (1e3, 0), (1, 1e5)])
def test_neither_size_nor_place_nor_turn_matters(scale, shift):
    turn = Rotation.from_rotvec((0.3, -1, 0.5)).as_matrix()
    moved = fr.Mesh(scale * COARSE.points @ turn.T + shift, COARSE.tets, node_sets=COARSE.node_sets)
    plain, found = (
        fr.fem.static(mesh, MODULUS, RATIO, forces={"-x": force}, density=DENSITY)
        for mesh, force in ((COARSE, (1, 2, 3)), (moved, scale**2 * turn @ (1, 2, 3)))
    )
    assert_allclose(found.von_mises, plain.von_mises, atol=1e-6 * plain.peak.max())
    expected = fr.fem.modes(COARSE, *STEEL).frequencies
    assert_allclose(scale * fr.fem.modes(moved, *STEEL).frequencies, expected, 1e-6)


def test_a_point_that_no_cell_uses_does_no_harm():
    mesh = fr.Mesh(np.vstack([COARSE.points, (9, 9, 9)]), COARSE.tets, node_sets=COARSE.node_sets)
    plain, found = (
        fr.fem.static(x, MODULUS, RATIO, forces={"-x": (0, 0, 1)}, density=1)
        for x in (COARSE, mesh)
    )
    assert found.peak.max() == approx(plain.peak.max())


def test_a_stress_survives_a_pickle():
    found = fr.fem.static(COARSE, MODULUS, RATIO, fixed=["-x"], forces={"+x": (0, 0, 1)})
    assert_allclose(pickle.loads(pickle.dumps(found)).tensor, found.tensor)


@pytest.mark.parametrize("fixed", [(), ["-x"]])
@pytest.mark.parametrize(("divisions", "count"), [(1, 5), (2, 4), (2, 17)])
def test_modes_are_those_of_the_dense_matrices(divisions, count, fixed):
    """A cube has many equal frequencies, and none may be missed."""
    found = fr.fem.modes(fr.Mesh.box(1, divisions=divisions), *STEEL, fixed=fixed, count=count)
    mass = fr.fem.mass_matrix(found.mesh, DENSITY).toarray()
    stiffness = fr.fem.stiffness_matrix(found.mesh, MODULUS, RATIO).toarray()
    free = np.repeat(found.mesh.points[:, 0] > (-0.5 if fixed else -1), 3)
    squares = eigh(stiffness[free][:, free], mass[free][:, free], eigvals_only=True)
    squares = squares[0 if fixed else 6 :][:count]
    assert_allclose(2 * np.pi * found.frequencies, np.sqrt(squares), 1e-8)
    shapes = found.shapes.reshape(count, -1)
    assert_allclose(shapes @ mass @ shapes.T, np.eye(count), atol=1e-8)
    assert_allclose(shapes @ stiffness @ shapes.T, np.diag(squares), atol=1e-7 * squares[-1])


def bricks():
    corners = [
        (0, 0, 0),
        (1, 0, 0),
        (1, 1, 0),
        (0, 1, 0),
        (0, 0, 1),
        (1, 0, 1),
        (1, 1, 1),
        (0, 1, 1),
    ]
    return fr.Mesh.from_meshio(meshio.Mesh(np.array(corners, float), [("hexahedron", [range(8)])]))


def closed_surface():
    vertices, triangles = COARSE.surface()
    return fr.Mesh.from_meshio(meshio.Mesh(vertices, [("triangle", triangles)]))


def two_tets(shared):
    """They have so many corners in common."""
    points = np.vstack(
        [(0, 0, 0), np.eye(3), (0, 0, 0), -np.eye(3) * (-1 if shared == 2 else 1, 1, 1)]
    )
    points[4:] += 5 * (shared == 0)
    return fr.Mesh(points, [(0, 1, 2, 3), (*range(shared), *range(4 + shared, 8))])


CALLS = {
    "static": lambda mesh, ratio=RATIO, **more: fr.fem.static(
        mesh, MODULUS, ratio, density=1, **more
    ),
    "modes": lambda mesh, ratio=RATIO, **more: fr.fem.modes(mesh, 1, MODULUS, ratio, **more),
    "FlexibleBody": lambda mesh, ratio=RATIO: fr.FlexibleBody(mesh, 1, MODULUS, ratio),
    "stress": lambda mesh, ratio=RATIO: stress_of(fr.RigidBody.from_mesh(mesh, 1), ratio),
}


def stress_of(body, ratio):
    (model := fr.Model()).add(body)
    return fr.stress(fr.Simulation(model).state, body, MODULUS, ratio)


@pytest.mark.parametrize("call", CALLS)
def test_what_is_no_solid_of_tets_is_refused_by_name(call):
    for mesh, words in [
        (bricks(), "hexahedr"),
        (closed_surface(), "closed surface"),
        *((two_tets(shared), "2 loose pieces") for shared in range(3)),
    ]:
        with pytest.raises(fr.MeshError, match=f"(?s){call}.*{words}|{words}.*{call}"):
            CALLS[call](mesh)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("ratio", [0.5, -1, 30, np.nan, "0.3"])
def test_a_poisson_ratio_out_of_range_is_refused(call, ratio):
    with pytest.raises(fr.ModelError, match=f"{call}.*poisson_ratio is"):
        CALLS[call](COARSE, ratio)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fixed": ["root"]}, r"fem.static: .*'root'.*'\+x'"),
        ({"forces": {"tip": (0, 0, 1)}}, r"fem.static: .*'tip'.*'\+x'"),
        ({"fixed": 1.5}, "fixed is 1.5. Give a list of node sets"),
        ({"forces": (0, 0, 1)}, "forces is .*a dict from a node set to a vector"),
        ({"torques": {"+x": 5}}, r"torques\['\+x'\] is 5"),
        ({"forces": {(1, 0): (0, 0, 1)}}, "a place in forces is"),
        ({"gravity": 9.81}, "gravity is 9.81"),
    ],
)
def test_bad_sets_and_loads_are_refused(options, words):
    with pytest.raises((fr.ModelError, fr.MeshError), match=words):
        CALLS["static"](COARSE, **options)


def test_what_would_leave_it_undetermined_is_refused():
    with pytest.raises(fr.ModelError, match=r"nothing is fixed.*Give a density, or fix a set"):
        fr.fem.static(COARSE, MODULUS, RATIO, forces={"+x": (1, 0, 0)})
    with pytest.raises(fr.ModelError, match=r"there is gravity\. Give a density"):
        fr.fem.static(COARSE, MODULUS, RATIO, fixed=["-x"], gravity=(0, 0, -10))
    edge = np.intersect1d(COARSE.node_sets["-x"], COARSE.node_sets["-z"])
    with pytest.raises(fr.ModelError, match="'edge' lie on one line"):
        CALLS["static"](
            fr.Mesh(COARSE.points, COARSE.tets, node_sets={"edge": edge}), fixed=["edge"]
        )


def test_a_probe_outside_the_solid_is_refused():
    found = CALLS["static"](COARSE)
    with pytest.raises(fr.ModelError, match=r"point is \[0.0, 0.0, 0.05\]. That is outside"):
        found.probe((0, 0, 0.05))


def test_a_mesh_too_large_is_refused_before_it_is_factored(monkeypatch):
    monkeypatch.setattr(factors, "MAX_FACTOR_BYTES", 2**13)
    with pytest.raises(fr.MeshError, match=r"factors .* need .* GiB, and the limit is 7.63e-06"):
        CALLS["static"](COARSE)
    monkeypatch.setattr(solid, "MAX_TETS", 35)
    with pytest.raises(fr.MeshError, match="has 36 tetrahedra, and the limit is 35"):
        CALLS["static"](COARSE)


def test_too_many_fields_are_refused_before_it_is_factored(monkeypatch):
    monkeypatch.setattr(solid, "MAX_FIELD_BYTES", 2**14)
    for call in "modes", "stress":
        with pytest.raises(fr.MeshError, match=r"10 displacement fields .* the limit is 1.53e-05"):
            CALLS[call](COARSE)


def test_a_solid_too_slender_for_the_arithmetic_is_not_solved_in_silence():
    def sag(length):
        mesh = fr.Mesh.box((length, 1, 1), divisions=(100, 1, 1))
        found = fr.fem.static(mesh, 12, 0, fixed="-x", torques={"+x": (0, 1, 0)})
        return -found.displacement[:, 2].min() / (length**2 / 2)

    assert sag(500) == approx(1, rel=1e-3)
    with pytest.warns(fr.FemrigidWarning, match=r"rounding may spoil its results by \d+%"):
        assert sag(3000) != approx(1, rel=1e-4)
    with pytest.raises(fr.MeshError, match=r"rounding may spoil .* use a Rod"):
        sag(1e5)


@pytest.mark.parametrize("count", [0, -1, 2.5, 201])
def test_a_bad_count_of_modes_is_refused(count):
    with pytest.raises(fr.ModelError, match=f"fem.modes: count is {count}"):
        CALLS["modes"](COARSE, count=count)

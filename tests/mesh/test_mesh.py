from pathlib import Path

import meshio
import numpy as np
import pytest
from pytest import approx

from femrigid import MeshError
from femrigid.fem.properties import mass_properties
from femrigid.mesh import Mesh, load_mesh
from femrigid.mesh.arrays import first_equal
from femrigid.mesh.cells import KINDS
from tests.mesh.solids import CORPUS, CUBE, QUADS, assert_matches, boxes, enclosed_volume

BOX = Mesh.box((3, 2, 1))
EXPECTED = boxes(((-1.5, -1, -0.5), (1.5, 1, 0.5), 1))


def test_inverted_and_repeated_cells_and_unused_nodes_change_nothing():
    tets = np.vstack([BOX.tets[:3], BOX.tets[:, ::-1], BOX.tets[:, [1, 0, 2, 3]]])
    given = tets.copy()
    mesh = Mesh(np.vstack([BOX.points, [1e9] * 3]), tets, regions={"twice": [0, 3]})
    assert_matches(mesh, 1, EXPECTED)
    assert enclosed_volume(mesh) == approx(6)
    assert mesh.bounds[1] == approx([1.5, 1, 0.5])
    assert mesh.region("twice").tolist() == [0]
    assert np.array_equal(tets, given) and tets.flags.writeable


@pytest.mark.parametrize("name", [name for name in KINDS if KINDS[name].between])
def test_later_nodes_in_another_order_are_put_right(name):
    kind = KINDS[name]
    corners = {"tetra": [0, 1, 3, 4], "pyramid": range(5), "wedge": [0, 1, 3, 4, 5, 7]}
    points = kind.straight @ CUBE[list(corners.get(kind.shape, range(8)))]
    nodes = [*range(kind.size - 2), kind.size - 1, kind.size - 2]
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(meshio._mesh.topological_dimension, name, 3)
        mesh = Mesh.from_meshio(meshio.Mesh(points, [(name, [nodes])]))
    volume = {"tetra": 1 / 6, "pyramid": 1 / 3, "wedge": 1 / 2, "hexahedron": 1}[kind.shape]
    assert mass_properties(mesh, 1).volume == approx(volume)
    assert enclosed_volume(mesh) == approx(volume)


def test_twisted_hexahedron_is_refused():
    mesh = meshio.Mesh(
        CUBE * 1.0 + CUBE[:, :1] * CUBE, [("hexahedron", [[0, 1, 3, 2, 4, 5, 7, 6]])]
    )
    with pytest.raises(MeshError, match="fold"):
        mass_properties(Mesh.from_meshio(mesh), 1)


def test_surface_of_curved_tets_is_closer_than_their_corners():
    mesh = load_mesh(CORPUS / "reported/curved_tet10.msh")
    exact = mass_properties(mesh, 1).volume
    corners = enclosed_volume(Mesh(mesh.points, mesh.tets[:, :4]))
    assert abs(enclosed_volume(mesh) - exact) <= abs(corners - exact) / 2 + 1e-18
    assert len(mesh.surface()[0]) > len(Mesh(mesh.points, mesh.tets[:, :4]).surface()[0])


def test_meshio_mesh_brings_its_groups():
    path = CORPUS / "made/twomat_gmsh41.msh"
    ours, theirs = load_mesh(path), Mesh.from_meshio(meshio.gmsh.read(path))
    density = {"steel": 5, 2: 1}
    assert_matches(theirs, density, vars(mass_properties(ours, density)))
    for name in ("hook", "base", "foam"):
        assert theirs.node_set_center(name) == approx(ours.node_set_center(name))


def test_meshio_faces_bound_a_solid():
    assert enclosed_volume(Mesh.from_meshio(meshio.Mesh(CUBE, [("quad", QUADS)]))) == approx(1)


@pytest.mark.parametrize(
    ("points", "tets", "cause"),
    [
        (BOX.points[:, :2], BOX.tets, r"shape \(8, 2\)"),
        (BOX.points, BOX.tets[:, :3], r"shape \(6, 3\)"),
        (BOX.points, [], "no solid cells"),
        (BOX.points, BOX.tets + 1, "point 8"),
        (BOX.points, BOX.tets - 1, "point -1"),
        (BOX.points, BOX.tets + 0.5, "whole numbers"),
        (BOX.points * (1, 1, np.nan), BOX.tets, "nan"),
        (BOX.points @ [[1, 0, 1], [0, 1, 1], [1, 1, 2]] / 7, BOX.tets, "flat"),
        ("points", BOX.tets, "real numbers"),
    ],
)
def test_bad_arrays_are_refused(points, tets, cause):
    with pytest.raises(MeshError, match=cause):
        Mesh(points, tets)


@pytest.mark.parametrize("size", [(1, 1), (1, 0, 1), (1, np.inf, 1), "big"])
def test_box_needs_three_positive_sides(size):
    with pytest.raises(MeshError, match="size"):
        Mesh.box(size)


def test_mixed_cells_are_refused_for_finite_elements():
    BOX.require_solid_tets("a mass matrix")
    with pytest.raises(MeshError, match=r"a mass matrix needs .*hexahedron"):
        load_mesh(CORPUS / "made/bar_hex_wedge_pyramid_tet.msh").require_solid_tets("a mass matrix")


@pytest.mark.parametrize(
    ("part", "name", "place"),
    [("payload", "lug", (0, 0, 0.21)), ("vehicle", "tether", (-0.3, 0, 0.29))],
)
def test_sample_part_has_its_attachment(part, name, place):
    mesh = load_mesh(Path(__file__).parents[2] / f"meshes/{part}.msh")
    assert mesh.node_set_center(name) == approx(place)
    assert enclosed_volume(mesh) == approx(mass_properties(mesh, 1).volume)
    with pytest.raises(MeshError, match=f"no node set 'hook'. Choose from '{name}'"):
        mesh.node_set_center("hook")


def test_equal_rows_are_found_even_when_all_keys_collide(monkeypatch):
    rows = np.array([[1, 2], [2, 1], [1, 2], [3, 3], [2, 1]])
    assert first_equal(rows).tolist() == [0, 1, 0, 3, 1]
    monkeypatch.setattr("femrigid.mesh.arrays._ODD", np.uint64(0))
    assert first_equal(rows).tolist() == [0, 1, 0, 3, 1]


def test_bounds_and_surface_follow_new_points():
    mesh = Mesh.box(2)
    assert mesh.bounds.max() == mesh.surface()[0].max() == 1
    mesh.points = 3 * mesh.points
    assert mesh.bounds.max() == mesh.surface()[0].max() == 3

"""Gmsh as an independent writer of every kind of cell, and an independent integrator."""

import signal
from itertools import product

import numpy as np
import pytest
from pytest import approx

from femrigid import MeshError
from femrigid.fem.properties import mass_properties
from femrigid.mesh import load_mesh
from tests.mesh.solids import assert_matches, boxes, enclosed_volume

try:
    import gmsh
except (ImportError, OSError):
    pytest.skip("needs the cad extra", allow_module_level=True)

ORDERS = {"linear": (1, 0), "serendipity": (2, 1), "complete": (2, 0)}
CUBIC = (3, 0)
EXPORTS = {
    "22.msh": {"MshFileVersion": 2.2},
    "22 binary.msh": {"MshFileVersion": 2.2, "Binary": 1},
    "22 parametric.msh": {"MshFileVersion": 2.2, "SaveParametric": 1},
    "22 parametric binary.msh": {"MshFileVersion": 2.2, "SaveParametric": 1, "Binary": 1},
    "40.msh": {"MshFileVersion": 4.0},
    "40 parametric.msh": {"MshFileVersion": 4.0, "SaveParametric": 1},
    "41.msh": {"SaveAll": 1},
    "41 binary.msh": {"Binary": 1, "SaveParametric": 1},
    "text.vtk": {},
    "binary.vtk": {"Binary": 1},
    "deck.inp": {},
    "free.bdf": {"BdfFieldFormat": 0},
    "small.bdf": {"BdfFieldFormat": 1},
    "large.bdf": {"BdfFieldFormat": 2},
    "salome.med": {},
}
# Gmsh has no 14-node pyramid for these.
UNWRITABLE = {("deck.inp", "complete"), ("salome.med", "complete")}


@pytest.fixture
def model():
    gmsh.initialize(readConfigFiles=False, interruptible=False)
    gmsh.option.setNumber("General.Terminal", 0)
    yield gmsh.model
    gmsh.finalize()
    # Gmsh makes a broken pipe fatal, which would kill a later test whose worker dies.
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)


def mesh_bar(model, order):
    """Three unit cubes along z, of hexahedra, of wedges, and of tets with pyramids."""
    occ = model.occ
    hexahedra = occ.extrude([(2, occ.addRectangle(0, 0, 0, 1, 1))], 0, 0, 1, [2], recombine=True)
    tets = occ.extrude(hexahedra[:1], 0, 0, 1)
    base = occ.addRectangle(0, 0, 3, 1, 1)
    wedges = occ.extrude([(2, base)], 0, 0, 1, [1], recombine=True)
    occ.synchronize()
    model.mesh.setRecombine(2, 1)
    model.addPhysicalGroup(3, [hexahedra[1][1], wedges[1][1]], 1, "steel")
    model.addPhysicalGroup(3, [tets[1][1]], 2, "foam")
    model.addPhysicalGroup(2, [wedges[0][1]], 1, "top")
    gmsh.option.setNumber("Mesh.MeshSizeMin", 0.6)
    model.mesh.generate(3)
    degree, incomplete = ORDERS.get(order, order)
    gmsh.option.setNumber("Mesh.SecondOrderIncomplete", incomplete)
    model.mesh.setOrder(degree)


def exported(folder, name):
    options = {"MshFileVersion": 4.1, "Binary": 0, "SaveAll": 0, "SaveParametric": 0}
    for option, value in (options | EXPORTS.get(name, {})).items():
        gmsh.option.setNumber(f"Mesh.{option}", value)
    gmsh.write(str(folder / name))
    return folder / name


@pytest.mark.parametrize(("name", "order"), sorted(set(product(EXPORTS, ORDERS)) - UNWRITABLE))
def test_every_cell_in_every_format_fills_its_box(model, order, name, tmp_path):
    mesh_bar(model, order)
    mesh = load_mesh(exported(tmp_path, name))
    assert len(mesh.cells) == 4
    parts = [((0, 0, 0), (1, 1, 1), 8), ((0, 0, 1), (1, 1, 2), 1), ((0, 0, 3), (1, 1, 4), 8)]
    if name.endswith(".bdf"):
        density = {1: 8, 2: 1, 3: 8}  # it gets the numbers of the volumes
    else:
        density = {1: 8, 2: 1} if name.endswith(".vtk") else {"steel": 8, "foam": 1}
    assert_matches(mesh, density, boxes(*parts), 1e-5 if name.endswith(".bdf") else 1e-10)
    if "steel" in density:
        assert mesh.node_set_center("top") == approx([0.5, 0.5, 4], abs=0.05)


@pytest.mark.parametrize("order", ORDERS)
def test_curved_cells_match_gmsh_quadrature(model, order, tmp_path):
    mesh_bar(model, order)
    tags, places, _ = model.mesh.getNodes()
    for tag, (x, y, z) in zip(tags, places.reshape(-1, 3), strict=True):
        bent = [x + 0.2 * np.sin(z + y), y * (1 + 0.1 * z * x), z + 0.3 * np.cos(2 * x * y)]
        model.mesh.setNode(tag, bent, [])
    moments = np.zeros((4, 4))
    for kind in model.mesh.getElementTypes(3):
        local, weights = model.mesh.getIntegrationPoints(kind, "CompositeGauss14")
        _, jacobians, points = model.mesh.getJacobians(kind, local)
        volumes = (jacobians.reshape(-1, len(weights)) * weights).ravel()
        points = np.insert(points.reshape(-1, 3), 0, 1, axis=1)
        moments += points.T * volumes @ points
    volume, first = moments[0, 0], moments[0, 1:]
    second = moments[1:, 1:] - np.outer(first, first) / volume
    inertia = np.trace(second) * np.eye(3) - second
    expected = {"mass": volume, "center_of_mass": first / volume, "inertia": inertia}
    assert_matches(load_mesh(exported(tmp_path, "41 binary.msh")), 1, expected, 1e-11)


@pytest.mark.parametrize("name", ["22.msh", "40.msh", "41.msh", "41 binary.msh"])
def test_partitions_with_ghost_cells_keep_their_groups(model, name, tmp_path):
    mesh_bar(model, "linear")
    gmsh.option.setNumber("Mesh.PartitionCreateGhostCells", 1)
    model.mesh.partition(3)
    mesh = load_mesh(exported(tmp_path, name))
    assert mass_properties(mesh, {"steel": 8, "foam": 1}).mass == approx(17)
    assert mesh.node_set_center("top")[2] == approx(4)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("hexahedra", [False, True])
def test_medit_box_of_either_order(model, order, hexahedra, tmp_path):
    model.occ.addBox(0, 0, 0, 3, 2, 1)
    model.occ.synchronize()
    gmsh.option.setNumber("Mesh.MeshSizeMin", 1)
    if hexahedra:
        model.mesh.setTransfiniteAutomatic()
    model.mesh.generate(3)
    model.mesh.setOrder(order)
    mesh = load_mesh(exported(tmp_path, "box.mesh"))
    assert_matches(mesh, {1: 5}, boxes(((0, 0, 0), (3, 2, 1), 5)), 1e-10)


@pytest.mark.parametrize("name", ["22.msh", "41.msh", "41 binary.msh"])
def test_third_order_cells_fill_their_box_and_its_surface(model, name, tmp_path):
    mesh_bar(model, CUBIC)
    mesh = load_mesh(exported(tmp_path, name))
    assert list(mesh.cells) == ["tetra20", "pyramid30", "wedge40", "hexahedron64"]
    assert_matches(mesh, 1, boxes(((0, 0, 0), (1, 1, 2), 1), ((0, 0, 3), (1, 1, 4), 1)), 1e-10)
    assert enclosed_volume(mesh) == approx(3)


def test_third_order_cells_follow_a_cubic_shear_exactly(model, tmp_path):
    mesh_bar(model, CUBIC)
    tags, places, _ = model.mesh.getNodes()
    for tag, (x, y, z) in zip(tags, places.reshape(-1, 3), strict=True):
        model.mesh.setNode(tag, [x, y, z + (x**3 + x * y**2) / 2], [])
    found = mass_properties(load_mesh(exported(tmp_path, "41 binary.msh")), 1)
    assert found.volume == approx(3, rel=1e-10)
    assert found.center_of_mass == approx([0.5, 0.5, 5.5 / 3 + (1 / 4 + 1 / 6) / 2], rel=1e-10)
    # The mean of (x - 1/2)(x³ + xy²) over the unit square is 3/40 + 1/36.
    assert found.inertia[0, 2] == approx(-3 * (3 / 40 + 1 / 36) / 2, rel=1e-10)


@pytest.mark.parametrize("order", [(3, 1), (4, 0)])
def test_cells_beyond_complete_third_order_are_refused(model, order, tmp_path):
    mesh_bar(model, order)
    with pytest.raises(MeshError, match="complete ones of third order"):
        load_mesh(exported(tmp_path, "41.msh"))


@pytest.mark.parametrize("name", ["part.step", "part.igs"])
def test_cad_part_keeps_its_cavity(model, name, tmp_path, capfd):
    occ = model.occ
    occ.cut([(3, occ.addBox(0, 0, 0, 60, 40, 20))], [(3, occ.addBox(5, 5, 5, 20, 10, 10))])
    occ.synchronize()
    path = exported(tmp_path, name)
    capfd.readouterr()
    expected = boxes(((0, 0, 0), (0.06, 0.04, 0.02), 1), ([0.005] * 3, (0.025, 0.015, 0.015), -1))
    assert_matches(load_mesh(path), 1, expected, 1e-9)
    assert capfd.readouterr() == ("", "")


def test_each_solid_of_a_step_file_is_a_region(model, tmp_path):
    model.occ.addBox(0, 0, 0, 1, 1, 1)
    model.occ.addBox(1, 0, 0, 2, 3, 1)
    model.occ.synchronize()
    expected = boxes(((0, 0, 0), (1, 1, 1), 8), ((1, 0, 0), (3, 3, 1), 1))
    assert_matches(load_mesh(exported(tmp_path, "two.step"), 1), {1: 8, 2: 1}, expected, 1e-10)


@pytest.mark.parametrize("name", ["sheet.step", "sheet.iges"])
def test_cad_sheet_is_refused(model, name, tmp_path):
    model.occ.addRectangle(0, 0, 0, 1, 1)
    model.occ.synchronize()
    with pytest.raises(MeshError, match=name):
        load_mesh(exported(tmp_path, name))


def test_iges_sphere_around_a_cavity_keeps_its_lone_face(model, tmp_path):
    model.occ.cut([(3, model.occ.addSphere(0, 0, 0, 3))], [(3, model.occ.addBox(0, 0, 0, 1, 1, 1))])
    model.occ.synchronize()
    mesh = load_mesh(exported(tmp_path, "ball.iges"), 1)
    assert mass_properties(mesh, 1).volume == approx(36 * np.pi - 1, rel=2e-3)


def test_tip_of_a_cone_is_not_refined_without_end(model, tmp_path):
    model.occ.addCone(0, 0, 0, 0, 0, 3, 1, 0)
    model.occ.synchronize()
    mesh = load_mesh(exported(tmp_path, "cone.stp"), 1)
    assert mass_properties(mesh, 1).volume == approx(np.pi, 1e-4)


def test_step_cylinder_comes_in_the_unit_of_its_file(model, tmp_path):
    model.occ.addCylinder(0, 0, 0, 0, 0, 3, 1)
    model.occ.synchronize()
    path = exported(tmp_path, "cylinder.stp")
    in_metres = path.read_text().replace(".MILLI.,.METRE.", "$,.METRE.")
    assert in_metres != path.read_text()
    path.write_text(in_metres)
    mass = 3 * np.pi
    expected = {"mass": mass, "center_of_mass": (0, 0, 1.5), "inertia": np.diag([1, 1, 0.5]) * mass}
    assert_matches(load_mesh(path), 1, expected, 1e-4)


def test_step_ball_is_refined_until_it_has_its_inertia(model, tmp_path):
    model.occ.addSphere(0, 0, 0, 1000)
    model.occ.synchronize()
    found = mass_properties(load_mesh(exported(tmp_path, "ball.step")), 1)
    assert found.volume == approx(4 * np.pi / 3, rel=1e-4)


def test_step_assembly_in_two_units_takes_no_scale(model, tmp_path):
    model.occ.addBox(0, 0, 0, 1, 1, 1)
    model.occ.addBox(2, 0, 0, 1, 1, 1)
    model.occ.synchronize()
    path = exported(tmp_path, "two.step")
    before, _, after = path.read_text().rpartition(".MILLI.")
    path.write_text(f"{before}.CENTI.{after}")
    assert mass_properties(load_mesh(path), 1).volume == approx(1e-9 + 1e-6)
    with pytest.raises(MeshError, match="Leave scale out"):
        load_mesh(path, 1e-3)


def test_gmsh_that_cannot_load_a_library_says_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "gmsh.py").write_text("raise OSError('libGLU.so.1: cannot open shared object')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (path := tmp_path / "part.step").write_text("ISO-10303-21;\nEND-ISO-10303-21;\n")
    with pytest.raises(MeshError, match=r"Gmsh cannot start: libGLU.*install libglu1-mesa"):
        load_mesh(path)

"""Stress in the files for ParaView, as another reader finds it."""

from xml.etree import ElementTree

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.extension import model_of
from tests.fem.parts import AREA, DENSITY, MODULUS, WEIGHTLESS, bar, plucked
from tests.results.bent import MOST, SAG, bent_run


def pieces(collection, name):
    entries = (x for x in ElementTree.parse(collection).iter("DataSet") if x.get("name") == name)
    return {float(x.get("timestep")): collection.parent / x.get("file") for x in entries}


def test_a_static_stress_is_written_with_its_fields_and_its_peak(tmp_path):
    found = fr.fem.static(bar((4, 1, 1)), MODULUS, 0.3, fixed="-x", forces={"+x": (1, 20, 300)})
    collection = found.to_paraview(tmp_path)
    solid, peak = (meshio.read(pieces(collection, name)[0]) for name in ("solid", "peak"))
    assert_allclose(solid.points, found.mesh.points)
    assert_allclose(solid.cells_dict["tetra10"], found.mesh.tets)
    for name in "displacement", "von_mises", "peak":
        assert_allclose(solid.point_data[name], getattr(found, name))
    # ParaView reads six numbers as xx, yy, zz, xy, yz, xz.
    assert_allclose(solid.point_data["tensor"], found.tensor[:, [0, 1, 2, 5, 3, 4]])
    assert_allclose(peak.points, [found.peak_point])
    assert peak.point_data["von_mises"] == approx([found.peak.max()])


def test_vtk_reads_the_cells_with_their_true_volume(tmp_path):
    pytest.importorskip("vtkmodules.vtkIOXML", reason="needs VTK")
    from vtkmodules.vtkFiltersParallel import vtkIntegrateAttributes
    from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

    collection = fr.fem.static(bar((4, 1, 1)), MODULUS, 0.3, fixed="-x").to_paraview(tmp_path)
    reader, integrals = vtkXMLUnstructuredGridReader(), vtkIntegrateAttributes()
    reader.SetFileName(str(pieces(collection, "solid")[0]))
    integrals.SetInputConnection(reader.GetOutputPort())
    integrals.Update()
    assert integrals.GetOutput().GetCellData().GetArray("Volume").GetValue(0) == approx(2 * AREA)


def test_the_stress_of_a_run_is_written_for_the_chosen_frames(tmp_path):
    body = fr.RigidBody.from_mesh(bar((4, 1, 1)), DENSITY, name="bar")
    model = model_of(fr.Force(body.point("-x"), (6000 * fr.t, 0, 0)), **WEIGHTLESS)
    found = fr.stress(fr.simulate(model, 1, save_every=0.125), body, MODULUS, 0)
    collection = found.to_paraview(tmp_path, start=0.5, every=2)
    frames = {t: meshio.read(path).point_data for t, path in pieces(collection, "bar").items()}
    assert {t: x["von_mises"].max() for t, x in frames.items()} == approx(
        {0.5: 0.5e6, 0.75: 0.75e6, 1: 1e6}
    )
    assert meshio.read(pieces(collection, "peak")[1]).point_data["time"] == [1]


def test_a_stored_run_exports_its_stress_without_its_model(tmp_path):
    fr.simulate(plucked(), 0.02, save_every=0.01, output=tmp_path / "run.h5")
    expected = fr.stress(fr.simulate(model := plucked(), 0.02, save_every=0.01), model["beam"])
    collection = fr.load_result(tmp_path / "run.h5").to_paraview(tmp_path)
    found = meshio.read(pieces(collection, "beam")[0.02]).point_data["von_mises"]
    assert_allclose(found, expected.von_mises[-1], 1e-6, 1)


def test_a_run_s_flexible_body_is_deformed_and_in_world_axes(tmp_path):
    """The bar lies along y."""
    collection = bent_run((1, 0, 0, 1)).to_paraview(tmp_path)
    first = meshio.read(pieces(collection, "bar")[0])
    assert first.points[first.points[:, 1] > 0.98, 2].mean() == approx(-SAG, rel=0.01)
    assert first.point_data["tensor"][:, 1].max() == approx(MOST, rel=0.03)
    assert abs(first.point_data["tensor"][:, 0]).max() < 0.1 * MOST
    later = meshio.read(pieces(collection, "bar")[0.01])
    speeds = np.linalg.norm(later.point_data["velocity"], axis=1)
    assert speeds[later.points[:, 1] < -0.99].max() < 0.01 * speeds.max()

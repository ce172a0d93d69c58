"""VTK as an independent writer, and as the authority on the order of nodes."""

import numpy as np
import pytest
from pytest import approx

from femrigid.fem.properties import mass_properties
from femrigid.mesh import load_mesh
from femrigid.mesh.cells import KINDS
from tests.mesh.solids import assert_matches, boxes

data_model = pytest.importorskip("vtkmodules.vtkCommonDataModel")
from vtkmodules import vtkCommonCore, vtkFiltersCore, vtkFiltersSources, vtkIOLegacy, vtkIOXML  # noqa: E402
from vtkmodules.util.numpy_support import numpy_to_vtk  # noqa: E402

BLOCK = boxes(((0, 0, 0), (1, 2, 3), 1))


def through(algorithm, data):
    algorithm.SetInputData(data)
    algorithm.Update()
    return algorithm.GetOutput()


def image():
    grid = data_model.vtkImageData()
    grid.SetDimensions(2, 3, 4)
    material = numpy_to_vtk(np.arange(6) % 2, deep=True)
    material.SetName("material")
    grid.GetCellData().AddArray(material)
    return grid


def legacy(path, data, binary, version=51):
    writer = vtkIOLegacy.vtkDataSetWriter()
    writer.SetFileName(str(path))
    writer.SetFileType(2 if binary else 1)
    writer.SetFileVersion(version)
    writer.SetInputData(data)
    writer.Write()
    return path


def with_every_kind_of_array(grid):
    """They come before the regions, which a reader finds only if it passes over them rightly."""
    cells = grid.GetCellData()
    material = cells.GetArray("material")
    cells.RemoveArray("material")
    words, bits = vtkCommonCore.vtkStringArray(), vtkCommonCore.vtkBitArray()
    variants = vtkCommonCore.vtkVariantArray()
    for i, word in enumerate(["", "two words", "x" * 70, "line\nbreak", "y" * 20_000, ""]):
        words.InsertNextValue(word)
        bits.InsertNextValue(i % 2)
        variants.InsertNextValue(vtkCommonCore.vtkVariant(i))
    stress = numpy_to_vtk(np.full((6, 4), 0.5), deep=True)
    stress.SetComponentName(1, "y y")
    stress.SetComponentName(3, "DATA")
    stress.GetRange(-1)
    for name, array in {"words": words, "bits": bits, "any": variants, "stress": stress}.items():
        array.SetName(name)
        cells.AddArray(array)
    cells.AddArray(material)
    return grid


@pytest.mark.parametrize("version", [42, 51])
@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("structured", [False, True])
def test_legacy_grid_keeps_its_regions(structured, binary, version, tmp_path):
    grid = image()
    if not structured:
        grid = with_every_kind_of_array(through(vtkFiltersCore.vtkAppendFilter(), grid))
    mesh = load_mesh(legacy(tmp_path / "a.vtk", grid, binary, version))
    assert_matches(mesh, {0: 1, 1: 1}, BLOCK)


@pytest.mark.parametrize("unstructured", [False, True])
def test_triangle_strips_are_a_closed_surface(unstructured, tmp_path):
    cube = vtkFiltersSources.vtkCubeSource()
    cube.SetBounds(0, 1, 0, 2, 0, 3)
    cube.Update()
    strips = through(vtkFiltersCore.vtkTriangleFilter(), cube.GetOutput())
    strips = through(vtkFiltersCore.vtkStripper(), strips)
    assert strips.GetNumberOfStrips()
    data = through(vtkFiltersCore.vtkAppendFilter(), strips) if unstructured else strips
    assert_matches(load_mesh(legacy(tmp_path / "a.vtk", data, True)), 1, BLOCK)


def xml(path, grid, compressor="ZLib"):
    writer = vtkIOXML.vtkXMLUnstructuredGridWriter()
    writer.SetFileName(str(path))
    getattr(writer, f"SetCompressorTypeTo{compressor}")()
    writer.SetBlockSize(64)
    writer.SetInputData(grid)
    writer.Write()
    return path


@pytest.mark.parametrize("compressor", ["None", "ZLib", "LZ4", "LZMA"])
def test_vtu_in_many_packed_blocks(compressor, tmp_path):
    grid = through(vtkFiltersCore.vtkAppendFilter(), image())
    assert_matches(load_mesh(xml(tmp_path / "a.vtu", grid, compressor)), {0: 1, 1: 1}, BLOCK)


@pytest.mark.parametrize(
    ("name", "shape", "volume", "moment"),
    # The moment is the integral of z + x³ over the reference cell.
    [
        ("tetra20", "Tetra", 1 / 6, 1 / 24 + 1 / 120),
        ("wedge40", "Wedge", 1 / 2, 1 / 4 + 1 / 20),
        ("hexahedron64", "Hexahedron", 1, 1 / 2 + 1 / 4),
    ],
)
def test_lagrange_cell_of_third_order(name, shape, volume, moment, tmp_path):
    cell, size = getattr(data_model, f"vtkLagrange{shape}")(), KINDS[name].size
    cell.GetPointIds().SetNumberOfIds(size)
    cell.GetPoints().SetNumberOfPoints(size)
    if shape != "Tetra":
        cell.SetOrder(3, 3, 3, *[size] * (shape == "Wedge"))
    cell.Initialize()
    places = np.reshape(cell.GetParametricCoords(), (-1, 3))
    assert KINDS[name].reference == approx(places)
    places[:, 2] += places[:, 0] ** 3
    grid, points = data_model.vtkUnstructuredGrid(), vtkCommonCore.vtkPoints()
    points.SetData(numpy_to_vtk(places, deep=True))
    grid.SetPoints(points)
    grid.InsertNextCell(cell.GetCellType(), size, range(size))
    for path in (xml(tmp_path / "a.vtu", grid), legacy(tmp_path / "a.vtk", grid, True, 42)):
        found = mass_properties(load_mesh(path), 1)
        assert [found.volume, found.center_of_mass[2]] == approx([volume, moment / volume])

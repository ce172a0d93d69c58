"""Divided boxes, and meshes that are raised to Tet10."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import femrigid as fr
from femrigid.mesh.polygons import areas_of
from tests.fem.grids import VTK_EDGES
from tests.fem.parts import in_halves

SIZE = np.array([2, 0.5, 0.3])


@pytest.mark.parametrize("divisions", [(1, 1, 1), (4, 3, 2), 3])
def test_a_divided_box_is_solid_and_names_its_faces(divisions):
    mesh, counts = fr.Mesh.box(SIZE, divisions=divisions), np.broadcast_to(divisions, 3)
    assert len(mesh.tets) == 6 * counts.prod()
    assert fr.mass_properties(mesh, 1).volume == approx(SIZE.prod())
    # Cells that did not fit their neighbours would leave faces inside.
    vertices, triangles = mesh.surface()
    assert areas_of(vertices[triangles]).sum() == approx(2 * SIZE @ np.roll(SIZE, 1))
    for k, axis in enumerate("xyz"):
        for sign, end in ("-", -SIZE[k] / 2), ("+", SIZE[k] / 2):
            assert_array_equal(
                mesh.node_sets[sign + axis], np.flatnonzero(mesh.points[:, k] == end)
            )


@pytest.mark.parametrize("divisions", [0, (2, 2), (2, 2, 1.5), (2, -1, 2), np.nan, np.inf, "many"])
def test_bad_divisions_are_refused(divisions):
    with pytest.raises(fr.MeshError, match="divisions"):
        fr.Mesh.box(SIZE, divisions=divisions)


def test_too_many_divisions_are_refused_at_once():
    with pytest.raises(fr.MeshError, match="the limit is 10,000,000 tets"):
        fr.Mesh.box(SIZE, divisions=10**7)


def test_a_quadratic_mesh_keeps_its_numbers_sets_and_regions():
    mesh = in_halves(fr.Mesh.box(SIZE, divisions=(4, 3, 2)))
    raised = mesh.quadratic()
    assert len(raised.points) == 9 * 7 * 5
    assert_array_equal(raised.points[: len(mesh.points)], mesh.points)
    assert_array_equal(raised.tets[:, :4], mesh.tets)
    assert_allclose(raised.points[raised.tets[:, 4:]], mesh.points[mesh.tets[:, VTK_EDGES]].mean(2))
    assert_array_equal(raised.node_sets["+x"], np.flatnonzero(raised.points[:, 0] == 1))
    assert_array_equal(raised.regions["left"], mesh.regions["left"])
    assert raised.quadratic() is raised

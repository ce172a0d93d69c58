import numpy as np
import pytest
from pytest import approx

import femrigid as fr
from femrigid.components.contact.solids import Polyhedron
from tests.components.contact.test_contact import blocks


@pytest.mark.parametrize(
    ("obstacle", "volume"),
    [
        (fr.Obstacle.box((1, 2, 3), (4, 5, 6)), 6),
        (fr.Obstacle.sphere(2, (4, 5, 6)), 32 * np.pi / 3),
        (fr.Obstacle.cylinder(2, (4, 5, 6), (5, 7, 8)), 12 * np.pi),
    ],
)
def test_surface_in_results_is_closed_and_wound_outward(obstacle, volume):
    model = fr.Model()
    model.add(fr.Contact(fr.PointMass(1, (0, 0, -9), radius=0.1), obstacle))
    record = fr.simulate(model, 0.1)[obstacle]
    assert np.linalg.det(record.vertices[record.triangles]).sum() / 6 == approx(volume, rel=0.03)


def test_flat_convex_faces_become_one_piece_each():
    bar = Polyhedron(*blocks(*(((1, 1, 1), (x, 0, 0)) for x in range(4))).surface())
    faces = bar.faces(0.01)
    assert faces.counts.tolist() == [4] * 6
    assert np.ptp(faces.corners, axis=0) == approx((3.98, 0.98, 0.98))


def test_faces_of_a_concave_mesh_cover_its_surface():
    vertices, triangles = fr.load_mesh(fr.sample_path("vehicle.msh")).surface()
    faces = Polyhedron(vertices, triangles).faces(0.0)
    polygons = np.split(faces.corners, np.cumsum(faces.counts)[:-1])
    areas = [np.cross(p, np.roll(p, -1, axis=0)).sum(axis=0) / 2 for p in polygons]
    a, b, c = vertices[triangles.T]
    whole = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    assert np.vecdot(areas, faces.normals).sum() == approx(whole, rel=1e-6)

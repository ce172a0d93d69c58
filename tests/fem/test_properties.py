import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from femrigid import MeshError
from femrigid.fem.properties import mass_properties
from femrigid.mesh import Mesh
from tests.mesh.solids import assert_matches, boxes

CUBE = Mesh.box((1, 1, 1))


def two_cubes(gap=1.0):
    points = np.vstack([CUBE.points, CUBE.points + np.array([gap, 0, 0])])
    regions = {"left": range(6), 2: range(6, 12), "both": range(12)}
    return Mesh(points, np.vstack([CUBE.tets, CUBE.tets + 8]), regions=regions)


def test_principal_axes_are_right_handed_and_rebuild_the_inertia():
    box, turn = Mesh.box((3, 2, 1)), Rotation.from_rotvec((0.3, -2, 0.5)).as_matrix()
    found = mass_properties(Mesh(box.points @ turn.T, box.tets), 2)
    axes = found.principal_axes
    assert found.principal_moments == approx([5, 10, 13])
    assert np.linalg.det(axes) == approx(1)
    assert np.abs(axes.T @ turn) == approx(np.eye(3))
    assert axes * found.principal_moments @ axes.T == approx(found.inertia)


def test_region_of_no_density_has_volume_but_no_mass():
    mesh = two_cubes(2.0**20)
    assert mass_properties(mesh, {"left": 0, "2": 3}).volume == approx(2)
    far = mass_properties(mesh, {"left": 0, 2: 3})
    assert far.inertia == approx(np.eye(3) / 2, rel=1e-12, abs=1e-12)


def test_regions_may_overlap_where_their_densities_agree():
    expected = boxes(((-0.5, -0.5, -0.5), (1.5, 0.5, 0.5), 3))
    assert_matches(two_cubes(), {"both": 3, "left": 3}, expected)


@pytest.mark.parametrize(
    ("density", "cause"),
    [
        ({"left": 1}, "6 cells have no density.*'2'"),
        ({}, "12 cells have no density"),
        ({"both": 1, "left": 2}, "'both' and 'left' share cells"),
        ({"both": 1, "rigth": 2}, "no region 'rigth'. Choose from 'left', '2', 'both'"),
        ({"both": -1}, "region 'both' is -1"),
        ({"both": 0}, "mass is 0"),
        (0, "density is 0"),
        (np.nan, "density is nan"),
        ("2700", "density is '2700'"),
        (None, "density is None"),
    ],
)
def test_bad_density_is_refused(density, cause):
    with pytest.raises(MeshError, match=cause):
        mass_properties(two_cubes(), density)

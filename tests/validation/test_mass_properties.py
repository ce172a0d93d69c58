"""A box, a sphere and a cylinder, each turned and moved a thousand kilometres."""

from itertools import permutations, product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from femrigid.fem.properties import mass_properties
from femrigid.mesh import Mesh

TURN = Rotation.from_rotvec((0.4, -1.1, 0.7)).as_matrix()
FAR = np.array([0.6e6, -0.48e6, 0.64e6])
DENSITY = 2700


def cube_of_tet10(cubes):
    """The cube [-1, 1]³, mirrored about its middle planes so that diagonals run outward."""
    tets = []
    for corner, signs in product(product(range(cubes), repeat=3), product((-1, 1), repeat=3)):
        for axes in permutations(np.eye(3)):
            tets.append(np.cumsum([corner, *axes], axis=0) * signs / cubes)
    tets = np.array(tets)
    middles = (tets[:, [0, 1, 2, 0, 1, 2]] + tets[:, [1, 2, 0, 3, 3, 3]]) / 2
    places = np.hstack([tets, middles]).reshape(-1, 3).round(14) + 0.0
    points, nodes = np.unique(places, axis=0, return_inverse=True)
    return points, nodes.reshape(-1, 10)


def rounded(points):
    """Move points along their rays, from a cube's or square's surface onto a sphere or circle."""
    radii = np.linalg.norm(points, axis=1, keepdims=True)
    return points * np.abs(points).max(axis=1, keepdims=True) / np.maximum(radii, 1e-300)


# The map from the cube, the volume, and the moments for unit mass.
SOLIDS = {
    "box": (lambda p: p * (0.3, 0.2, 0.1), 0.048, np.array([0.05, 0.1, 0.13]) / 3),
    "sphere": (lambda p: 0.5 * rounded(p), np.pi / 6, np.full(3, 0.1)),
    "cylinder": (
        lambda p: np.column_stack([0.2 * rounded(p[:, :2]), 0.6 * p[:, 2]]),
        0.048 * np.pi,
        np.array([0.13, 0.13, 0.02]),
    ),
}


def error(name, cubes, shift):
    """The worst relative error of mass, centre and inertia."""
    shape, volume, moments = SOLIDS[name]
    points, tets = cube_of_tet10(cubes)
    found = mass_properties(Mesh(shape(points) @ TURN.T + shift, tets), DENSITY)
    inertia = DENSITY * volume * TURN * moments @ TURN.T
    return max(
        abs(found.mass / (DENSITY * volume) - 1),
        np.linalg.norm(found.center_of_mass - shift) / np.sqrt(moments.sum() / 2),
        np.linalg.norm(found.inertia - inertia) / np.linalg.norm(inertia),
    )


def test_box_is_exact_up_to_the_rounding_of_its_corners():
    assert error("box", 1, np.zeros(3)) < 1e-14
    # Doubles near 1e6 are 1.2e-10 apart, and the box is 0.2 thick.
    assert error("box", 1, FAR) < 2e-9


@pytest.mark.parametrize("name", ["sphere", "cylinder"])
def test_round_solid_converges_at_fourth_order_however_far_away(name):
    coarse, fine = error(name, 3, FAR), error(name, 6, FAR)
    assert fine < 1e-4
    assert np.log2(coarse / fine) == pytest.approx(4, abs=0.3)
    assert fine == pytest.approx(error(name, 6, np.zeros(3)), abs=2e-9)

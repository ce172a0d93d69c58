"""A nearly closed surface loads with a warning, and a real hole is refused."""

import warnings
from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from femrigid import MeshError
from femrigid.errors import FemrigidWarning
from femrigid.fem.properties import mass_properties
from femrigid.mesh import load_mesh
from tests.mesh.solids import CUBE, QUADS, enclosed_volume, faces_of, obj, saved

BOX = faces_of((0, 0, 0), (1, 1, 1))
# The lid is faces 2 and 3.
WITHOUT_LID = np.delete(BOX, [2, 3], axis=0)


def tiled(tiles):
    """Triangles of the unit cube, with tiles × tiles squares on each face."""
    squares = [
        a + (np.array([i, j]) + CUBE[:4, :2]) @ [b - a, d - a] / tiles
        for a, b, _, d in CUBE[QUADS]
        for i, j in product(range(tiles), repeat=2)
    ]
    return np.array(squares)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)


def mended_volume(tmp_path, triangles, repair):
    with pytest.warns(FemrigidWarning, match=f"a.obj: .*not quite closed: .*{repair}"):
        mesh = load_mesh(saved(tmp_path, "a.obj", obj(triangles)))
    volume = mass_properties(mesh, 1).volume
    assert enclosed_volume(mesh) == approx(volume)
    return volume


@pytest.mark.parametrize("seed", range(6))
def test_missing_facets_are_capped_whatever_the_winding(seed, tmp_path):
    random = np.random.default_rng(seed)
    triangles = random.permutation(tiled(16))[4:]
    flipped = random.random(len(triangles)) < seed % 2 / 2
    triangles[flipped] = triangles[flipped, ::-1]
    assert mended_volume(tmp_path, triangles, "capped") == approx(1, rel=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_facets_that_each_have_their_own_corners_are_welded(seed, tmp_path):
    triangles = tiled(3) + np.random.default_rng(seed).uniform(-5e-5, 5e-5, (108, 3, 3))
    assert mended_volume(tmp_path, triangles, "gaps") == approx(1, rel=3e-4)


def test_finer_lid_that_floats_above_its_box_is_sewn_on(tmp_path):
    lid = tiled(5)[50:100] + np.array([0, 0, 1e-4])
    assert mended_volume(tmp_path, np.vstack([WITHOUT_LID, lid]), "gaps") == approx(1, rel=2e-4)


def test_plate_thinner_than_a_gap_is_capped_and_not_pinched_shut(tmp_path):
    triangles = np.delete(BOX, [4, 5], axis=0) * (1, 1, 1e-4)
    assert mended_volume(tmp_path, triangles, "capped") == approx(1e-4)


def test_pinhole_in_the_wall_of_a_cavity_keeps_the_cavity(tmp_path):
    triangles = np.vstack([faces_of([-1] * 3, [2] * 3), tiled(12)[1:]])
    assert mended_volume(tmp_path, triangles, "1 small hole") == approx(26)


def test_overlapping_shells_are_mended_and_then_united(tmp_path):
    triangles = np.vstack([BOX + 0.5, tiled(12)[1:]])
    assert mended_volume(tmp_path, triangles, "1 small hole") == approx(1.875)


STRAYS = {
    "a fin on an edge": [[(1, 0, 1), (2, 0, 1), (2, 1, 1)], [(1, 0, 1), (2, 1, 1), (1, 1, 1)]],
    "a sheet through the wall": [[(0.5, 0.2, 0.5), (1.5, 0.2, 0.5), (0.5, 0.8, 0.5)]],
    "a sheet within": [[(0.1, 0.2, 0.5), (0.9, 0.2, 0.5), (0.5, 0.8, 0.5)]],
    "a finer lid as well": tiled(3)[18:36],
    "the lid again, with the other diagonal": faces_of((0, 0, 0), (1, 1, 1), 1)[2:4],
    "two faces again": faces_of((0, 0, 0), (1, 1, 1), 1)[2:6, ::-1],
    "a sheet with a diagonal for each side": faces_of((2, 0, 0), (3, 1, 0))[:4],
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", STRAYS)
def test_stray_faces_are_left_out(name, seed, tmp_path):
    turn = Rotation.random(random_state=seed).as_matrix() if seed else np.eye(3)
    triangles = np.vstack([BOX, STRAYS[name]]) @ turn
    with warnings.catch_warnings(record=True, action="always") as caught:
        mesh = load_mesh(saved(tmp_path, "a.obj", obj(triangles)))
    assert len(caught) == 1 and "left out" in str(caught[0].message)
    assert mass_properties(mesh, 1).volume == approx(1)
    assert enclosed_volume(mesh) == approx(1)


def test_membrane_across_a_tunnel_is_left_out(tmp_path):
    ring = [
        np.add(CUBE, (x, y, 0))[QUADS] for x, y in product(range(3), repeat=2) if (x, y) != (1, 1)
    ]
    membrane = np.add(CUBE[None, :4], (1, 1, 0))
    assert mended_volume(tmp_path, np.vstack([*ring, membrane]), "2 stray") == approx(8)


@pytest.mark.parametrize("seed", range(10))
def test_tangle_of_small_faces_does_not_change_the_volume(seed, tmp_path):
    """Faces between random neighbours fold over the wall and through each other."""
    random, triangles = np.random.default_rng(seed), tiled(24)
    vertices = np.unique(triangles.reshape(-1, 3), axis=0)
    near = vertices[np.argsort(np.linalg.norm(vertices - random.choice(vertices), axis=1))[:6]]
    tangle = [random.choice(near, 3, replace=False) for _ in range(8)]
    assert mended_volume(tmp_path, np.vstack([triangles, tangle]), "") == approx(1, rel=1e-4)


OPEN = {
    "no lid": WITHOUT_LID,
    "half a lid": BOX[1:],
    "a window": np.delete(tiled(5), [24, 25], axis=0),
    "a lid well above": np.vstack([WITHOUT_LID, BOX[2:4] + np.array([0, 0, 0.02])]),
    "an open box beside a closed one": np.vstack([BOX, WITHOUT_LID / 2 + 2]),
    "a bowl beside a closed box": np.vstack([BOX, BOX[[0, 1, 4, 5, 6, 7]] + 2]),
    "loose faces beside a speck": np.vstack(
        [BOX / 10 + 3, BOX + np.arange(12)[:, None, None] / 99]
    ),
}


@pytest.mark.parametrize("name", OPEN)
def test_real_hole_is_refused(name, tmp_path):
    with pytest.raises(MeshError, match=r"a\.obj: the surface is open.* from \(.*\) to \("):
        load_mesh(saved(tmp_path, "a.obj", obj(OPEN[name])))

"""Shells that overlap, or are flush with each other."""

from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from femrigid.errors import FemrigidWarning
from femrigid.fem.properties import mass_properties
from femrigid.mesh import load_mesh
from tests.mesh.solids import assert_matches, boxes, enclosed_volume, faces_of, obj, saved

BLOCK = ((0, 0, 0), (8, 8, 8))
HOLLOW = ((2, 2, 2), (6, 6, 6))


def inward(low, high):
    return faces_of(low, high)[:, ::-1]


def volume_of(tmp_path, *shells):
    mesh = load_mesh(saved(tmp_path, "a.obj", obj(np.vstack(shells))))
    volume = mass_properties(mesh, 1).volume
    assert enclosed_volume(mesh) == approx(volume)
    return volume


def holds(outer, inner):
    return (outer[0] < inner[0]).all() and (inner[1] < outer[1]).all()


@pytest.mark.parametrize("seed", range(60))
def test_boxes_on_a_grid_give_the_cubes_that_any_of_them_covers(seed, tmp_path):
    """On so coarse a grid they share corners, edges and faces in every way."""
    random, parts, count = np.random.default_rng(seed), [], 2 + seed % 4
    while len(parts) < count:
        box = np.sort([random.choice(4, 2, replace=False) for _ in range(3)]).T
        if not any(holds(box, other) or holds(other, box) for other in parts):
            parts.append(box)
    cubes = {at for low, high in parts for at in product(*map(range, low, high))}
    triangles = np.vstack([faces_of(*box, random.integers(2)) for box in parts])
    turn = Rotation.random(random_state=seed).as_matrix() if seed % 3 else np.eye(3)
    mesh = load_mesh(saved(tmp_path, "a.obj", obj(triangles[:, :: (-1) ** seed] @ turn.T)))
    expected = boxes(*((at, np.add(at, 1), 1) for at in cubes))
    expected["center_of_mass"] = turn @ expected["center_of_mass"]
    expected["inertia"] = turn @ expected["inertia"] @ turn.T
    assert_matches(mesh, 1, expected, 1e-9)


def test_overlap_does_not_depend_on_winding(tmp_path):
    triangles = np.vstack([faces_of([0] * 3, [2] * 3), faces_of([1] * 3, [3] * 3)])
    assert volume_of(tmp_path, triangles[:12], triangles[12:, ::-1]) == approx(15)
    triangles[::3] = triangles[::3, ::-1]
    assert volume_of(tmp_path, triangles) == approx(15)


def test_overlap_that_no_probe_meets_is_found(tmp_path):
    corner = faces_of([7.99] * 3, [15.99] * 3)
    assert volume_of(tmp_path, faces_of(*BLOCK), corner) == approx(1024 - 1e-6, rel=1e-12)


def test_pin_that_barely_sticks_out_is_no_cavity(tmp_path):
    pin = faces_of((4, 4, 1), (4.1, 4.1, 8.001))
    assert volume_of(tmp_path, faces_of(*BLOCK), pin) == approx(512 + 1e-5, rel=1e-12)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("is_pocket", [False, True])
def test_flush_end_of_a_deep_pin_is_seen_through_rounding(is_pocket, seed, tmp_path):
    pin = (inward if is_pocket else faces_of)((4, 4, 1), (4.1, 4.1, 8))
    turn = Rotation.random(random_state=seed).as_matrix()
    triangles = (np.vstack([faces_of(*BLOCK), pin]) @ turn).astype(np.float32)
    assert volume_of(tmp_path, triangles) == approx(512 - 0.07 * is_pocket, abs=5e-4)


def test_cavity_survives_the_union_of_its_solid(tmp_path):
    neighbour = faces_of((7, 1, 1), (10, 3, 3))
    for cavity in (inward(*HOLLOW), faces_of(*HOLLOW)):
        assert volume_of(tmp_path, faces_of(*BLOCK), cavity, neighbour) == approx(512 - 64 + 8)


@pytest.mark.parametrize(("start", "end"), [(-1, 4), (0.5, 2.5), (1.5, 6.5)])
def test_rod_that_reaches_into_a_cavity_fills_its_part(start, end, tmp_path):
    rod = faces_of((start, 3, 3), (end, 4, 4))
    added = max(-start, 0) + min(end, 6) - 2
    assert volume_of(tmp_path, faces_of(*BLOCK), inward(*HOLLOW), rod) == approx(448 + added)


@pytest.mark.parametrize("start", [3, 5.5])
def test_cavities_that_overlap_are_one(start, tmp_path):
    second = inward((start, 3, 3), (7, 4, 4))
    assert volume_of(tmp_path, faces_of(*BLOCK), inward(*HOLLOW), second) == approx(447)


def test_shell_that_cuts_through_itself_gets_a_warning(tmp_path):
    """A bar of square section along a closed path that winds twice round an axis."""
    angles = np.linspace(0, 4 * np.pi, 48, endpoint=False)
    radii = 4 + 0.2 * np.cos(angles / 2)[:, None] + [0, 1, 1, 0]
    heights = 0.2 * np.sin(angles / 2)[:, None] + [0, 0, 1, 1]
    rings = np.stack(
        [radii * np.cos(angles)[:, None], radii * np.sin(angles)[:, None], heights], -1
    )
    quads = [
        [rings[i - 1, k - 1], rings[i, k - 1], rings[i, k], rings[i - 1, k]]
        for i, k in product(range(48), range(4))
    ]
    with pytest.warns(FemrigidWarning, match="cuts through itself"):
        load_mesh(saved(tmp_path, "a.obj", obj(quads)))

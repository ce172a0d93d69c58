"""Closed surfaces: any winding, cavities, and solids that touch."""

import struct
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.transform import Rotation

from femrigid import MeshError
from femrigid.fem.properties import mass_properties
from femrigid.mesh import load_mesh
from tests.mesh.solids import (
    CUBE,
    QUADS,
    assert_matches,
    boxes,
    enclosed_volume,
    faces_of,
    obj,
    saved,
)

UNIT = ((0, 0, 0), (1, 1, 1), 1)
ARRANGEMENTS = {
    "three deep": [([0] * 3, [9] * 3, 1), ([1] * 3, [7] * 3, -1), ([2] * 3, [4] * 3, 1)],
    "two cavities": [([0] * 3, [9] * 3, 1), ([1] * 3, [2] * 3, -1), ([3] * 3, [8] * 3, -1)],
    "apart": [UNIT, ((5, 0, 0), (7, 1, 1), 1)],
    "on a corner": [UNIT, ((1, 1, 1), (3, 2, 2), 1)],
    "on an edge": [UNIT, ((1, 1, 0), (3, 2, 1), 1)],
    "face to face": [UNIT, ((1, 0, 0), (3, 1, 1), 1)],
    "standing on": [((0, 0, 0), (5, 5, 1), 1), ((1, 1, 1), (2, 2, 3), 1)],
    "lying in a cavity": [
        ([0] * 3, [9] * 3, 1),
        ([1] * 3, [8] * 3, -1),
        ((2, 2, 1), (3, 3, 2), 1),
    ],
    "cavities on an edge": [
        ([0] * 3, [9] * 3, 1),
        ([1] * 3, [2] * 3, -1),
        ((2, 2, 1), (4, 4, 2), -1),
    ],
}


@settings(max_examples=12)
@pytest.mark.parametrize("name", ARRANGEMENTS)
@given(seed=st.integers(0, 10**6))
def test_nesting_not_winding_tells_solid_from_cavity(name, tmp_path_factory, seed):
    random = np.random.default_rng(seed)
    parts = ARRANGEMENTS[name]
    triangles = np.vstack([faces_of(low, high, random.integers(2)) for low, high, _ in parts])
    triangles = random.permutation(np.vstack([triangles, triangles[:3]]))
    flipped = random.random(len(triangles)) < 0.5
    triangles[flipped] = triangles[flipped, ::-1]
    turn = Rotation.random(random_state=seed).as_matrix() if seed % 2 else np.eye(3)
    mesh = load_mesh(saved(tmp_path_factory.mktemp("obj"), "a.obj", obj(triangles @ turn.T)))
    expected = boxes(*parts)
    expected["center_of_mass"] = turn @ expected["center_of_mass"]
    expected["inertia"] = turn @ expected["inertia"] @ turn.T
    assert_matches(mesh, 1, expected)
    assert enclosed_volume(mesh) == approx(expected["mass"])


@pytest.mark.parametrize("hollow", [False, True])
def test_stack_of_cubes_is_hollow_only_where_one_is_missing(hollow, tmp_path):
    places = [at for at in product(range(3), repeat=3) if not (hollow and at == (1, 1, 1))]
    quads = np.vstack([(CUBE + at)[QUADS] for at in places])
    mesh = load_mesh(saved(tmp_path, "a.obj", obj(quads)))
    assert mass_properties(mesh, 1).volume == approx(len(places))


def test_cavity_that_a_second_solid_fills_is_solid(tmp_path):
    core = faces_of([1] * 3, [2] * 3)
    triangles = np.vstack([faces_of([0] * 3, [4] * 3), core[:, ::-1], core])
    mesh = load_mesh(saved(tmp_path, "a.obj", obj(triangles)))
    assert_matches(mesh, 1, boxes(([0] * 3, [4] * 3, 1)))


def test_rounding_gaps_and_t_junctions_are_closed(tmp_path):
    quads = list(CUBE[QUADS].astype(float))
    top = quads.pop(1)
    quads += [top * (0.5, 1, 1), top * (0.5, 1, 1) + (0.5, 0, 0)]
    quads += np.random.default_rng(0).uniform(-1e-7, 1e-7, (7, 4, 3))
    mesh = load_mesh(saved(tmp_path, "a.obj", obj(np.reshape(quads, (-1, 4, 3)))))
    assert_matches(mesh, 1, boxes(UNIT), 1e-6)


def test_concave_faces_are_covered_without_overlap(tmp_path):
    outline = [(0, 0), (1, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)]
    caps = [[(*corner, z) for corner in outline] for z in (0, 1)]
    walls = [[caps[0][i - 1], caps[0][i], caps[1][i], caps[1][i - 1]] for i in range(9)]
    mesh = load_mesh(saved(tmp_path, "a.obj", obj(caps + walls).replace("f -9", "f \\\n -9")))
    assert_matches(mesh, 1, boxes(((0, 0, 0), (3, 2, 1), 1), ((1, 1, 0), (2, 2, 1), -1)))
    vertices, triangles = mesh.surface()
    a, b, c = vertices[triangles.T]
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == approx(2 * 5 + 12)


@pytest.mark.parametrize("form", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply_with_mixed_faces_and_further_properties(form, tmp_path):
    header = f"""ply\nformat {form} 1.0\ncomment é\nelement vertex 8\nproperty short flag
        property double x\nproperty double y\nproperty double z\nelement face 7
        property list uchar float texcoord\nproperty list uint8 int vertex_index
        property uchar red\nelement edge 1\nproperty int vertex1\nend_header\n"""
    faces = [*QUADS[:2], QUADS[2, :3], QUADS[2, [0, 2, 3]], *QUADS[3:]]
    rows = [("hddd", 1, *point) for point in CUBE]
    rows += [(f"BffB{len(face)}iB", 2, 0.5, 0.5, len(face), *face, 255) for face in faces]
    rows.append(("i", 3))
    if form == "ascii":
        body = "".join(" ".join(map(str, row[1:])) + "\n" for row in rows).encode()
    else:
        body = b"".join(struct.pack("<>"["big" in form] + row[0], *row[1:]) for row in rows)
    path = saved(tmp_path, "a.ply", header.encode("latin-1") + body)
    assert_matches(load_mesh(path), 1, boxes(UNIT))


def test_sheet_with_two_sides_has_no_volume(tmp_path):
    square = CUBE[:4]
    with pytest.raises(MeshError, match=r"no volume|no inside"):
        load_mesh(saved(tmp_path, "a.obj", obj([square, square[::-1]])))
    with pytest.raises(MeshError, match=r"no volume|no inside"):
        load_mesh(saved(tmp_path, "a.obj", obj(faces_of((0, 0, 0), (1, 1, 1e-12)))))


def test_fan_is_refused_for_finite_elements(tmp_path):
    mesh = load_mesh(saved(tmp_path, "a.obj", obj(CUBE[QUADS])))
    with pytest.raises(MeshError, match=r"a\.obj: a stiffness matrix .*mass properties only"):
        mesh.require_solid_tets("a stiffness matrix")

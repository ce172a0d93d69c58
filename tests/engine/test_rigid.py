"""The rigid map in SymPy, in NumPy and in compiled code."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from femrigid import spatial
from femrigid._numba.structs import Compiled, Struct, Vecs
from femrigid.engine.rigid import add_resultant, lever, rigid_motion, turned
from femrigid.symbolic import mechanics


class Vectors(Struct):
    given: Vecs  # motion, turn, arm, force
    found: Vecs


@Compiled
def apply(x: Vectors) -> int:
    motion, turn, arm, force = x.given[0], x.given[1], x.given[2], x.given[3]
    x.found[0], x.found[1] = rigid_motion(motion, turn, arm), motion + lever(arm) @ turn
    add_resultant(x.found, 2, 3, arm, force)
    return 1


def test_all_three_give_the_rate_of_a_finite_rigid_motion():
    motion, turn, arm, force = given = np.random.default_rng(1).normal(size=(4, 3))
    matrix, twist = spatial.rigid_map(arm), np.append(motion, turn)
    ahead, behind = (
        h * motion + spatial.rotation_matrix(spatial.exponential_map(h * turn)) @ arm
        for h in (1e-6, -1e-6)
    )
    assert_allclose(matrix @ twist, (ahead - behind) / 2e-6, rtol=1e-8)
    assert_allclose(np.array(mechanics.rigid_map(sp.Matrix(arm)), float), matrix)

    apply(compiled := Vectors(given=np.pad(given, ((0, 0), (0, 1))), found=np.zeros((4, 4))))
    assert_allclose(compiled.found[:2, :3], [matrix @ twist] * 2, rtol=1e-14)
    assert_allclose(compiled.found[2:, :3].ravel(), force @ matrix, rtol=1e-14)


@Compiled
def keep_turning(x: Vectors) -> int:
    for _ in range(1000):
        x.found[0] = turned(x.found[0], x.given[0])
    return 1


@pytest.mark.parametrize("angle", [0, 1e-9, 0.3, 0.999, 1.001, 3])
def test_a_thousand_turns_add_up_and_keep_the_length(angle):
    start, turn = Rotation.from_rotvec((0.3, -1, 2)), angle * np.array([2, -6, 3]) / 7
    keep_turning(x := Vectors(given=[[*turn, 0]], found=[np.roll(start.as_quat(), 1)]))
    miss = (
        Rotation.from_quat(np.roll(x.found[0], -1)).inv() * Rotation.from_rotvec(1e3 * turn) * start
    )
    assert miss.magnitude() < 2e-12 and abs(np.linalg.norm(x.found[0]) - 1) < 1e-15

"""The rigid map in SymPy, in NumPy and in compiled code."""

import numpy as np
import sympy as sp
from numpy.testing import assert_allclose

from femrigid import spatial
from femrigid._numba.structs import Compiled, Struct, Vecs
from femrigid.engine.rigid import add_resultant, lever, rigid_motion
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

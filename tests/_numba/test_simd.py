import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from femrigid._numba.jit import select
from femrigid._numba.simd import (
    cross,
    differ,
    dot,
    eye,
    lane_back,
    lane_on,
    norm,
    outer,
    put,
    skew,
    vec,
)
from femrigid._numba.structs import Compiled, Mats, Struct, Vecs


class Values(Struct):
    vectors: Vecs
    matrices: Mats


@Compiled
def operate(given: Values, found: Values) -> int:
    u, v, m, n = given.vectors[0], given.vectors[1], given.matrices[0], given.matrices[1]
    x, y = found.vectors, found.matrices
    x[0], x[1], x[2], x[3] = 2.0 * u - v / 4.0, u * v, cross(u, v), m @ u
    x[4], x[5], x[6] = vec(dot(u, v), norm(u), v[2]), put(u, 1, 9.0), select(u, v, -v)
    x[7] = max(u, v) + abs(min(u, v))
    y[0], y[1], y[2], y[3] = m @ n, m.T + eye(3.0), outer(u, v), skew(u) - 2.0 * n
    return 1


def test_vectors_and_matrices_in_registers_act_as_numpy_does():
    (u, v), (m, n) = (
        [[0.3, -1.2, 2.0], [1.5, 0.4, -0.7]],
        np.random.default_rng(0).normal(size=(2, 3, 3)),
    )
    u, v = np.array([u, v])
    # A matrix is stored by columns, and each vector has a fourth lane.
    given = Values(
        vectors=np.pad([u, v], ((0, 0), (0, 1))),
        matrices=np.pad([m.T, n.T], ((0, 0), (0, 0), (0, 1))),
    )
    found = Values(vectors=np.zeros((8, 4)), matrices=np.zeros((4, 3, 4)))
    operate(given, found)
    vectors = [2 * u - v / 4, u * v, np.cross(u, v), m @ u, (u @ v, np.linalg.norm(u), v[2])]
    vectors += [(u[0], 9, u[2]), np.where(u >= 0, v, -v), np.maximum(u, v) + abs(np.minimum(u, v))]
    matrices = [m @ n, m.T + 3 * np.eye(3), np.outer(u, v), np.cross(np.eye(3), u) - 2 * n]
    assert_allclose(found.vectors[:, :3], vectors, rtol=1e-14)
    assert_allclose(found.matrices[..., :3].mT, matrices, rtol=1e-13)
    assert not found.vectors[:, 3].any() and not found.matrices[..., 3].any()


@Compiled
def compare(given: Values) -> int:
    given.vectors[2] = math.floor(given.vectors[0])
    return 1 + differ(given.vectors[0], given.vectors[1])


@pytest.mark.parametrize("lane", range(4))
def test_each_lane_is_compared_and_rounded_down(lane):
    given = Values(vectors=np.tile([-1.5, -0.0, 2.0, 2.9], (3, 1)))
    assert compare(given) == 1
    assert given.vectors[2].tolist() == [-2, 0, 2, 2]
    for other in 7.0, np.nan:
        given.vectors[1, lane] = other
        assert compare(given) == 2


@Compiled
def shift(given: Values) -> int:
    x = given.vectors
    x[2], x[3] = lane_back(x[0], x[1]), lane_on(x[0], x[1])
    return 1


def test_lanes_move_across_two_vectors():
    shift(given := Values(vectors=np.arange(16.0).reshape(4, 4)))
    assert given.vectors[2:].tolist() == [[3, 4, 5, 6], [1, 2, 3, 4]]

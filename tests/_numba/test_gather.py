import numpy as np
import pytest
from numpy.testing import assert_allclose

from femrigid._numba import elementary
from femrigid._numba.gather import four_from, scatter, scatter_add, scatter_blocks
from femrigid._numba.structs import Compiled, FloatRows, IntRows, Mats, Struct, Vecs, address_of


class Rows(Struct):
    count: int
    pairs: IntRows
    numbers: FloatRows
    vectors: Vecs
    matrices: Mats
    sums: Vecs
    blocks: Mats


@Compiled
def work(x: Rows) -> int:
    for first in range(0, x.count, 4):
        i, live = four_from(first, x.count)
        source, target = x.pairs[i][0], x.pairs[i][1]
        u, m = x.vectors[source], x.matrices[source]
        scatter(x.numbers[i], 1, x.numbers[i][0] * m[2][1])
        scatter_add(x.sums[target], live, (u[0], u[1], u[2]))
        column = live * u[0], live * u[1], live * u[2]
        scatter_blocks(x.blocks[target], -1.0, (column, (live, live, live), column))
    return 1


@pytest.mark.parametrize("count", [0, 1, 3, 4, 5, 10])
def test_four_rows_at_once_act_as_one_after_another_even_where_they_meet(count):
    rng = np.random.default_rng(count)
    pairs, numbers = rng.integers(3, size=(11, 2)), rng.normal(size=(11, 2))
    vectors, matrices = rng.normal(size=(3, 4)), rng.normal(size=(3, 3, 4))
    given = {"pairs": pairs, "numbers": numbers.copy(), "vectors": vectors, "matrices": matrices}
    work(x := Rows(count=count, sums=np.zeros((3, 4)), blocks=np.zeros((3, 3, 4)), **given))

    sums, blocks = np.zeros((3, 4)), np.zeros((3, 3, 4))
    for i, (source, target) in enumerate(pairs[:count]):
        numbers[i, 1] = numbers[i, 0] * matrices[source, 2, 1]
        sums[target, :3] += (u := vectors[source, :3])
        blocks[target, :, :3] -= u, np.ones(3), u
    for found, expected in (x.numbers, numbers), (x.sums, sums), (x.blocks, blocks):
        assert_allclose(found, expected, rtol=1e-14)


@Compiled
def evaluate(x: Rows) -> int:
    for i in range(len(x.vectors)):
        x.sums[2 * i], x.sums[2 * i + 1] = (
            elementary.sin(x.vectors[i]),
            elementary.cos(x.vectors[i]),
        )
    return 1


def test_sines_in_lanes_are_right_to_rounding_over_many_turns():
    rng = np.random.default_rng(0)
    angles = np.append(
        np.arange(-8, 8) * np.pi / 2, rng.normal(size=(4, 500)) * np.c_[1e-9, 1, 30, 1e5].T
    )
    evaluate(x := Rows(vectors=angles.reshape(-1, 4), sums=np.zeros((len(angles) // 2, 4))))
    assert_allclose(x.sums[::2].ravel(), np.sin(angles), rtol=0, atol=1e-15)
    assert_allclose(x.sums[1::2].ravel(), np.cos(angles), rtol=0, atol=1e-15)


@Compiled
def invert(x: Rows) -> int:
    for i in range(len(x.vectors)):
        x.sums[i] = elementary.acos(x.vectors[i])
    return 1


def test_the_arc_cosine_in_lanes_is_right_to_rounding_even_near_zero():
    near = 1 - np.logspace(-16, -1, 100)
    cosines = np.r_[np.linspace(-1, 1, 4001), near, -near, 1.1, -1.1, np.nan]
    invert(x := Rows(vectors=cosines.reshape(-1, 4), sums=np.zeros((len(cosines) // 4, 4))))
    assert_allclose(x.sums.ravel()[:-3], np.arccos(cosines[:-3]), rtol=4e-15)
    assert np.isnan(x.sums[-1, 1:]).all()


def test_the_address_of_an_array_is_that_of_its_data():
    whole = np.arange(12.0).reshape(3, 4)
    for array in whole, whole[1:], np.frombuffer(bytes(16)), np.zeros(0):
        assert address_of(array) == array.ctypes.data

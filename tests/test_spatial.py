"""SciPy's rotations are the independent check."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation, Slerp

from femrigid.spatial import exponential_map, quaternion_product, rotated, rotation_matrix, slerp

FIRST, SECOND = (Rotation.from_rotvec(x) for x in np.random.default_rng(0).normal(0, 2, (2, 50, 3)))


def quaternions(rotations):
    return np.roll(rotations.as_quat(), 1, axis=-1)


def test_a_product_turns_by_its_second_factor_first():
    product = quaternion_product(quaternions(FIRST), quaternions(SECOND))
    assert_allclose(rotation_matrix(product), FIRST.as_matrix() @ SECOND.as_matrix(), atol=1e-14)


@pytest.mark.parametrize("angle", [0, 1e-200, 1e-9, 1, np.pi, 2 * np.pi, 50])
def test_the_exponential_map_holds_at_any_angle(angle):
    axis = np.array([1, 2, 2]) / 3
    expected = [np.cos(angle / 2), *np.sin(angle / 2) * axis]
    assert_allclose(exponential_map(angle * axis), expected, rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize("sign", [1, -1])
def test_slerp_goes_the_short_way_whatever_the_signs(sign):
    fractions = np.linspace(0, 1, 5)
    for a, b in zip(FIRST, SECOND, strict=True):
        expected = Slerp([0, 1], Rotation.concatenate([a, b]))(fractions).as_matrix()
        found = slerp(quaternions(a), sign * quaternions(b), fractions)
        assert_allclose(rotation_matrix(found), expected, atol=1e-13)


def test_slerp_between_equal_rotations_stays_put():
    same = quaternions(FIRST)
    assert_allclose(slerp(same, -same, 0.3), same, atol=1e-15)


def test_arrays_broadcast():
    assert quaternion_product(np.ones((5, 1, 4)), np.ones((7, 4))).shape == (5, 7, 4)
    assert rotation_matrix(np.ones((5, 7, 4)) / 2).shape == (5, 7, 3, 3)


@pytest.mark.parametrize(
    "call",
    [
        lambda: rotation_matrix((0, 0, 1)),
        lambda: exponential_map((1, 0, 0, 0)),
        lambda: quaternion_product(np.ones((4, 9)), (1, 0, 0, 0)),
        lambda: slerp((0, 0, 1), (1, 0, 0, 0), 0.5),
    ],
)
def test_a_wrong_last_axis_is_refused(call):
    with pytest.raises(ValueError, match="last axis must have"):
        call()


def test_a_vector_turns_as_by_the_matrix():
    rng = np.random.default_rng(0)
    turns, vector = exponential_map(rng.normal(size=(5, 3))), rng.normal(size=3)
    assert_allclose(rotated(turns, vector), rotation_matrix(turns) @ vector)

"""Quaternions and rotations.

A quaternion is `(w, x, y, z)`, and turns body axes into world axes. Every function takes arrays
whose last axis is the quaternion or vector, and broadcasts over the others.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid._numba.jit import inline

__all__ = ["exponential_map", "quaternion_product", "rotation_matrix", "slerp"]

_NEXT, _LAST = np.array([(1, 2, 0), (2, 0, 1)])


# The three formulas below take components, so that NumPy and the compiled solver share them.
@inline
def product_parts(p: Any, q: Any) -> tuple[Any, ...]:
    return (
        p[0] * q[0] - p[1] * q[1] - p[2] * q[2] - p[3] * q[3],
        p[0] * q[1] + p[1] * q[0] + p[2] * q[3] - p[3] * q[2],
        p[0] * q[2] - p[1] * q[3] + p[2] * q[0] + p[3] * q[1],
        p[0] * q[3] + p[1] * q[2] - p[2] * q[1] + p[3] * q[0],
    )


@inline
def column_parts(q: Any) -> tuple[Any, ...]:
    w, x, y, z = q[0], q[1], q[2], q[3]
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)),
        (2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)),
        (2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)),
    )


@inline
def exponential_parts(turn: Any) -> tuple[Any, ...]:
    # The tiny term gives sin(x)/x its limit at zero.
    angle = np.sqrt(turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2] + 1e-300)
    fraction = np.sin(angle / 2) / angle
    return np.cos(angle / 2), fraction * turn[0], fraction * turn[1], fraction * turn[2]


def quaternion_product(p: ArrayLike, q: ArrayLike) -> np.ndarray:
    """The rotation `q` followed by `p`, `(..., 4)`."""
    return np.stack(_plain(product_parts, 4, p, q), axis=-1)


def rotation_matrix(quaternion: ArrayLike) -> np.ndarray:
    """The `(..., 3, 3)` matrix that turns body axes into world axes, from a unit quaternion."""
    columns = np.array(_plain(column_parts, 4, quaternion))
    return np.ascontiguousarray(columns.transpose(*range(2, columns.ndim), 1, 0))


def rotated(quaternion: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """A vector `(..., 3)` in body axes, turned into world axes without the matrix."""
    across = 2 * cross(quaternion[..., 1:], vector)
    return vector + quaternion[..., :1] * across + cross(quaternion[..., 1:], across)


def exponential_map(turn: ArrayLike) -> np.ndarray:
    """The unit quaternion `(..., 4)` of a rotation vector `(..., 3)`: axis times angle in rad."""
    return np.stack(_plain(exponential_parts, 3, turn), axis=-1)


def slerp(start: ArrayLike, end: ArrayLike, fraction: ArrayLike) -> np.ndarray:
    """Turn at a steady rate between two unit quaternions, by the short way round."""
    w, x, y, z = _parts(start, 4)
    change = quaternion_product(end, np.stack([w, -x, -y, -z], axis=-1))
    change = np.where(change[..., :1] < 0, -change, change)
    sine = np.linalg.norm(change[..., 1:], axis=-1, keepdims=True)
    turn = change[..., 1:] * 2 / np.sinc(np.arctan2(sine, change[..., :1]) / np.pi)
    return quaternion_product(exponential_map(turn * np.asarray(fraction)[..., None]), start)


def euler_angles(orientation: np.ndarray) -> tuple[Any, Any, Any]:
    """Roll, pitch and yaw, for R = Rz Ry Rx. Any yaw will do at a pitch of 90°: roll makes up."""
    x, y, z = _plain(column_parts, 4, orientation)
    yaw = np.arctan2(x[1], x[0])
    y_across, z_across = (np.cos(yaw) * axis[1] - np.sin(yaw) * axis[0] for axis in (y, z))
    return np.arctan2(-z_across, y_across), np.arctan2(-x[2], np.hypot(x[0], x[1])), yaw


def rigid_motion(motion: np.ndarray, turn: np.ndarray, arm: np.ndarray) -> np.ndarray:
    """The velocity `(..., 3)` at the end of an arm, from that of its start and the spin."""
    return motion + cross(turn, arm)


def cross(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """As `np.cross` on the last axis, which takes five times as long on a few vectors."""
    return u.take(_NEXT, -1) * v.take(_LAST, -1) - u.take(_LAST, -1) * v.take(_NEXT, -1)


def rigid_map(arm: np.ndarray) -> np.ndarray:
    """`rigid_motion` as the `(..., 3, 6)` matrix T. Its transpose gives a force and its moment."""
    units = np.eye(6)
    return rigid_motion(units[:, :3], units[:, 3:], arm[..., None, :]).mT


def _plain(formula: Any, width: int, *arrays: ArrayLike) -> tuple[Any, ...]:
    return formula.py_func(*(_parts(array, width) for array in arrays))


def _parts(array: ArrayLike, width: int) -> Any:
    values = np.asarray(array, float)
    if values.shape[-1:] != (width,):
        parts = "(w, x, y, z)" if width == 4 else "(x, y, z)"
        raise ValueError(f"The shape is {values.shape}, but the last axis must have {parts}.")
    # Python's own floats are quicker than NumPy's.
    return values.tolist() if values.ndim == 1 else values.transpose(-1, *range(values.ndim - 1))

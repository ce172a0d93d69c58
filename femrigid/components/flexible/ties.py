"""Where an interface is, from its body's frame and the amplitudes. Frames may come first."""

import numpy as np

from femrigid.spatial import cross, quaternion_product, rigid_motion, rotation_matrix


def tie_values(
    linear: np.ndarray, quadratic: np.ndarray, q: np.ndarray, v: np.ndarray
) -> np.ndarray:
    """(ties, 2, ..., 3): responses of a `Basis` and their rates, for amplitudes (..., m)."""
    change = np.tensordot(q, quadratic, (-1, -1))
    values = np.vecdot(linear + change / 2, q[..., None, None, :])
    rates = np.vecdot(linear + change, v[..., None, None, :])
    return np.moveaxis(np.array([values, rates]), -2, 0)


def interface_motion(
    frame: tuple[np.ndarray, ...], place: np.ndarray, ties: np.ndarray
) -> tuple[np.ndarray, ...]:
    """A position, velocity, orientation and spin, from those of the frame.

    `place` is where it is undeformed, and `ties` (2, 2, ..., 3) its shift and turn, with rates.
    """
    (position, velocity, orientation, spin), (shift, turn) = frame, ties
    axes = rotation_matrix(orientation)

    def in_world(vector: np.ndarray) -> np.ndarray:
        return np.vecdot(axes, vector[..., None, :])

    arm, half = in_world(place + shift[0]), turn[0] / 2
    cosine = np.sqrt(1 - np.vecdot(half, half))[..., None]
    along = half * np.vecdot(half, turn[1])[..., None] / cosine
    return (
        position + arm,
        rigid_motion(velocity, spin, arm) + in_world(shift[1]),
        quaternion_product(orientation, np.concatenate([cosine, half], axis=-1)),
        spin + in_world(cosine * turn[1] + cross(half, turn[1]) + along),
    )

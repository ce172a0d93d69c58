"""The axes of a rod's cross-sections, as quaternions: x along it, and y and z across."""

import numpy as np

from femrigid.spatial import cross, exponential_map, quaternion_product, rotation_matrix

_X = np.array([1.0, 0, 0])


def conjugate(quaternions: np.ndarray) -> np.ndarray:
    return quaternions * (1, -1, -1, -1)


def tangents(points: np.ndarray) -> np.ndarray:
    """Unit vectors `(segments + 2, 3)`: at the start, along each segment, and at the end.

    An end goes on bending as the rod does beside it. Its segment's own direction would be off in
    proportion to the segment's length.
    """
    chords = np.diff(points, axis=0)
    lengths = np.linalg.norm(chords, axis=1)
    along = chords / np.where(lengths, lengths, 1.0)[:, None]
    if len(along) == 1:
        return along.repeat(3, axis=0)
    outer, inner = [0, -1], [1, -2]
    fraction = lengths[outer] / (lengths[outer] + lengths[inner] + 1e-300)
    turns = rotation_vector(_least_turn(along[inner], along[outer])) * fraction[:, None]
    first, last = np.vecdot(rotation_matrix(exponential_map(turns)), along[outer, None])
    return np.vstack([first, along, last])


def transported(directions: np.ndarray, normal: np.ndarray | None) -> np.ndarray:
    """Parallel transport: axes along unit `directions`, whose first y is nearest to `normal`."""
    steps = _least_turn(np.vstack([_X, directions[:-1]]), directions)
    if normal is not None:
        _, y, z = normal @ rotation_matrix(steps[0])
        steps[0] = twisted(steps[0], np.arctan2(z, y))
    # A prefix product, in as many passes as the count has bits.
    for shift in 2 ** np.arange((len(steps) - 1).bit_length()):
        steps[shift:] = quaternion_product(steps[shift:], steps[:-shift])
    return steps / np.linalg.norm(steps, axis=1, keepdims=True)


def twisted(quaternions: np.ndarray, angles: np.ndarray | float) -> np.ndarray:
    """After a turn about their own x, in rad."""
    return quaternion_product(quaternions, exponential_map(np.multiply.outer(angles, _X)))


def turns_between(quaternions: np.ndarray) -> np.ndarray:
    """The rotation vector from each to the next, in their own axes."""
    return rotation_vector(quaternion_product(conjugate(quaternions[:-1]), quaternions[1:]))


def rotation_vector(quaternions: np.ndarray) -> np.ndarray:
    """rad, the short way round."""
    w, axis = quaternions[..., :1], quaternions[..., 1:]
    half = np.arctan2(np.linalg.norm(axis, axis=-1, keepdims=True), abs(w))
    return axis * np.copysign(2.0, w) / np.sinc(half / np.pi)


def _least_turn(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The quaternions that take unit vectors to others."""
    halfway = start + end
    # Between opposites any axis across them will do.
    aside = cross(np.eye(3)[2 - abs(start[:, ::-1]).argmin(axis=1)], start)
    halfway = np.where(np.linalg.norm(halfway, axis=1, keepdims=True) > 1e-8, halfway, aside)
    turns = np.column_stack([np.vecdot(start, halfway), cross(start, halfway)])
    turns[~turns.any(axis=1), 0] = 1.0
    return turns / np.linalg.norm(turns, axis=1, keepdims=True)

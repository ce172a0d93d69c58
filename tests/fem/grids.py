"""Tet meshes of a box, for tests."""

from itertools import permutations

import numpy as np

from femrigid.mesh import Mesh

VTK_EDGES = [(0, 1), (1, 2), (2, 0), (0, 3), (1, 3), (2, 3)]


def grid(counts, size=(1, 1, 1), order=1, jitter=0.0, bend=0.0):
    """A box with a corner at the origin. Half of the tets are given inside out.

    Inner corners move by up to `jitter` of a cell, and inner mid-side nodes by up to `bend`.
    """
    random = np.random.default_rng(0)
    shape = np.add(counts, 1)
    points = np.indices(shape).reshape(3, -1).T.astype(float)
    strides = np.array([shape[1] * shape[2], shape[2], 1])
    steps = np.eye(3, dtype=int)
    paths = np.array([np.cumsum([(0, 0, 0), *path], axis=0) for path in permutations(steps)])
    cells = np.indices(counts).reshape(3, -1).T[:, None, None]
    # Each box is cut as the mirror image of its neighbours.
    tets = ((cells + (paths ^ (cells % 2))) @ strides).reshape(-1, 4)

    def shaken(places, amount):
        inner = ((places > 0) & (places < counts)).all(axis=1, keepdims=True)
        return places + inner * random.uniform(-amount, amount, places.shape)

    points = shaken(points, jitter)
    if order == 2:
        ends = np.sort(tets[:, VTK_EDGES]).reshape(-1, 2)
        edges, index = np.unique(ends, axis=0, return_inverse=True)
        tets = np.hstack([tets, len(points) + index.reshape(-1, 6)])
        points = np.vstack([points, shaken(points[edges].mean(axis=1), bend)])
    return Mesh(points / counts * size, tets)

"""The arrays of new meshes: a divided box, and a mesh with a node in the middle of each edge."""

from itertools import permutations

import numpy as np

from femrigid.mesh.arrays import first_equal
from femrigid.mesh.cells import KINDS

NodeSets = dict[str, np.ndarray]


def divided_box(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, NodeSets]:
    """The points of a unit cube about the origin, its tets, and the points of each face."""
    places = np.indices(tuple(counts + 1)).reshape(3, -1).T
    steps = np.eye(3, dtype=int)
    paths = np.array([np.cumsum([(0, 0, 0), *path], axis=0) for path in permutations(steps)])
    cells = np.indices(tuple(counts)).reshape(3, -1).T[:, None, None]
    # Each cell mirrors its neighbours. If all were cut alike, bending would make the box twist.
    corners = (cells + (paths ^ (cells % 2))).reshape(-1, 3)
    tets = np.ravel_multi_index(tuple(corners.T), counts + 1).reshape(-1, 4)
    faces = {
        sign + axis: np.flatnonzero(places[:, k] == end)
        for k, axis in enumerate("xyz")
        for sign, end in (("-", 0), ("+", counts[k]))
    }
    return (2 * places - counts) / (2 * counts), tets, faces


def with_middle_nodes(
    points: np.ndarray, tets: np.ndarray, node_sets: NodeSets
) -> tuple[np.ndarray, np.ndarray, NodeSets]:
    """From 4-node tets to 10-node ones. A set gains the middle of each edge between its nodes."""
    ends = np.sort(tets[:, KINDS["tetra10"].between]).reshape(-1, 2)
    first = first_equal(ends)
    is_new = first == np.arange(len(ends))
    middles = len(points) + (np.cumsum(is_new) - 1)[first].reshape(-1, 6)
    edges, grown = ends[is_new], {}
    for name, members in node_sets.items():
        inside = np.isin(edges, members).all(axis=1)
        grown[name] = np.append(members, len(points) + np.flatnonzero(inside))
    return np.vstack([points, points[edges].mean(axis=1)]), np.hstack([tets, middles]), grown

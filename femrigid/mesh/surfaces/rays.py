"""Which shells hold a point, told by the faces that a ray from it crosses."""

import numpy as np

from femrigid.mesh.arrays import groups, spans
from femrigid.mesh.polygons import area_vectors

PROBES_PER_SHELL = 48
# Rays run along the last row, which no edge of a real part follows.
RAY_AXES = np.linalg.qr([[0.83, 0.31, 0.17], [-0.29, 0.91, 0.37], [0.13, -0.41, 0.79]])[0]


def winding_numbers(
    corners: np.ndarray, shell: np.ndarray, volumes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Probe each shell at points just within it, so that one which only touches it holds none.

    `corners` (m, 3, 3) are wound outward, `shell` (m,) counts from 0, and `volumes` has an entry
    for each shell. Returns three columns: the shell of a probe, a shell that winds round that
    probe, and how many times.
    """
    normals = area_vectors(corners)
    areas = np.linalg.norm(normals, axis=1)
    fractions = (np.arange(PROBES_PER_SHELL) + 0.5) / PROBES_PER_SHELL
    chosen = np.concatenate(
        [
            faces[np.searchsorted(np.cumsum(areas[faces]), fractions * areas[faces].sum())]
            for _, faces in groups(shell)
        ]
    )
    depths = 1e-3 * (volumes / np.bincount(shell, areas))[shell[chosen]]
    weights = np.random.default_rng(0).dirichlet([2, 2, 2], len(chosen))
    probes = np.einsum("pk,pkx->px", weights, corners[chosen])
    probes -= normals[chosen] * (depths / areas[chosen])[:, None]
    probe, face = _crossings(
        probes @ RAY_AXES.T, (corners.reshape(-1, 3) @ RAY_AXES.T).reshape(-1, 3, 3)
    )
    pairs, which = np.unique(probe * len(volumes) + shell[face], return_inverse=True)
    turns = np.bincount(which, np.sign(normals[face] @ RAY_AXES[2]), len(pairs)).astype(int)
    probe, holder = np.divmod(pairs[turns != 0], len(volumes))
    return shell[chosen[probe]], holder, turns[turns != 0]


def _crossings(probes: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs (probe, triangle) where a ray from the probe along +z meets the triangle."""
    order = np.argsort(probes[:, 0])
    a, b, c = corners.swapaxes(0, 1)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    first = np.searchsorted(probes[order, 0], low[:, 0])
    counts = np.searchsorted(probes[order, 0], high[:, 0]) - first
    hits = []
    for _, faces in groups(np.cumsum(counts) // 1_000_000):
        probe, face = order[spans(first[faces], counts[faces])], np.repeat(faces, counts[faces])
        y = probes[probe, 1]
        near = (low[face, 1] <= y) & (y <= high[face, 1])
        probe, face = probe[near], face[near]
        x, y, z = (corners[face] - probes[probe, None]).T
        weights = x[[1, 2, 0]] * y[[2, 0, 1]] - y[[1, 2, 0]] * x[[2, 0, 1]]
        weights *= np.sign(weights.sum(axis=0))
        hit = (weights > 0).all(axis=0) & ((weights * z).sum(axis=0) > 0)
        hits.append((probe[hit], face[hit]))
    probe, face = np.hstack(hits)
    return probe, face

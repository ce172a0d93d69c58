"""Find the solid that a closed surface bounds, whatever the winding of its faces.

Each triangle has two sides. The sides that face the same part of space join into a *skin*.
A connected shell has one outer skin, and one more for each room within it. Rooms and shells
are solid or empty by how deep they lie, and the boundary is where solid meets empty.
"""

import numpy as np

from femrigid._checks import warn
from femrigid.errors import MeshError
from femrigid.mesh.arrays import compacted, first_equal, groups, run_starts, spans
from femrigid.mesh.polygons import closed_triangles, components, edges_of
from femrigid.mesh.repair import THINNEST

_PROBES_PER_SHELL = 48
# Rays run along the last row, which no edge of a real part follows.
_RAY_AXES = np.linalg.qr([[0.83, 0.31, 0.17], [-0.29, 0.91, 0.37], [0.13, -0.41, 0.79]])[0]


def solid_boundary(
    points: np.ndarray, polygons: list[np.ndarray], label: str
) -> tuple[np.ndarray, np.ndarray]:
    """Vertices (k, 3) and triangles (j, 3), wound out of the solid within closed polygons."""
    vertices, triangles = compacted(points, closed_triangles(points, polygons))
    places = vertices - vertices.mean(axis=0)
    triangles, doubled = _once_each(triangles)
    front, back = _skins(places, triangles)
    count = max(front.max(), back.max()) + 1
    shell_of_skin = components(count, front, back)
    shell = shell_of_skin[front]

    # Measure from a vertex of each shell, so that a small shell far away keeps its digits.
    anchors = places[triangles[first_equal(shell[:, None]), 0]]
    corners = places[triangles] - anchors[:, None]
    cones = np.einsum("ij,ij->i", corners[:, 0], np.cross(corners[:, 1], corners[:, 2])) / 6
    volumes = np.bincount(front, cones, count) - np.bincount(back, cones, count)
    outer = np.zeros(count, bool)
    outer[[skins[np.argmax(volumes[skins])] for _, skins in groups(shell_of_skin)]] = True
    if (outer[front] & outer[back]).any():
        raise MeshError(
            "the surface has no inside: some faces have open space on both sides. Remove loose "
            "sheets and crossing faces, or export the part again as a solid."
        )

    solid = _solid_rooms(outer, front, back, doubled)
    wall = solid[front] != solid[back]
    triangles = np.where(solid[front, None], triangles[:, ::-1], triangles)[wall]
    shell = shell[wall]
    corners = places[triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1) / 2
    shell_areas = np.bincount(shell, areas)
    thickness = np.bincount(shell_of_skin, volumes * outer) / np.maximum(shell_areas, 1e-300)
    if not (thickness > THINNEST * np.sqrt(shell_areas)).any():
        raise MeshError("the mesh has no volume: its surface is flat. Export the part as a solid.")
    if len(shell_areas) > 1:
        inward = -normals * (1e-3 * thickness[shell] / np.maximum(2 * areas, 1e-300))[:, None]
        held, holder = _nesting(corners, inward, areas, shell, thickness * shell_areas, label)
        # A doubled shell within a single one is the wall between a solid and its filling.
        twice = np.bincount(shell, ~doubled[wall]) == 0
        filled = np.zeros(len(twice), bool)
        filled[held[twice[held] & ~twice[holder]]] = True
        cavity = (np.bincount(held[~filled[holder]], minlength=len(twice)) % 2 == 1)[shell]
        triangles[cavity] = triangles[cavity, ::-1]
        triangles = triangles[~filled[shell]]
    return compacted(vertices, triangles)


def _once_each(triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct triangles, and which came in both windings, as where two solids touch."""
    first = first_equal(np.sort(triangles, axis=1))
    rising = (triangles < np.roll(triangles, 1, axis=1)).sum(axis=1)
    doubled = np.zeros(len(triangles), bool)
    doubled[first[rising != rising[first]]] = True
    kept = first == np.arange(len(triangles))
    return triangles[kept], doubled[kept]


def _skins(places: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """(2, m): the skin of each triangle's front, where its normal points, and of its back."""
    edges = edges_of(triangles)
    forward = edges[:, 0] < edges[:, 1]
    edges = np.sort(edges, axis=1)
    edge = first_equal(edges)
    # Two faces on an edge are each other's neighbours. More are put in order round it.
    angles = np.zeros(len(edges))
    crowded = np.flatnonzero(np.bincount(edge)[edge] > 2)
    start, end = places[edges[crowded].T]
    axis = (end - start) / np.linalg.norm(end - start, axis=1, keepdims=True)
    across = np.cross(axis, _RAY_AXES[2])
    wing = places[triangles[crowded // 3, (crowded + 2) % 3]] - start
    angles[crowded] = np.arctan2((wing * np.cross(axis, across)).sum(1), (wing * across).sum(1))
    order = np.lexsort((angles, edge))
    starts = run_starts(edge[order])
    following = np.roll(order, -1)
    following[np.append(starts[1:], len(order)) - 1] = order[starts]
    # The front of a face that runs along its edge looks toward growing angles.
    ahead = 2 * (order // 3) + ~forward[order]
    behind = 2 * (following // 3) + forward[following]
    return components(2 * len(triangles), ahead, behind).reshape(-1, 2).T


def _solid_rooms(
    outer: np.ndarray, front: np.ndarray, back: np.ndarray, doubled: np.ndarray
) -> np.ndarray:
    """Which skins face solid. Going inward, each wall swaps solid and empty.

    A doubled wall is where two solids touch, and has solid behind it.
    """
    known, solid = outer.copy(), np.zeros(len(outer), bool)
    here, there, doubled = np.append(front, back), np.append(back, front), np.tile(doubled, 2)
    while (step := known[here] & ~known[there]).any():
        solid[there[step & (doubled | ~solid[here])]] = True
        known[there[step]] = True
    return solid


def _nesting(
    corners: np.ndarray,
    inward: np.ndarray,
    areas: np.ndarray,
    shell: np.ndarray,
    volumes: np.ndarray,
    label: str,
) -> tuple[np.ndarray, np.ndarray]:
    """All pairs of a shell and one that holds it.

    Probes lie just within their own shell, so that a shell which only touches it holds none.
    """
    count = shell.max() + 1
    shares = (np.arange(_PROBES_PER_SHELL) + 0.5) / _PROBES_PER_SHELL
    chosen = np.concatenate(
        [
            faces[np.searchsorted(np.cumsum(areas[faces]), shares * areas[faces].sum())]
            for _, faces in groups(shell)
        ]
    )
    weights = np.random.default_rng(0).dirichlet([2, 2, 2], len(chosen))
    probes = np.einsum("pk,pkx->px", weights, corners[chosen]) + inward[chosen]
    probe, face = _crossings(probes @ _RAY_AXES.T, corners @ _RAY_AXES.T)
    pairs, crossings = np.unique(probe * count + shell[face], return_counts=True)
    probe, holder = np.divmod(pairs[crossings % 2 == 1], count)
    held = shell[chosen[probe]]
    smaller = (held != holder) & (volumes[held] < volumes[holder] * (1 + THINNEST))
    pairs, inside = np.unique((held * count + holder)[smaller], return_counts=True)
    held, holder = np.divmod(pairs, count)
    nested = (inside == _PROBES_PER_SHELL) & (volumes[held] < volumes[holder] * (1 - THINNEST))
    if not nested.all():
        warn(
            f"{label}: some closed shells cut through each other, and the volume that they share "
            "counts twice. Unite them before exporting."
        )
    return held[nested], holder[nested]


def _crossings(probes: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs (probe, triangle) where a ray from the probe along +z meets the triangle."""
    order = np.argsort(probes[:, 0])
    low, high = corners.min(axis=1), corners.max(axis=1)
    first = np.searchsorted(probes[order, 0], low[:, 0])
    counts = np.searchsorted(probes[order, 0], high[:, 0]) - first
    hits = []
    for _, faces in groups(np.cumsum(counts) // 1_000_000):
        probe, face = order[spans(first[faces], counts[faces])], np.repeat(faces, counts[faces])
        y = probes[probe, 1]
        near = (low[face, 1] <= y) & (y <= high[face, 1])
        probe, face = probe[near], face[near]
        x, y, z = (corners[face] - probes[probe, None]).T
        shares = x[[1, 2, 0]] * y[[2, 0, 1]] - y[[1, 2, 0]] * x[[2, 0, 1]]
        shares *= np.sign(shares.sum(axis=0))
        hit = (shares > 0).all(axis=0) & ((shares * z).sum(axis=0) > 0)
        hits.append((probe[hit], face[hit]))
    probe, face = np.hstack(hits)
    return probe, face

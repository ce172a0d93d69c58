"""The outer faces of solid cells, as triangles."""

from itertools import product

import numpy as np

from femrigid.mesh.arrays import first_equal
from femrigid.mesh.cells import KINDS, CellKind, Corners
from femrigid.mesh.polygons import proper


def boundary_triangles(points: np.ndarray, cells: dict[str, np.ndarray]) -> np.ndarray:
    """Triangles (j, 3), wound outward, on the faces that belong to one cell only."""
    faces = [(KINDS[name], face) for name in cells for face in KINDS[name].faces]
    width = max(len(face) for _, face in faces)
    keys = np.concatenate([_keys(cells[kind.name][:, face], width) for kind, face in faces])
    first = first_equal(keys)
    exposed = np.bincount(first)[first] == 1
    parts = np.split(exposed, np.cumsum([len(cells[kind.name]) for kind, _ in faces]))
    outer = [cells[kind.name][part] for (kind, _), part in zip(faces, parts, strict=False)]
    curved = any(is_curved(KINDS[name], points, nodes).any() for name, nodes in cells.items())
    triangles = np.concatenate(
        [
            nodes[:, _pattern(kind, face, curved)].reshape(-1, 3)
            for (kind, face), nodes in zip(faces, outer, strict=True)
        ]
    )
    return proper(triangles)


def is_curved(kind: CellKind, points: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Which cells have a node that is further from its straight place than rounding explains."""
    curved = np.zeros(len(nodes), bool)
    for column, group in enumerate(kind.between, kind.corners):
        place = points[nodes[:, column]]
        offset = sum(points[nodes[:, corner]] for corner in group) / len(group) - place
        curved |= np.einsum("ij,ij->i", offset, offset) > 1e-30 * np.einsum(
            "ij,ij->i", place, place
        )
    return curved


def _keys(corners: np.ndarray, width: int) -> np.ndarray:
    """Sorted corners, padded with -1, so that a collapsed quadrilateral equals a triangle."""
    keys = np.full((len(corners), width), -1, np.int32)
    keys[:, : corners.shape[1]] = corners
    keys.sort(axis=1)
    if width == 4:
        keys[:, 1:][keys[:, 1:] == keys[:, :-1]] = -1
        keys.sort(axis=1)
    return keys


def _pattern(kind: CellKind, face: Corners, curved: bool) -> list[Corners]:
    """The triangles that cover a face, as columns of its cell."""
    if not (curved and kind.between):
        return _fan(face)
    if kind.order == 3:
        return _lattice(kind, face)
    edges = zip(face, face[1:] + face[:1], strict=True)
    middles = tuple(kind.node_between(edge) or 0 for edge in edges)
    tips: list[Corners] = [(corner, middles[i], middles[i - 1]) for i, corner in enumerate(face)]
    if (centre := kind.node_between(face)) is None:
        return tips + _fan(middles)
    return tips + [(centre, middles[i - 1], middles[i]) for i in range(len(face))]


def _lattice(kind: CellKind, face: Corners) -> list[Corners]:
    """The triangles between neighbouring nodes of a face."""
    origin, first, last = kind.reference[[face[0], face[1], face[-1]]]
    steps = np.array([first - origin, last - origin]) / kind.order
    triangles = []
    for i, j in product(range(kind.order), repeat=2):
        for half in ([(i, j), (i + 1, j), (i, j + 1)], [(i + 1, j), (i + 1, j + 1), (i, j + 1)]):
            if len(face) == 4 or max(map(sum, half)) <= kind.order:
                triangles.append(tuple(kind.node_at(origin + at @ steps) for at in half))
    return triangles


def _fan(ring: Corners) -> list[Corners]:
    return [(ring[0], ring[i], ring[i + 1]) for i in range(1, len(ring) - 1)]

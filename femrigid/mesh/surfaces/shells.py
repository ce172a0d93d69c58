"""Sort the faces of a closed surface into shells, each wound outward, whatever their winding.

Each triangle has two sides. The sides that face the same part of space join into a *skin*.
A connected surface has one outer skin, and one more for each room within it. Rooms are solid or
empty by how deep they lie, and the shell is where solid meets empty.
"""

from dataclasses import dataclass

import numpy as np

from femrigid.errors import MeshError
from femrigid.mesh.arrays import first_equal, groups, run_starts
from femrigid.mesh.polygons import (
    areas_of,
    components,
    cone_volumes,
    edges_of,
    first_alike,
    once_each,
)
from femrigid.mesh.surfaces.holes import Repairs, capped_by_winding, enclosed_by_sheet
from femrigid.mesh.surfaces.patches import Patches
from femrigid.mesh.surfaces.rays import RAY_AXES

NO_INSIDE = (
    "the surface has no inside: some faces have open space on both sides. Remove loose sheets "
    "and crossing faces, or export the part again as a solid."
)


@dataclass
class Shells:
    """Closed shells that may lie within each other, or cut through each other.

    Attributes
    ----------
    triangles : (m, 3), wound out of their own shell.
    labels : (m,), the shell of each.
    turned : (m,), whether the file wound a face the other way.
    doubled : (m,), whether the file had it in both windings.
    """

    triangles: np.ndarray
    labels: np.ndarray
    turned: np.ndarray
    doubled: np.ndarray

    def __getitem__(self, faces: np.ndarray) -> "Shells":
        """Some of the faces, with their shells counted from 0."""
        labels = np.unique(self.labels[faces], return_inverse=True)[1]
        return Shells(self.triangles[faces], labels, self.turned[faces], self.doubled[faces])

    def volumes(self, places: np.ndarray) -> np.ndarray:
        return np.bincount(self.labels, cone_volumes(places[self.triangles], self.labels))


def shells_of(places: np.ndarray, triangles: np.ndarray, repairs: Repairs) -> Shells:
    """The shells among triangles (m, 3) that have no free edge, and may repeat."""
    unique, doubled = once_each(triangles)
    patches = Patches(unique)
    if (patches.uses == 2).all():
        return _walls(places, unique, doubled, patches.edge)[0]

    # A patch that closes by itself is a shell, whatever else meets its edges.
    closed = ~np.isin(patches.labels, patches.labels[patches.rim // 3])
    owner = np.repeat(np.where(closed, patches.labels, -1), 3)
    edge = first_equal(np.column_stack([patches.edge, owner]))
    group = components(len(unique), edge // 3, np.arange(len(edge)) // 3)
    branching = np.isin(group, group[np.flatnonzero(np.bincount(edge)[edge] > 2) // 3])
    if not branching.any():
        return _walls(places, unique, doubled, edge)[0]
    parts = []
    if not branching.all():
        plain = np.repeat(~branching, 3)
        edge = first_equal(edge[plain, None])
        parts.append(_walls(places, unique[~branching], doubled[~branching], edge)[0])
    listed = np.where(branching, group, -1)[
        np.unique(first_alike(triangles), return_inverse=True)[1]
    ]
    for label, faces in groups(listed):
        if label >= 0:
            parts.append(_branching_shells(places, triangles[faces], repairs))
    return _joined(parts)


def wound_shells(places: np.ndarray, triangles: np.ndarray, repairs: Repairs) -> Shells:
    """The shells as the file winds them, for a surface whose rooms leak through folded faces."""
    if (edge := _paired_in_turn(triangles)) is None:
        triangles = capped_by_winding(places, triangles, repairs)
        edge = _paired_in_turn(triangles)
    if edge is None or not len(triangles):
        raise MeshError(NO_INSIDE)
    return _walls(places, triangles, np.zeros(len(triangles), bool), edge)[0]


def _branching_shells(places: np.ndarray, triangles: np.ndarray, repairs: Repairs) -> Shells:
    """The shells of a connected surface with more than two faces on some edges.

    Such solids touch, or overlap and have edges in common, or have a face twice.
    """
    unique, doubled = once_each(triangles)
    shells, stray = _walls(places, unique, doubled, first_alike(edges_of(unique)), strict=False)
    # Overlap shows as more volume under the file's own winding than the rooms have.
    signed = cone_volumes(places[triangles], np.zeros(len(triangles), int)).sum()
    overlap = abs(signed) > (1 + 1e-9) * shells.volumes(places).sum()
    if (overlap or stray.any()) and _paired_in_turn(triangles) is not None:
        listed = wound_shells(places, triangles, repairs)
        if listed.volumes(places).sum() > shells.volumes(places).sum():
            return listed
    if (twins := _twins(places, Patches(unique), leaks=bool(stray.any()))).any():
        repairs.leave_out(places[unique[twins]])
        unique, doubled = unique[~twins], doubled[~twins]
        shells, stray = _walls(places, unique, doubled, first_alike(edges_of(unique)), strict=False)
    if stray.any():
        sheets = Patches(unique[stray])
        repairs.leave_out(places[sheets.triangles])
        for _, faces in groups(sheets.labels):
            repairs.uncertain += enclosed_by_sheet(places[sheets.oriented[faces]])
    return shells


def _walls(
    places: np.ndarray,
    triangles: np.ndarray,
    doubled: np.ndarray,
    edge: np.ndarray,
    strict: bool = True,
) -> tuple[Shells, np.ndarray]:
    """The faces between solid and empty, and a mask of those with the outside on both sides.

    Half-edges with the same number in `edge` (3m,) meet. With `strict`, the mask must be empty.
    """
    front, back = _skins(places, triangles, edge)
    count = max(front.max(), back.max()) + 1
    shell_of_skin = components(count, front, back)
    shell = shell_of_skin[front]
    cones = cone_volumes(places[triangles], shell)
    volumes = np.bincount(front, cones, count) - np.bincount(back, cones, count)
    outer = np.zeros(count, bool)
    outer[[skins[np.argmax(volumes[skins])] for _, skins in groups(shell_of_skin)]] = True
    stray = outer[front] & outer[back]
    if strict and stray.any():
        raise MeshError(NO_INSIDE)
    solid = _solid_rooms(outer, front, back, doubled)
    outward = np.where(solid[front, None], triangles[:, ::-1], triangles)
    return Shells(outward, shell, solid[front], doubled)[solid[front] != solid[back]], stray


def _skins(places: np.ndarray, triangles: np.ndarray, edge: np.ndarray) -> np.ndarray:
    """(2, m): the skin of each triangle's front, where its normal points, and of its back."""
    edges = edges_of(triangles)
    forward = edges[:, 0] < edges[:, 1]
    # Two faces on an edge are each other's neighbours. More are put in order round it.
    angles = np.zeros(len(edges))
    crowded = np.flatnonzero(np.bincount(edge)[edge] > 2)
    start, end = places[np.sort(edges[crowded], axis=1).T]
    axis = (end - start) / np.linalg.norm(end - start, axis=1, keepdims=True)
    across = np.cross(axis, RAY_AXES[2])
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


def _paired_in_turn(triangles: np.ndarray) -> np.ndarray | None:
    """Number the half-edges so that the n-th along an edge meets the n-th against it.

    That parts the solids of a file which lists one after another. None if the counts differ.
    """
    edges = edges_of(triangles)
    forward = edges[:, 0] < edges[:, 1]
    edge = first_alike(edges)
    along, against = (
        rows[np.argsort(edge[rows], kind="stable")]
        for rows in (np.flatnonzero(forward), np.flatnonzero(~forward))
    )
    if not np.array_equal(edge[along], edge[against]):
        return None
    edge[along] = edge[against] = along
    return edge


def _twins(places: np.ndarray, patches: Patches, leaks: bool) -> np.ndarray:
    """A mask of the faces that cover an earlier patch again, with other diagonals.

    Two solids that touch have such faces too, and an even number on each edge. Those stay, unless
    the rooms leak.
    """
    corners, rim = places[patches.oriented], patches.rim
    faces_of = dict(groups(patches.labels))
    twins = np.zeros(len(corners), bool)
    seen: dict[bytes, list[np.ndarray]] = {}
    for label, members in groups(patches.labels[rim // 3]):
        if not (leaks or (patches.uses[rim[members]] % 2).any()):
            continue
        faces = faces_of[label]
        rivals = seen.setdefault(np.sort(patches.edge[rim[members]]).tobytes(), [])
        noise = 1e-6 * areas_of(corners[faces]).sum() ** 1.5
        for rival in rivals:
            pair = Patches(patches.triangles[np.append(faces, rival)])
            twins[faces] |= enclosed_by_sheet(places[pair.oriented]) <= noise
        rivals.append(faces)
    return twins


def _joined(parts: list[Shells]) -> Shells:
    counts = [part.labels.max(initial=-1) + 1 for part in parts]
    firsts = np.cumsum(counts) - counts
    return Shells(
        np.concatenate([part.triangles for part in parts]),
        np.concatenate([part.labels + first for part, first in zip(parts, firsts, strict=True)]),
        np.concatenate([part.turned for part in parts]),
        np.concatenate([part.doubled for part in parts]),
    )

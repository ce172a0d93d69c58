"""One solid from several shells: tell the cavities from the solids, and unite those."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from manifold3d import Manifold, ManifoldError, Mesh64, OpType

from femrigid.errors import MeshError
from femrigid.mesh.arrays import compacted, groups
from femrigid.mesh.polygons import area_vectors, areas_of
from femrigid.mesh.repair import THINNEST
from femrigid.mesh.surfaces.rays import PROBES_PER_SHELL
from femrigid.mesh.surfaces.shells import Shells

# A pocket may stick out of its solid by this fraction of its volume, as where facets differ.
_MOST_PROTRUSION = 0.01
_NONE = -1


def united(
    places: np.ndarray, shells: Shells, probed: np.ndarray, holders: np.ndarray, gap: float
) -> tuple[np.ndarray | None, np.ndarray]:
    """The vertices and triangles of the solid. If nothing overlaps, the vertices are None.

    `probed` and `holders` pair the shell of each probe with those that hold the probe. Walls
    that are within `gap` of each other touch.
    """
    nesting = _Nesting(places, shells, gap)
    nesting.sort(probed, holders)
    cavity, kept = nesting.owner != _NONE, ~nesting.filled
    bodies = [
        nesting.solids[i] - _union(nesting.solids[j] for j in np.flatnonzero(nesting.owner == i))
        for i in np.flatnonzero(kept & ~cavity)
    ]
    solid = _union(bodies)
    summed = np.where(cavity, -nesting.volumes, nesting.volumes)[kept].sum()
    if abs(solid.volume() - summed) <= 1e-10 * nesting.volumes.sum():
        triangles = shells.triangles
        inward = cavity[shells.labels, None]
        return None, np.where(inward, triangles[:, ::-1], triangles)[kept[shells.labels]]
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties[:, :3]), np.array(mesh.tri_verts, np.intp)


class _Nesting:
    """What each shell is. `owner` is the solid that a cavity lies in.

    A `filled` shell is only the wall between a solid and its filling.
    """

    def __init__(self, places: np.ndarray, shells: Shells, gap: float) -> None:
        self._gap, labels = gap, shells.labels
        self._meshes = [compacted(places, shells.triangles[faces]) for _, faces in groups(labels)]
        self.solids = [_manifold(*mesh) for mesh in self._meshes]
        self.volumes = shells.volumes(places)
        areas = areas_of(places[shells.triangles])
        turned = np.bincount(labels, areas * shells.turned) / np.bincount(labels, areas)
        # 1 for a shell that the file winds outward, -1 inward, and 0 if it does not tell.
        self._winding = (turned < 0.01).astype(int) - (turned > 0.99)
        self._doubled = np.bincount(labels, ~shells.doubled) == 0
        self._winding[self._doubled] = 0
        self.owner = np.full(len(self.solids), _NONE)
        self.filled = np.zeros(len(self.solids), bool)

    def sort(self, probed: np.ndarray, holders: np.ndarray) -> None:
        """Going from large to small, judge each shell by the smallest that holds most of it."""
        volumes, count = self.volumes, len(self.volumes)
        pairs, probes = np.unique(probed * count + holders, return_counts=True)
        inner, outer = np.divmod(pairs[probes > PROBES_PER_SHELL // 2], count)
        smaller = volumes[inner] < volumes[outer] * (1 - THINNEST)
        parents: dict[int, int] = {}
        for i in np.flatnonzero(smaller)[np.argsort(volumes[outer[smaller]])]:
            parents.setdefault(inner[i], outer[i])
        children = defaultdict(list)
        for child, parent in parents.items():
            children[parent].append(child)
        for parent in sorted(children, key=lambda shell: -volumes[shell]):
            touching = set(self._touching(parent, children[parent]))
            if self.owner[parent] == _NONE:
                self._sort_in_solid(parent, children[parent], touching)
            else:
                self._sort_in_cavity(parent, touching)

    def _sort_in_solid(self, parent: int, children: list[int], touching: set[int]) -> None:
        # What lies in a filling lies in the solid round it, so a filling counts as a solid.
        alike = self._winding * self._winding[parent]
        for child in children:
            if self._doubled[child] and not self._doubled[parent] and child not in touching:
                self.filled[child] = True
            elif child not in touching or (alike[child] < 1 and self._is_within(child, parent)):
                self.owner[child] = parent
        # A shell that is wound as a solid and cuts through a plain cavity is no second cavity.
        cavities = [child for child in children if self.owner[child] == parent]
        plain = [self.solids[child] for child in cavities if alike[child] < 0]
        if plain and (doubtful := [child for child in cavities if alike[child] > 0]):
            hollow = _union(plain)
            for child in doubtful:
                if (self.solids[child] ^ hollow).volume() > THINNEST * self.volumes[child]:
                    self.owner[child] = _NONE

    def _sort_in_cavity(self, parent: int, touching: Iterable[int]) -> None:
        """A shell in a cavity is solid, unless it is wound as a cavity and widens this one."""
        owner, winding = self.owner[parent], self._winding
        for child in touching:
            inverted = winding[child] == winding[parent] == -winding[owner] != 0
            if inverted and not self._is_within(child, parent):
                self.owner[child] = owner

    def _is_within(self, child: int, parent: int) -> bool:
        outside = (self.solids[child] - self.solids[parent]).volume()
        return outside <= _MOST_PROTRUSION * self.volumes[child]

    def _touching(self, parent: int, children: list[int]) -> Iterator[int]:
        """The children that are flush with the parent's wall, or cut through it."""
        grown = [self._grown(child) for child in children]
        # Contact along an edge gives a volume of the order of gap² × size, and is not flush.
        least = [100 * self._gap**2 * self.solids[i].surface_area() ** 0.5 for i in children]
        pending = [list(range(len(children)))]
        while pending:
            some = pending.pop()
            outside = (_union(grown[i] for i in some) - self.solids[parent]).volume()
            if outside <= min(least[i] for i in some):
                continue
            if len(some) == 1:
                yield children[some[0]]
            else:
                pending += [some[::2], some[1::2]]

    def _grown(self, shell: int) -> Manifold:
        """A shell with its vertices moved outward by the gap."""
        vertices, triangles = self._meshes[shell]
        faces = area_vectors(vertices[triangles])
        faces /= np.linalg.norm(faces, axis=1, keepdims=True) + 1e-300
        normals = np.zeros_like(vertices)
        np.add.at(normals, triangles, faces[:, None])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300
        return _manifold(vertices + self._gap * normals, triangles)


def _manifold(vertices: np.ndarray, triangles: np.ndarray) -> Manifold:
    mesh = Mesh64(np.ascontiguousarray(vertices), triangles.astype(np.uint64, order="C"))
    try:
        return Manifold(mesh)
    except ManifoldError as error:
        raise MeshError(f"its shells cannot be united ({error}). Export one solid.") from error


def _union(solids: Iterable[Manifold]) -> Manifold:
    return Manifold.batch_boolean(list(solids), OpType.Add)

"""An elastic solid in Tet10: where loads go on it, and how it gives under them."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from femrigid.errors import MeshError, ModelError
from femrigid.fem.faces import Patch, faces_of, outer_faces, skin
from femrigid.fem.factors import factor
from femrigid.fem.matrices import ByRegion, lame_constants, nodal_masses, require_mesh, stiffness_of
from femrigid.mesh.arrays import distinct
from femrigid.mesh.densities import cell_densities
from femrigid.mesh.mesh import Mesh, listing
from femrigid.mesh.polygons import components
from femrigid.spatial import rigid_map

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_TETS = 300_000
MAX_FIELD_BYTES = 2**30  # of all displacement fields; finding them takes several times as much
# A place within this fraction of a set's radius from its centre stands for the set.
_CENTRED = 1e-3
_NONE = np.zeros(0, np.intp)
# The entries of a symmetric tensor, as rows and columns: xx, yy, zz, yz, xz, xy.
VOIGT = [0, 1, 2, 1, 0, 0], [0, 1, 2, 2, 2, 1]
FROM_VOIGT = np.array([(0, 5, 4), (5, 1, 3), (4, 3, 2)])


class Solid:
    """A checked mesh with its material. Loads and displacements are arrays (n, 3, k).

    Attributes
    ----------
    mesh : in Tet10.
    material : (2, cells), Pa: Lamé's first constant and the shear modulus.
    """

    def __init__(
        self,
        mesh: Mesh,
        youngs_modulus: ByRegion,
        poisson_ratio: ByRegion,
        density: ByRegion | None,
        caller: str,
    ) -> None:
        require_mesh(mesh, caller).require_solid_tets(caller)
        if len(mesh.tets) > MAX_TETS:
            raise MeshError(
                f"{caller}: {mesh.label} has {len(mesh.tets):,} tetrahedra, and the limit is "
                f"{MAX_TETS:,}, for the memory that their factors need. Use a coarser mesh."
            )
        self.material = lame_constants(mesh, youngs_modulus, poisson_ratio, caller)
        self._densities = None if density is None else cell_densities(mesh, density)
        if self._densities is not None and not self._densities.any():
            raise MeshError(f"{mesh.label}: the mass is 0 kg. Give a region a positive density.")
        self._given, self.mesh, self.caller = mesh, mesh.quadratic(), caller
        self._patches: dict[Any, tuple[Patch, np.ndarray]] = {}
        self._require_one_piece()

    @cached_property
    def outer(self) -> np.ndarray:
        """The nodes (faces, 6) of its surface."""
        return outer_faces(self.mesh.tets)

    @cached_property
    def skin(self) -> tuple[np.ndarray, np.ndarray]:
        """Its surface for pictures: see `faces.skin`."""
        return skin(self.outer)

    @cached_property
    def masses(self) -> "csr_array":
        """(n, n), kg: the mass matrix of one axis."""
        assert self._densities is not None
        return nodal_masses(self.mesh, self._densities)

    @cached_property
    def centre(self) -> np.ndarray:
        """(3,), m: the centre of mass."""
        weights, first = self.masses.sum(axis=0), self.mesh.points[self.mesh.tets[0, 0]]
        return first + weights @ (self.mesh.points - first) / weights.sum()

    def require_room(self, count: int, remedy: str) -> None:
        """Refuse so many displacement fields, if they would not fit."""
        if (needed := count * self.mesh.points.nbytes) > MAX_FIELD_BYTES:
            raise MeshError(
                f"{self.caller}: {count} displacement fields of {self.mesh.label} need "
                f"{needed / 2**30:.3g} GiB, and the limit is {MAX_FIELD_BYTES / 2**30:.3g} GiB. "
                + remedy
            )

    def inertial(self, motions: np.ndarray) -> np.ndarray:
        """The mass matrix times fields."""
        return (self.masses @ motions.reshape(len(motions), -1)).reshape(motions.shape)

    def centrifugal_loads(self) -> np.ndarray:
        """(n, 3, 6): the load of a spin ω is these times the entries of ω ωᵀ, in Voigt's order."""
        arms = self.mesh.points - self.centre
        return self.inertial(np.einsum("ijk,nj->nik", centrifugal_maps(), arms))

    def patch(self, where: str | np.ndarray) -> tuple[Patch, np.ndarray]:
        """The faces that take a load on a set or at a place, and where it acts: (3,), m."""
        if isinstance(where, np.ndarray):
            if (key := where.tobytes()) not in self._patches:
                self._patches[key] = self._patch_at(where), where
            return self._patches[key]
        if where not in self._patches:
            nodes, filled = self._faces_in(self._members(where))
            centre = self._given.node_set_center(where)
            patch = Patch(self.mesh.points, nodes) if len(nodes) else self._patch_near(centre)
            self._patches[where] = patch, patch.centre if filled else centre
        return self._patches[where]

    def unit_loads(self, where: str | np.ndarray) -> np.ndarray:
        """(n, 3, 6): those of a unit force there along each axis, then of a unit torque."""
        patch, place = self.patch(where)
        loads = patch.unit_loads()
        loads[..., :3] = loads @ rigid_map(place - patch.centre).T
        return loads

    def held(self, fixed: Any) -> np.ndarray:
        """The nodes of some sets, which must leave the solid no rigid motion."""
        names = [fixed] if isinstance(fixed, str | int) else fixed
        if not isinstance(names, list | tuple | set | frozenset):
            raise ModelError(f"{self.caller}: fixed is {fixed!r:.60}. Give a list of node sets.")
        if not names:
            return _NONE
        nodes = np.flatnonzero(np.any([self._members(name) for name in names], axis=0))
        places = self.mesh.points[nodes]
        extents = np.linalg.svd(places - places.mean(axis=0), compute_uv=False)
        if len(nodes) < 3 or extents[1] <= 1e-6 * extents[0]:
            raise ModelError(
                f"{self.caller}: the nodes of {listing(map(str, names))} lie on one line, so the "
                "solid could turn about it. Fix a face, or a further set."
            )
        return nodes

    @cached_property
    def used(self) -> np.ndarray:
        """A mask of the points that belong to a cell."""
        return np.bincount(self.mesh.tets.ravel(), minlength=len(self.mesh.points)) > 0

    def _members(self, name: Any) -> np.ndarray:
        members = np.zeros(len(self.mesh.points), bool)
        try:
            members[self.mesh.node_set(name)] = True
        except MeshError as error:
            raise MeshError(f"{self.caller}: {error}") from None
        if not (members & self.used).any():
            raise MeshError(
                f"{self.caller}: no node of the set {str(name)!r} belongs to a tetrahedron. "
                "Mesh the set together with the solid."
            )
        return members & self.used

    def _faces_in(self, members: np.ndarray) -> tuple[np.ndarray, bool]:
        """The faces that a set fills, outer ones by choice; or else the outer ones that it touches.

        It also tells which of the two they are.
        """
        inside = members[self.outer]
        for width in 6, 3:
            if (filled := inside[:, :width].all(axis=1)).any():
                return self.outer[filled], True
        faces = faces_of(self.mesh.tets[members[self.mesh.tets[:, :4]].sum(axis=1) >= 3])[0]
        if (filled := members[faces[:, :3]].all(axis=1)).any():
            return faces[filled], True
        return self.outer[inside.any(axis=1)], False

    def _patch_at(self, place: np.ndarray) -> Patch:
        """That of the smallest set that is centred at a place, or else of the nearest node."""
        for centres, radius, patch in self._sets:
            if np.linalg.norm(centres - place, axis=1).min() <= _CENTRED * radius:
                return patch
        return self._patch_near(place)

    @cached_property
    def _sets(self) -> list[tuple[np.ndarray, float, Patch]]:
        found = []
        for name, nodes in self.mesh.node_sets.items():
            if self.used[nodes].any():
                patch, place = self.patch(name)
                centres = np.array([place, self._given.node_set_center(name)])
                found.append((centres, float(np.sqrt(patch.moments.trace())), patch))
        return sorted(found, key=lambda entry: entry[1])

    def _patch_near(self, place: np.ndarray) -> Patch:
        nodes = distinct(self.outer)
        distances = np.linalg.norm(self.mesh.points[nodes] - place, axis=1)
        # All that are equally near, as round a hole, so that rounding does not choose one.
        nearest = nodes[distances <= distances.min() * (1 + 1e-6)]
        return Patch(self.mesh.points, self.outer[np.isin(self.outer, nearest).any(axis=1)])

    def _require_one_piece(self) -> None:
        first, count = faces_of(self.mesh.tets)[1], len(self.mesh.tets)
        pieces = components(count, np.arange(4 * count) // 4, first // 4)
        if len(sizes := np.bincount(pieces)) > 1:
            cell = self.mesh.tets[np.argmax(pieces == sizes.argmin())]
            near = ", ".join(f"{x:.6g}" for x in self.mesh.points[cell].mean(axis=0))
            raise MeshError(
                f"{self.caller}: {self.mesh.label} is in {len(sizes)} loose pieces, which share no "
                f"face. The smallest has {sizes.min()} of the tetrahedra, near ({near}). Fuse the "
                "parts before meshing them, or make a body of each."
            )


def centrifugal_maps() -> np.ndarray:
    """(3, 3, 6): from an arm to -ω × (ω × arm), for each entry of ω ωᵀ."""
    units = np.eye(6)[FROM_VOIGT]
    return np.eye(3)[..., None] * units.trace() - units


class Flexibility:
    """Gives the displacements under loads, with some nodes `held`.

    With none held, inertia balances the loads, and displacements are from the mean axes.
    """

    def __init__(self, solid: Solid, held: np.ndarray = _NONE) -> None:
        from scipy.sparse import tril

        self.movable = solid.used.copy()
        self.movable[held] = False
        self._free = np.repeat(self.movable[:, None], 3, axis=1)
        self._rigid = self._momenta = np.zeros((*self._free.shape, 0))
        if not len(held):
            self._hold_rigid_motions(solid)
        free = np.flatnonzero(self._free)
        self.size = len(free)
        if self.size:
            lower = tril(stiffness_of(solid.mesh, *solid.material), format="csr")[free][:, free]
            lower = lower.tocsc()
            self._solve = factor(lower, f"{solid.caller}: {solid.mesh.label}")

    def __call__(self, loads: np.ndarray) -> np.ndarray:
        balanced = loads - combined(self._momenta, products(self._rigid, loads))
        moved = np.zeros(loads.shape)
        if self.size and loads.size:
            moved[self._free] = self._solve(balanced[self._free])
        return moved - combined(self._rigid, products(self._momenta, moved))

    def _hold_rigid_motions(self, solid: Solid) -> None:
        """Hold six unknowns that are far apart. Under balanced loads they carry nothing."""
        from scipy.linalg import qr

        arms = solid.mesh.points - solid.centre
        rigid = rigid_map(arms / abs(arms[solid.used]).max()) * solid.used[:, None, None]
        pivots = qr(rigid.reshape(-1, 6).T, mode="r", pivoting=True)[1]
        self._free.flat[pivots[:6]] = False
        root = np.linalg.cholesky(products(rigid, solid.inertial(rigid)))
        self._rigid = combined(rigid, np.linalg.inv(root).T)  # of unit modal mass
        self._momenta = solid.inertial(self._rigid)


def products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(j, k): the inner products of fields (n, 3, j) and (n, 3, k)."""
    return _columns(first).T @ _columns(second)


def combined(fields: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(n, 3, k): sums of fields (n, 3, j), with weights (j, k)."""
    return (_columns(fields) @ weights).reshape(len(fields), 3, weights.shape[1])


def _columns(fields: np.ndarray) -> np.ndarray:
    return fields.reshape(3 * len(fields), fields.shape[2])

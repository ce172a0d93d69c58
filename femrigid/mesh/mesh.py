"""The `Mesh`: a checked solid with its regions and node sets."""

import math
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid._checks import Settings
from femrigid._pickles import public
from femrigid.errors import MeshError
from femrigid.mesh.arrays import compacted, distinct, frozen
from femrigid.mesh.boundary import boundary_triangles
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.from_meshio import contents_of
from femrigid.mesh.generation import divided_box, with_middle_nodes
from femrigid.mesh.repair import tidy_cells
from femrigid.mesh.surfaces.solid import solid_boundary

# Inertia goes with the fifth power of a length, which must stay within double precision.
_LARGEST_COORDINATE = 1e30
_SMALLEST_SIZE = 1e-30
_MOST_BOX_TETS = 10_000_000


@public
class Mesh(Settings):
    """A solid, in its own axes and in metres. Its arrays are read-only.

    Cells that are inside out are turned, and a repeated cell is kept once.

    Parameters
    ----------
    points : (n, 3), m.
    tets : (m, 4) or (m, 10) indices of points, from 0, in VTK's order.
    regions : the indices of the tets in each region, by name or number.
    node_sets : the indices of the points in each set, by name.

    Attributes
    ----------
    points : (n, 3), m.
    cells : the node indices of each kind of cell, such as "tetra" or "hexahedron20".
    regions : cell indices, counted through `cells` in order. A number is keyed as a string.
    node_sets : point indices.
    source : the file that the mesh came from, or None.
    is_fan : whether the mesh came from a closed surface. Its tets then join each triangle to
        one point, and count with their sign.
    """

    points: np.ndarray
    cells: dict[str, np.ndarray]
    regions: dict[str, np.ndarray]
    node_sets: dict[str, np.ndarray]
    source: str | None
    is_fan: bool

    def __init__(
        self,
        points: ArrayLike,
        tets: ArrayLike,
        *,
        regions: Mapping[Any, ArrayLike] | None = None,
        node_sets: Mapping[Any, ArrayLike] | None = None,
    ) -> None:
        contents = Contents(_numbers(points, "points"))
        nodes = _indices(tets, "tets")
        if nodes.size and (nodes.ndim != 2 or nodes.shape[1] not in (4, 10)):
            raise MeshError(f"Mesh: tets has shape {nodes.shape}. Give (m, 4) or (m, 10).")
        if nodes.size:
            contents.add_cells(nodes)
        for name, members in (regions or {}).items():
            contents.add_region(name, _indices(members, f"region '{name}'").ravel())
        for name, members in (node_sets or {}).items():
            contents.add_node_set(name, _indices(members, f"node set '{name}'"))
        self._fill(contents, None)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in ("points", "cells"):
            for derived in "bounds", "_surface":
                vars(self).pop(derived, None)

    @classmethod
    def from_meshio(cls, mesh: Any) -> "Mesh":
        """The solid cells of a `meshio.Mesh` in metres, or else the solid within its faces."""
        if not (hasattr(mesh, "points") and hasattr(mesh, "cell_data")):
            raise MeshError(f"Mesh.from_meshio takes a meshio.Mesh, not a {type(mesh).__name__}.")
        return cls._from_contents(contents_of(mesh), None)

    @classmethod
    def box(cls, size: ArrayLike, *, divisions: ArrayLike | None = None) -> "Mesh":
        """Six tets that fill a box with sides `size` (3,), m, centred on the origin.

        With `divisions`, the counts of cells along x, y and z or one count for all, each cell has
        six tets, and the faces are the node sets "-x", "+x", "-y", "+y", "-z" and "+z".
        """
        sides = _numbers(size, "size")
        if sides.shape not in ((), (3,)) or not np.all(np.isfinite(sides) & (sides > 0)):
            raise MeshError(f"Mesh.box: size is {size!r}. Give three positive lengths in metres.")
        if divisions is not None:
            points, tets, faces = divided_box(_divisions(divisions))
            return cls(points * sides, tets, node_sets=faces)
        corners = np.indices((2, 2, 2)).reshape(3, 8).T - 0.5
        ring = [1, 3, 2, 6, 4, 5]
        return cls(corners * sides, [(0, ring[i], ring[i - 1], 7) for i in range(6)])

    def quadratic(self) -> "Mesh":
        """The same solid in 10-node tetrahedra, or this mesh if it has those already.

        Old points and cells keep their numbers. A node set gains the middle of each edge that
        joins two of its nodes.
        """
        self.require_solid_tets("a quadratic mesh")
        if "tetra10" in self.cells:
            return self
        points, tets, node_sets = with_middle_nodes(self.points, self.tets, self.node_sets)
        mesh = Mesh(points, tets, regions=self.regions, node_sets=node_sets)
        mesh.source = self.source
        return mesh

    @property
    def tets(self) -> np.ndarray:
        """(m, 4) or (m, 10) point indices. Other shapes, and further nodes, are in `cells`."""
        blocks = [nodes for name, nodes in self.cells.items() if name.startswith("tetra")]
        if len(blocks) == 1 and "tetra20" not in self.cells:
            return blocks[0]
        return np.vstack([np.empty((0, 4), np.intp), *(block[:, :4] for block in blocks)])

    @property
    def label(self) -> str:
        """What messages call this mesh."""
        return self.source or "Mesh"

    @cached_property
    def bounds(self) -> np.ndarray:
        """(2, 3), m: the least and greatest coordinates of the nodes that cells use."""
        used = np.zeros(len(self.points), bool)
        for nodes in self.cells.values():
            used[nodes] = True
        return frozen(np.array([self.points[used].min(axis=0), self.points[used].max(axis=0)]))

    def surface(self) -> tuple[np.ndarray, np.ndarray]:
        """The closed boundary: vertices (k, 3), m, and triangles (j, 3) wound outward.

        The triangles of a curved face pass through all its nodes.
        """
        return self._surface

    def node_set_center(self, name: str | int) -> np.ndarray:
        """(3,), m, mesh axes: the mean place of the nodes in a set, or else in a region."""
        return self.points[self.node_set(name)].mean(axis=0)

    def node_set(self, name: str | int) -> np.ndarray:
        """The indices of the points in a node set, or else in a region."""
        node_sets, regions = (set(map(_folded, sets)) for sets in (self.node_sets, self.regions))
        if _folded(str(name)) not in regions - node_sets:
            return self._look_up("node set", self.node_sets, name)
        chosen, nodes = self.region(name), []
        for block in self.cells.values():
            nodes.append(block[chosen[(chosen >= 0) & (chosen < len(block))]].ravel())
            chosen = chosen - len(block)
        return distinct(np.concatenate(nodes))

    def region(self, name: str | int) -> np.ndarray:
        """The indices of the cells in a region."""
        return self._look_up("region", self.regions, name)

    def require_solid_tets(self, purpose: str) -> None:
        """Raise a `MeshError` unless tets of one order fill the solid, as `purpose` needs."""
        if self.is_fan:
            raise MeshError(
                f"{self.label}: {purpose} needs tetrahedra that fill the solid, but this is a "
                "closed surface. The fan of tets made from it overlaps itself and reaches outside "
                "the part, so it serves for mass properties only. Mesh the volume, as with Gmsh."
            )
        if list(self.cells) not in (["tetra"], ["tetra10"]):
            raise MeshError(
                f"{self.label}: {purpose} needs only 4-node or only 10-node tetrahedra, but the "
                f"mesh holds {self.census()}. Mesh the part with one kind of tetrahedron."
            )

    def census(self) -> str:
        """The cells in words, such as "120 tetra, 8 wedge"."""
        if self.is_fan:
            return f"{len(self.tets)} surface triangles"
        return ", ".join(f"{len(nodes)} {name}" for name, nodes in self.cells.items())

    def __repr__(self) -> str:
        origin = f" from {self.source!r}" if self.source else ""
        return f"<Mesh{origin}: {len(self.points)} points, {self.census()}>"

    @classmethod
    def _from_contents(cls, contents: Contents, source: str | None) -> "Mesh":
        mesh = cls.__new__(cls)
        mesh._fill(contents, source)
        return mesh

    def _fill(self, contents: Contents, source: str | None) -> None:
        self.source = source
        self.is_fan = bool(contents.polygons) and not contents.blocks
        self.regions, self.node_sets = {}, {}
        try:
            _check(contents)
            if self.is_fan:
                self._fill_fan(contents)
            else:
                self._fill_solid(contents)
        except MeshError as error:
            raise MeshError(f"{self.label}: {error}") from None

    def _fill_solid(self, contents: Contents) -> None:
        self.points = frozen(contents.points)
        cells, new_index = tidy_cells(self.points, contents.blocks, contents.kinds)
        self.cells = {name: frozen(nodes) for name, nodes in cells.items()}
        for name, parts in contents.regions.items():
            self.regions[name] = frozen(distinct(new_index[np.concatenate(parts)]))
        for name, parts in contents.node_sets.items():
            self.node_sets[name] = frozen(distinct(np.concatenate(parts)))

    def _fill_fan(self, contents: Contents) -> None:
        vertices, triangles = solid_boundary(contents.points, contents.polygons, self.label)
        self.points = frozen(np.vstack([vertices, vertices.mean(axis=0)]))
        self.cells = {"tetra": frozen(np.insert(triangles, 0, len(vertices), axis=1))}

    @cached_property
    def _surface(self) -> tuple[np.ndarray, np.ndarray]:
        triangles = self.tets[:, 1:] if self.is_fan else boundary_triangles(self.points, self.cells)
        vertices, triangles = compacted(self.points, triangles)
        return frozen(vertices), frozen(triangles)

    def _look_up(self, what: str, sets: dict[str, np.ndarray], name: object) -> np.ndarray:
        if isinstance(name, float) and name.is_integer():
            name = int(name)
        if str(name) in sets:
            return sets[str(name)]
        # Abaqus and Nastran ignore case, and programs change it when they write.
        alike = [key for key in sets if _folded(key) == _folded(str(name))]
        if len(alike) == 1:
            return sets[alike[0]]
        known = f"Choose from {listing(sets)}." if sets else f"It has no {what}s at all."
        raise MeshError(f"{self.label}: there is no {what} {str(name)!r}. {known}")


def listing(names: Iterable[str], most: int = 20) -> str:
    """Names in quotes, for a message."""
    quoted = [repr(name) for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if quoted[most:] else "")


def _check(contents: Contents) -> None:
    """Refuse contents without cells, with unusable coordinates, or with indices out of range."""
    points = contents.points
    if not (contents.blocks or contents.polygons):
        raise MeshError(
            "the mesh has no volume: there are no solid cells. Mesh the part in 3-D and save the "
            "solid cells, or give its closed surface as STL, OBJ or PLY."
        )
    if points.ndim != 2 or points.shape[1] != 3:
        raise MeshError(f"the points have shape {points.shape}, but a solid needs (n, 3).")
    for nodes in contents.blocks + contents.polygons:
        _check_range("a cell", [nodes], "point", len(points))
    for name, parts in contents.node_sets.items():
        _check_range(f"node set {name!r}", parts, "point", len(points))
    for name, parts in contents.regions.items():
        _check_range(f"region {name!r}", parts, "cell", contents.cell_count)
    reach = np.abs(points).max()
    if not reach < _LARGEST_COORDINATE:
        index = np.argmin((np.abs(points) < _LARGEST_COORDINATE).all(axis=1))
        raise MeshError(
            f"point {index} (from 0) is at {tuple(points[index].tolist())}. Coordinates must be "
            f"finite and below {_LARGEST_COORDINATE:g} m."
        )
    if reach < _SMALLEST_SIZE:
        raise MeshError(f"the mesh has no volume: no coordinate exceeds {reach:g} m.")


def _divisions(given: Any) -> np.ndarray:
    counts = _numbers(given, "divisions")
    if counts.shape not in ((), (3,)) or not np.all((counts >= 1) & (counts == np.floor(counts))):
        raise MeshError(f"Mesh.box: divisions is {given!r}. Give three whole numbers, 1 or more.")
    counts = np.broadcast_to(counts, 3)
    if 6 * math.prod(counts.tolist()) > _MOST_BOX_TETS:
        raise MeshError(
            f"Mesh.box: divisions is {given!r}, but the limit is {_MOST_BOX_TETS:,} tets, at six "
            "in each cell. Give fewer."
        )
    return counts.astype(np.intp)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _check_range(owner: str, parts: list[np.ndarray], what: str, count: int) -> None:
    for indices in parts:
        for index in (indices.min(), indices.max()):
            if not 0 <= index < count:
                raise MeshError(
                    f"{owner} uses {what} {index}, but there are {count} {what}s, counted from 0."
                )


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        return np.asarray(values).astype(float, casting="same_kind")
    except (TypeError, ValueError):
        raise MeshError(f"Mesh: {name} must be an array of real numbers.") from None


def _indices(values: ArrayLike, name: str) -> np.ndarray:
    if isinstance(values, np.ndarray) and values.dtype.kind in "iu":
        return np.asarray(values, np.intp)
    numbers = _numbers(values, name)
    whole = np.all(np.abs(numbers) < 2**53) and np.all(numbers == np.round(numbers))
    if not whole or np.asarray(values).dtype == bool:
        raise MeshError(f"Mesh: {name} must hold whole numbers, as indices from 0.")
    return numbers.astype(np.intp)

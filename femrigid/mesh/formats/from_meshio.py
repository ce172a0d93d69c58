"""The contents of a `meshio.Mesh`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from femrigid.errors import MeshError
from femrigid.mesh.arrays import groups
from femrigid.mesh.cells import KINDS, USE_LOWER_ORDER, CellKind
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.gmsh_cells import from_gmsh_order
from femrigid.mesh.numbering import counted_from
from femrigid.mesh.source import Source

# Arrays whose numbers have names in `field_data`, and those that mark parts of the boundary.
_NAMED_TAGS = ("gmsh:physical", "netgen:index")
_BOUNDARY_TAGS = ("netgen:index", "su2:tag", "ugrid:ref")


def checked_contents_of(source: Source, mesh: Any, numbered: bool = True) -> Contents:
    """The contents of a mesh that meshio has read from a file, whose cells may name any node."""
    for block in mesh.cells:
        counted_from(0, block.data, len(mesh.points), lambda _, cause: source.error(cause))
    return contents_of(mesh, str(source.path), numbered)


def contents_of(mesh: Any, label: str = "Mesh", numbered: bool = True) -> Contents:
    """Solid cells with their regions and node sets; without solid cells, the faces.

    With `numbered`, arrays of whole numbers give regions too.
    """
    contents = Contents(np.array(mesh.points, dtype=float))
    blocks = [block for block in mesh.cells if len(block.data)]
    solid = {}
    for i, block in enumerate(mesh.cells):
        if block.dim == 3 and len(block.data):
            solid[i] = contents.add_cells(*_solid_nodes(block, label))
    if not solid:
        faces = [block for block in blocks if block.type in ("triangle", "quad", "polygon")]
        contents.polygons = [np.asarray(block.data, np.intp) for block in faces]
        return contents
    contents.add_cell_arrays(
        {
            name: np.concatenate([np.ravel(arrays[i]) for i in solid])
            for name, arrays in mesh.cell_data.items()
            if numbered and name != "cell_ids"
        }
    )
    for name, nodes in mesh.point_sets.items():
        contents.add_node_set(name, np.asarray(nodes, np.intp))
    for name, members in _families(mesh, "point_tags", mesh.point_data.get("point_tags")):
        contents.add_node_set(name, members)
    for name, i, members in _named_cells(mesh):
        if i in solid:
            contents.add_region(name, solid[i][members])
        else:
            contents.add_node_set(name, np.asarray(mesh.cells[i].data, np.intp)[members])
    return contents


def _solid_nodes(block: Any, label: str) -> tuple[np.ndarray, CellKind]:
    name, is_lagrange = "tetra" if block.type == "tetra4" else block.type, False
    if name.startswith("VTK_LAGRANGE_") and "PYRAMID" not in name:
        shape = name.removeprefix("VTK_LAGRANGE_").lower().replace("tetrahedron", "tetra")
        size, is_lagrange = block.data.shape[-1], True
        name = shape if size == KINDS[shape].size else f"{shape}{size}"
    if not (kind := KINDS.get(name)):
        raise MeshError(f"{label}: '{block.type}' cells cannot be used. {USE_LOWER_ORDER}")
    nodes = np.asarray(block.data, np.intp)
    if nodes.shape[1:] != (kind.size,):
        raise MeshError(
            f"{label}: the '{block.type}' cells have shape {nodes.shape}, but each needs "
            f"{kind.size} nodes. Read the file with load_mesh."
        )
    # Beyond second order, meshio leaves Gmsh's nodes as they are.
    return from_gmsh_order(kind, nodes) if kind.order > 2 and not is_lagrange else nodes, kind


def _named_cells(mesh: Any) -> Iterator[tuple[str, int, np.ndarray]]:
    """Name, block and members of the cell sets, of named tags, and of marked boundaries."""
    firsts = np.cumsum([0, *(len(block.data) for block in mesh.cells)])
    for name, parts in mesh.cell_sets.items():
        # FLAC3D's groups are "zone:name:slot", and count through all blocks.
        is_group = name.startswith(("zone:", "face:")) and "cell_ids" in mesh.cell_data
        for i, members in enumerate(parts):
            if is_group:
                yield name[5:].rpartition(":")[0], i, np.asarray(members, np.intp) - firsts[i]
            elif members is not None and not name.startswith("gmsh:"):
                yield name, i, np.asarray(members, np.intp)
    for i, block in enumerate(mesh.cells):
        tags = {key: arrays[i] for key, arrays in mesh.cell_data.items()}
        for key in filter(tags.__contains__, _NAMED_TAGS):
            for name, value in mesh.field_data.items():
                if np.shape(value) == (2,) and value[1] == block.dim:
                    yield name, i, np.flatnonzero(tags[key] == value[0])
        for key in filter(tags.__contains__, _BOUNDARY_TAGS if block.dim == 2 else ()):
            yield from ((str(tag), i, members) for tag, members in groups(tags[key]))
        for name, members in _families(mesh, "cell_tags", tags.get("cell_tags")):
            yield name, i, members


def _families(mesh: Any, key: str, tags: np.ndarray | None) -> Iterator[tuple[str, np.ndarray]]:
    """In MED, nodes and cells belong to families, and families to named groups."""
    families = getattr(mesh, key, {})
    for family, members in groups(tags) if families and tags is not None else ():
        yield from ((name, members) for name in families.get(family, ()))

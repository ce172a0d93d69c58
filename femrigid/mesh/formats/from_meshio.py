"""The contents of a `meshio.Mesh`."""

from typing import Any

import numpy as np

from femrigid.errors import MeshError
from femrigid.mesh.arrays import groups
from femrigid.mesh.cells import KINDS, SUPPORTED
from femrigid.mesh.contents import Contents


def contents_of(mesh: Any, label: str = "Mesh") -> Contents:
    """Solid cells with their regions and node sets; without solid cells, the faces."""
    contents = Contents(np.array(mesh.points, dtype=float))
    blocks = [block for block in mesh.cells if len(block.data)]
    solid = {}
    for i, block in enumerate(mesh.cells):
        if block.dim == 3 and len(block.data):
            solid[i] = contents.add_cells(_solid_nodes(block, label))
    if not solid:
        faces = [block for block in blocks if block.type in ("triangle", "quad", "polygon")]
        contents.polygons = [np.asarray(block.data, np.intp) for block in faces]
        return contents
    contents.add_cell_arrays(
        {
            name: np.concatenate([np.ravel(arrays[i]) for i in solid])
            for name, arrays in mesh.cell_data.items()
        }
    )
    for name, nodes in mesh.point_sets.items():
        contents.add_node_set(name, np.asarray(nodes, np.intp))
    for name, i, members in _named_cells(mesh):
        if i in solid:
            contents.add_region(name, solid[i][members])
        else:
            contents.add_node_set(name, np.asarray(mesh.cells[i].data, np.intp)[members])
    return contents


def _solid_nodes(block: Any, label: str) -> np.ndarray:
    kind = KINDS.get("tetra" if block.type == "tetra4" else block.type)
    if kind is None:
        raise MeshError(f"{label}: '{block.type}' cells cannot be used. Use {SUPPORTED}.")
    nodes = np.asarray(block.data, np.intp)
    if nodes.shape[1:] != (kind.size,):
        raise MeshError(
            f"{label}: the '{block.type}' cells have shape {nodes.shape}, but each needs "
            f"{kind.size} nodes. Read the file with load_mesh."
        )
    return nodes


def _named_cells(mesh: Any) -> list[tuple[str, int, np.ndarray]]:
    """Name, block and members of the cell sets, Gmsh's physical groups and MED's groups."""
    named = [
        (name, i, np.asarray(members, np.intp))
        for name, parts in mesh.cell_sets.items()
        for i, members in enumerate(parts)
        if members is not None and not name.startswith("gmsh:")
    ]
    for i, tags in enumerate(mesh.cell_data.get("gmsh:physical", ())):
        for name, value in mesh.field_data.items():
            if np.shape(value) == (2,) and value[1] == mesh.cells[i].dim:
                named.append((name, i, np.flatnonzero(tags == value[0])))
    families = getattr(mesh, "cell_tags", {})
    for i, tags in enumerate(mesh.cell_data.get("cell_tags", ()) if families else ()):
        for family, members in groups(tags):
            named += [(name, i, members) for name in families.get(family, ())]
    return named

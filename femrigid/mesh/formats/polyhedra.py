"""Solid cells from cells that a file gives only by their faces."""

import numpy as np

from femrigid.errors import MeshError
from femrigid.mesh.cells import SUPPORTED
from femrigid.mesh.contents import Contents


def solids_from_faces(
    contents: Contents, sides: list[tuple[np.ndarray, np.ndarray]], count: int
) -> np.ndarray:
    """Add cells, and give for each the polyhedron, below `count`, that it is a piece of.

    `sides` holds blocks of polyhedra (m,) and of their faces (m, k), all wound alike. Four
    triangles make a tet. Any other polyhedron is cut into cones from its centre to its faces.
    """
    owners = np.concatenate([np.repeat(cells, nodes.shape[1]) for cells, nodes in sides])
    corners = np.concatenate([nodes.ravel() for _, nodes in sides])
    uses = np.bincount(owners, minlength=count)
    is_tet = uses == 12

    # Each node of a tet is on three faces, so the sum of all tells the node opposite one face.
    bases = np.zeros((count, 3), np.intp)
    for cells, nodes in sides:
        if nodes.shape[1] == 3:
            bases[cells] = nodes
    tips = np.bincount(owners, corners, count).astype(np.intp) // 3 - bases.sum(axis=1)
    contents.add_cells(np.column_stack([bases, tips.clip(0, len(contents.points) - 1)])[is_tet])
    pieces = [np.flatnonzero(is_tet)]

    sums = [np.bincount(owners, axis[corners], count) for axis in contents.points.T]
    first = contents.add_points(np.column_stack(sums) / np.maximum(uses, 1)[:, None])
    signed, unsigned = np.zeros(count), np.zeros(count)
    for cells, nodes in sides:
        cells, nodes = cells[~is_tet[cells]], nodes[~is_tet[cells]]
        if (corner_count := nodes.shape[1]) > 4:
            middles = contents.add_points(contents.points[nodes].mean(axis=1)) + np.arange(
                len(nodes)
            )
            fan = [nodes.ravel(), np.roll(nodes, -1, axis=1).ravel(), middles.repeat(corner_count)]
            cells, nodes = cells.repeat(corner_count), np.column_stack(fan)
        contents.add_cells(np.column_stack([nodes, first + cells]))
        pieces.append(cells)
        ring = contents.points[nodes] - contents.points[first + cells, None]
        cones = (np.cross(ring, np.roll(ring, -1, axis=1)).sum(axis=1) * ring.mean(axis=1)).sum(1)
        signed += np.bincount(cells, cones, count)
        unsigned += np.bincount(cells, np.abs(cones), count)
    if np.abs(signed).sum() < (1 - 1e-6) * unsigned.sum():
        raise MeshError(f"some polyhedra are too concave to split. Mesh with {SUPPORTED}.")
    return np.concatenate(pieces)

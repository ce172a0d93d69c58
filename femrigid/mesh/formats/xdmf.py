"""XDMF. meshio knows its cells, and is handed one grid at a time, with checked arrays."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import meshio
import numpy as np
from meshio._common import cell_data_from_raw, num_nodes_per_cell
from meshio.xdmf.common import translate_mixed_cells, xdmf_to_meshio_type
from meshio.xdmf.main import XdmfReader

from femrigid.mesh.cells import KINDS, SUPPORTED
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.from_meshio import contents_of
from femrigid.mesh.formats.libraries import teach_meshio
from femrigid.mesh.formats.xdmf_data import Document, option
from femrigid.mesh.numbering import counted_from
from femrigid.mesh.source import CUT_OFF, Source

teach_meshio()

_TYPES = {name.lower(): kind for name, kind in xdmf_to_meshio_type.items()} | {"polygon": "polygon"}
_SIZES = num_nodes_per_cell | {name: kind.size for name, kind in KINDS.items()}
_DEEPEST = 50


def read(source: Source) -> Contents:
    document, contents = Document(source), Contents()
    placed: dict[Any, tuple[int, np.ndarray]] = {}
    geometry = None
    for grid, topology in _grids(document, document.root, 0):
        # A grid without points of its own, as FEniCS writes for tags, uses those before it.
        geometry = next(document.children(grid, "geometry"), geometry)
        if geometry is None:
            raise document.error(grid, f"a grid has no <Geometry>. {CUT_OFF}")
        if geometry not in placed:
            points = _points(document, geometry)
            placed[geometry] = contents.add_points(points), points
        first, points = placed[geometry]
        cells = _cells(document, topology, len(points))
        piece = contents_of(_with_arrays(document, grid, cells), str(source.path))
        contents.add_piece(piece, first)
    if len(placed) > 1:
        contents.weld()
    return contents


def _grids(document: Document, parent: Any, depth: int) -> Iterator[tuple[Any, Any]]:
    """The grids with cells, and their topologies; of a series in time, only the first."""
    if depth > _DEEPEST:
        raise document.error(parent, "a grid includes itself. Remove that include.")
    is_series = option(parent, "collectiontype") == "temporal"
    for child in islice(document.children(parent, "domain", "grid"), 1 if is_series else None):
        is_grid = child.tag.lower().endswith("grid")
        for topology in islice(document.children(child, "topology"), int(is_grid)):
            yield child, topology
        yield from _grids(document, child, depth + 1)


def _points(document: Document, geometry: Any) -> np.ndarray:
    kind = option(geometry, "geometrytype", "type", default="xyz")
    arrays = [document.array(item) for item in document.children(geometry, "dataitem")]
    if kind in ("xy", "x_y") or (kind == "xyz" and any(a.shape[1:] == (2,) for a in arrays)):
        raise document.error(geometry, "the mesh has no volume: it is not in 3-D. Mesh the solid.")
    if kind == "xyz" and len(arrays) == 1:
        return arrays[0].reshape(-1, 3)
    if kind == "x_y_z" and len(arrays) == 3:
        return np.column_stack([axis.ravel() for axis in arrays])
    cause = f"a <Geometry> of type {kind!r} with {len(arrays)} arrays is not supported."
    raise document.error(geometry, f"{cause} Save the mesh as an unstructured grid.")


def _cells(document: Document, topology: Any, points: int) -> list[meshio.CellBlock]:
    name = option(topology, "topologytype", "type")
    kind, item = _TYPES.get(name, ""), next(document.children(topology, "dataitem"), None)
    # XDMF has an order of its own for the nodes of hexahedra beyond the second.
    if name != "mixed" and not 0 < _SIZES.get(kind, kind == "polygon") <= 27:
        raise document.error(topology, f"{name!r} cells cannot be used. Mesh with {SUPPORTED}.")
    size = int(option(topology, "nodesperelement", default="0") or 0) if "poly" in name else 0
    size = size or _SIZES.get(kind, 1)
    promised = option(topology, "numberofelements", "dimensions").split()[:1]
    # Without a list of nodes, each cell has the next points.
    ids = np.arange(points) if item is None else document.array(item)
    if ids.dtype.kind == "f" and (ids != np.round(ids)).any():
        raise document.error(topology, f"the nodes of cells are not whole numbers. {CUT_OFF}")
    ids = ids.astype(np.int64, copy=False)
    if name == "mixed":
        cells = translate_mixed_cells(ids.ravel())
    else:
        if ids.ndim != 2 or 1 in ids.shape[1:]:
            ids = ids.reshape(-1, size)
        if promised and int(promised[0]) > len(ids):
            cause = f"the <Topology> promises {promised[0]} cells, but holds {len(ids)}. {CUT_OFF}"
            raise document.error(topology, cause)
        order = [int(word) for word in option(topology, "order").split()]
        cells = [meshio.CellBlock(kind, ids[:, order] if order else ids)]
    first = int(option(topology, "baseoffset", default="0"))
    for block in cells:
        block.data = counted_from(
            first, block.data, points, lambda _, cause: document.error(topology, cause)
        )
    return cells


def _with_arrays(document: Document, grid: Any, cells: list[meshio.CellBlock]) -> meshio.Mesh:
    """A mesh without points, with the arrays that may tell its regions."""
    arrays, count = {}, sum(map(len, cells))
    for attribute in document.children(grid, "attribute"):
        if option(attribute, "center") == "cell":
            for item in islice(document.children(attribute, "dataitem"), 1):
                if option(item, "itemtype", "type") in ("", "uniform", "hyperslab"):
                    arrays[attribute.get("Name", "")] = document.array(item).ravel()
    tags = {name: values for name, values in arrays.items() if len(values) == count}
    mesh = meshio.Mesh(np.empty((0, 3)), cells, cell_data=cell_data_from_raw(cells, tags))
    for named in document.children(grid, "information"):
        if "<map" in (named.text or ""):
            mesh.field_data = XdmfReader(None).read_information(named.text)
    return mesh

"""XDMF through meshio, which is handed one grid at a time and checked data."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from meshio import Mesh as MeshioMesh
from meshio._mesh import topological_dimension
from meshio.xdmf.main import XdmfReader

from femrigid.mesh.arrays import first_coincident
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.from_meshio import contents_of
from femrigid.mesh.formats.hdf import open_hdf, stored
from femrigid.mesh.formats.markup import parse_xml
from femrigid.mesh.numbering import counted_from
from femrigid.mesh.source import CUT_OFF, Source, parsed

# meshio 5.3 reads these two kinds, and then fails to look up their dimension.
topological_dimension.setdefault("wedge15", 3)
topological_dimension.setdefault("pyramid13", 3)


def read(source: Source) -> Contents:
    root = parse_xml(source, source.data)
    reader, contents = _Reader(source, root), Contents()
    geometry, first, count = None, 0, 0
    for grid in _grids(root):
        # A grid without points of its own, as FEniCS writes for tags, uses those before it.
        own = grid.find("Geometry")
        geometry = geometry if own is None else own
        if geometry is None:
            raise source.error(f"a grid has no <Geometry>. {CUT_OFF}")
        part = contents_of(reader.grid(grid, geometry), str(source.path))
        if part.points.shape[1:] != (3,):
            raise source.error("the mesh has no volume: its points are not in 3-D. Mesh the solid.")
        if own is not None:
            first, count = contents.add_points(part.points), count + 1
        for name, lists in part.regions.items():
            contents.add_region(name, contents.cell_count + np.concatenate(lists))
        for ids in part.blocks:
            nodes = counted_from(0, ids, len(part.points), lambda _, cause: source.error(cause))
            contents.add_cells(first + nodes)
    if count > 1 and contents.blocks:
        welded = first_coincident(contents.points)
        contents.blocks = [welded[nodes] for nodes in contents.blocks]
    return contents


def _grids(parent: Element) -> Iterator[Element]:
    """The grids with cells; of a series in time, only the first."""
    children = [child for child in parent if child.tag in ("Domain", "Grid")]
    for child in children[: 1 if parent.get("CollectionType") == "Temporal" else None]:
        if child.find("Topology") is not None:
            yield child
        yield from _grids(child)


class _Reader(XdmfReader):
    def __init__(self, source: Source, root: Element) -> None:
        self.source, self.root = source, root

    def grid(self, grid: Element, geometry: Element) -> MeshioMesh:
        alone = Element("Xdmf")
        arrays = grid.findall("Attribute[@Center='Cell']")
        SubElement(SubElement(alone, "Domain"), "Grid").extend(
            [*grid.findall("Topology"), geometry, *arrays]
        )
        mesh = self.read_xdmf3(alone)
        named = grid.find("Information")
        if named is not None and "<map" in (named.text or ""):
            mesh.field_data = self.read_information(named.text)
        return mesh

    def _read_data_item(self, item: Element, root: Any = None) -> np.ndarray:
        """meshio's own leaves files open, trusts their sizes and rounds text to float32."""
        source, text = self.source, (item.text or "").strip()
        if "Reference" in item.attrib:
            return super()._read_data_item(item, self.root)
        whole = "Int" in item.get("DataType", item.get("NumberType", "Float"))
        form = item.get("Format", "XML")
        if form == "XML":
            dtype = np.int64 if whole else float
            values = parsed(text.encode(), dtype, lambda _, cause: source.error(cause))
        elif form == "HDF":
            name, _, path = text.rpartition(":")
            heavy = Source(source.beside(name))
            with open_hdf(heavy) as file:
                values = stored(heavy, file[path])
        else:
            order = ">" if item.get("Endian") == "Big" else "<"
            code = f"{order}{'i' if whole else 'f'}{item.get('Precision', '4')}"
            values = np.frombuffer(Source(source.beside(text)).data, code)
        shape = [int(word) for word in item.get("Dimensions", "").split()]
        if values.size != np.prod(shape, dtype=float):
            cause = f"a <DataItem> promises the shape {shape}, but holds {values.size} values."
            raise source.error(f"{cause} {CUT_OFF}")
        return values.reshape(shape)

"""Legacy VTK, as text or binary: unstructured grids, and closed polygon data.

meshio reads the structured grids. It fails on polygon data, on what Gmsh writes, and on arrays of
strings or bits.
"""

import math
import re
from array import array
from urllib.parse import unquote

import numpy as np

from femrigid._text import decoded
from femrigid.errors import MeshError
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.from_meshio import checked_contents_of
from femrigid.mesh.formats.libraries import guarded, scratch_copy
from femrigid.mesh.formats.vtk_cells import POLYGON, STRIP, add_cells
from femrigid.mesh.numbering import through
from femrigid.mesh.source import CUT_OFF, MOST_CELLS, Blame, Source, finite, shown

_HEADER = re.compile(rb"(?im)^\s*(ASCII|BINARY)\s+DATASET\s+(\w+)")
_STRUCTURED = (b"structured_points", b"structured_grid", b"rectilinear_grid")
_DIMENSIONS = re.compile(rb"(?i)\sDIMENSIONS\s+(\d+)\s+(\d+)\s+(\d+)")
# A component's name may be blank, so no blank line ends METADATA. The next header does. Names and
# values within it are single words, or follow one of its own keys.
_AFTER_METADATA = re.compile(
    rb"(?m)^[ \t]*(?:\S+[ \t]+\d+[ \t]+\d+[ \t]+[A-Za-z_]+\d*[ \t\r]*$|NULL_ARRAY"
    rb"|(?!(?:NAME|DATA|INFORMATION)\s)\S+[ \t]+\S)"
)
_TYPES = {b"float": "f4", b"double": "f8", b"char": "i1", b"short": "i2", b"int": "i4"}
_TYPES |= {b"long": "i8", b"long_long": "i8", b"vtkidtype": "i4", b"signed_char": "i1"}
_TYPES |= {b"unsigned_" + name: "u" + code[1] for name, code in _TYPES.items() if code[0] == "i"}
_TYPES |= {b"vtktypeint%d" % (8 * size): f"i{size}" for size in (1, 2, 4, 8)}
_TYPES |= {b"vtktypeuint%d" % (8 * size): f"u{size}" for size in (1, 2, 4, 8)}
_COMPONENTS = {b"vectors": 3, b"normals": 3, b"tensors": 9, b"tensors6": 6}
_COMPONENTS |= {b"global_ids": 1, b"pedigree_ids": 1, b"edge_flags": 1}

# Node ids, and each cell's start and length among them.
_Cells = tuple[np.ndarray, np.ndarray, np.ndarray]


def read(source: Source) -> Contents:
    if not (header := _HEADER.search(source.data, 0, 2000)):
        raise source.error("there is no VTK header with a DATASET. Export the mesh again.", 0)
    if header[2].lower() in _STRUCTURED:
        return _structured(source, header)
    if header[2].lower() not in (b"unstructured_grid", b"polydata"):
        cause = f"the dataset is {shown(header[2])}. Save it as an unstructured grid."
        raise source.error(cause, header.end())
    source.at, source.order = header.end(), ">" if header[1].lower() == b"binary" else ""
    return _Reader(source).read()


def _structured(source: Source, header: re.Match[bytes]) -> Contents:
    import meshio

    sides = _DIMENSIONS.search(source.data, header.end())
    if not sides:
        raise source.error(f"the grid has no DIMENSIONS. {CUT_OFF}", header.end())
    if (count := math.prod(map(int, sides.groups()))) > MOST_CELLS:
        cause = f"the grid has {count:,} points; the limit is {MOST_CELLS:,}. Coarsen it."
        raise source.error(cause, sides.end())
    data = source.data[header.end() :]
    if header[1].lower() == b"ascii":
        data = re.sub(rb"\s*\n\s*", b"\n", data.partition(b"METADATA")[0] + b"\n")
    # Only meshio's reader of version 4.2 takes these grids, and it lacks the later types' names.
    data = re.sub(rb"(?m) vtktypeint64\b", b" long", data)
    opening = b"# vtk DataFile Version 4.2\n\n%b\nDATASET %b" % (header[1], header[2])
    with guarded(source, "VTK"), scratch_copy(opening + data, "grid.vtk") as path:
        return checked_contents_of(source, meshio.vtk.read(path))


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.points, self.types = np.empty((0, 3)), np.empty(0, np.int64)
        self.lists: dict[bytes, tuple[_Cells, Blame]] = {}
        self.arrays: dict[str, np.ndarray] = {}
        self.count, self.of_cells = 0, False

    def read(self) -> Contents:
        source, contents = self.source, Contents()
        while not source.finished:
            self._section(self._words())
        faces = {b"polygons": POLYGON, b"triangle_strips": STRIP}
        if lists := [
            (*self.lists[name], code) for name, code in faces.items() if name in self.lists
        ]:
            for cells, blame, code in lists:
                add_cells(contents, self.points, cells, np.full(len(cells[1]), code), blame)
        elif b"cells" in self.lists:
            cells, blame = self.lists[b"cells"]
            count = len(self.types)
            if len(cells[1]) != count:
                raise source.error(f"{len(cells[1])} cells have {count} CELL_TYPES. {CUT_OFF}")
            rows = add_cells(contents, self.points, cells, self.types, blame)
            arrays = self.arrays.items()
            contents.add_cell_arrays({name: a[rows] for name, a in arrays if len(a) == count})
        return contents

    def _words(self) -> list[bytes]:
        """The next line's words, after any METADATA."""
        source = self.source
        while (line := source.line()).upper() == b"METADATA":
            end = _AFTER_METADATA.search(source.data, source.at)
            source.at = end.start() if end else len(source.data)
            if source.finished:
                return []
        return line.split()

    def _section(self, words: list[bytes]) -> None:
        source, whole = self.source, self.source.whole
        match [word.lower() for word in words[:1]] + words[1:]:
            case []:
                pass
            case [b"points", count, kind]:
                rows, blame = source.rows(whole(count), 3, self._type(kind))
                self.points = finite(rows.astype(float), blame)
            case [
                b"cells" | b"polygons" | b"lines" | b"vertices" | b"triangle_strips" as name,
                m,
                n,
            ]:
                self.lists[name] = self._cells(whole(m), whole(n))
            case [b"cell_types", count]:
                self.types = source.numbers(whole(count), "i4")
            case [b"cell_data" | b"point_data" as name, count]:
                self.count, self.of_cells = whole(count), name == b"cell_data"
            case [b"scalars", name, kind, *components]:
                size = self.count * whole(components[0] if components else b"1")
                if source.peek().upper() == b"LOOKUP_TABLE":
                    source.line()
                self._array(name, size, kind)
            case [b"field", _, count]:
                for _ in range(whole(count)):
                    if len(entry := self._words()) == 4:
                        self._array(entry[0], whole(entry[1]) * whole(entry[2]), entry[3])
                    elif entry != [b"NULL_ARRAY"]:
                        raise self._unknown(entry)
            case [b"color_scalars", _, size]:
                source.numbers(self.count * whole(size), "u1" if source.order else "f4")
            case [b"lookup_table", _, size]:
                source.numbers(4 * whole(size), "u1" if source.order else "f4")
            case [b"texture_coordinates", _, size, kind]:
                source.numbers(self.count * whole(size), self._type(kind))
            case [name, _, kind] if name in _COMPONENTS:
                self._values(self.count * _COMPONENTS[name], kind)
            case _:
                raise self._unknown(words)

    def _unknown(self, words: list[bytes]) -> MeshError:
        cause = f"expected a VTK section, but found {shown(b' '.join(words))}. {CUT_OFF}"
        return self.source.error(cause, self.source.at - 1)

    def _type(self, name: bytes) -> str:
        if name.lower() not in _TYPES:
            cause = f"arrays of type {shown(name)} are not supported. Save the mesh as .vtu."
            raise self.source.error(cause, self.source.at - 1)
        return _TYPES[name.lower()]

    def _array(self, name: bytes, size: int, kind: bytes) -> None:
        if (values := self._values(size, kind)) is not None and self.of_cells:
            self.arrays[unquote(decoded(name))] = values

    def _values(self, size: int, kind: bytes) -> np.ndarray | None:
        """The next array of numbers. One of bits, strings or variants is passed over."""
        source, kind = self.source, kind.lower()
        if kind == b"bit":
            source.numbers((size + 7) // 8 if source.order else size, "u1")
        elif kind in (b"string", b"utf8_string", b"variant"):
            source.require_room(size, size - 1)
            for _ in range(size):
                self._skip_string(counted=bool(source.order) and kind != b"variant")
        else:
            return source.numbers(size, self._type(kind))
        return None

    def _skip_string(self, counted: bool) -> None:
        source = self.source
        if not counted:
            source.at = source.data.find(b"\n", source.at) + 1 or len(source.data)
            return
        # The first two bits tell how many bytes the length takes.
        source.require_room(1, 1)
        width = 8 >> (source.data[source.at] >> 6)
        length = int.from_bytes(source.data[source.at : source.at + width]) % (1 << 8 * width - 2)
        source.require_room(1, width + length)
        source.at += width + length

    def _cells(self, count: int, size: int) -> tuple[_Cells, Blame]:
        source = self.source
        if source.peek().upper() == b"OFFSETS":
            offsets = source.numbers(count, self._type(self._words()[-1]))
            kind = self._type(self._words()[-1])
            blame = source.blame(source.at, 1)
            ids, starts, lengths = source.numbers(size, kind), offsets[:-1], np.diff(offsets)
            fits = not count or (offsets[0] == 0 and offsets[-1] == size and (lengths >= 0).all())
        else:
            blame = source.blame(source.at, 1)
            ids, heads, at = source.numbers(size, "i4"), array("q"), 0
            view = ids.data
            while at < size and view[at] >= 0:
                heads.append(at)
                at += view[at] + 1
            starts, lengths = np.array(heads, np.intp) + 1, ids[np.array(heads, np.intp)]
            fits = at == size and len(heads) == count
        if not fits:
            raise blame(0, f"the cells do not match their header. {CUT_OFF}")
        return (ids, starts, lengths), through(starts, blame)

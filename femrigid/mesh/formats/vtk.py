"""Legacy VTK, as text or binary: unstructured grids, and closed polygon data."""

import re
from array import array
from urllib.parse import unquote

import numpy as np

from femrigid._text import decoded
from femrigid.errors import MeshError
from femrigid.mesh.arrays import groups, windows
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.vtk_cells import add_solids
from femrigid.mesh.numbering import counted_from, through
from femrigid.mesh.source import CUT_OFF, Blame, Source, finite, shown

_HEADER = re.compile(rb"(?im)^\s*(ASCII|BINARY)\s+DATASET\s+(\w+)")
_METADATA_END = re.compile(rb"\n[ \t\r]*\n(?!\s*(?:NAME|DATA|INFORMATION|COMPONENT_NAMES)\s)|\Z")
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
    if header[2].lower() not in (b"unstructured_grid", b"polydata"):
        cause = f"the dataset is {shown(header[2])}. Save it as an unstructured grid."
        raise source.error(cause, header.end())
    source.at, source.order = header.end(), ">" if header[1].lower() == b"binary" else ""
    return _Reader(source).read()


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
        if b"triangle_strips" in self.lists:
            raise source.error("triangle strips are not supported. Save plain triangles.")
        if b"polygons" in self.lists:
            (ids, starts, lengths), blame = self.lists[b"polygons"]
            contents.points = self.points
            for sides, rows in groups(lengths):
                nodes = windows(ids, starts[rows], sides)
                contents.polygons.append(
                    counted_from(0, nodes, len(self.points), through(rows, blame))
                )
        elif b"cells" in self.lists:
            cells, blame = self.lists[b"cells"]
            count = len(self.types)
            if len(cells[1]) != count:
                raise source.error(f"{len(cells[1])} cells have {count} CELL_TYPES. {CUT_OFF}")
            rows = add_solids(contents, self.points, cells, self.types, blame)
            arrays = self.arrays.items()
            contents.add_cell_arrays({name: a[rows] for name, a in arrays if len(a) == count})
        return contents

    def _words(self) -> list[bytes]:
        """The next line's words, after any METADATA."""
        source = self.source
        while (line := source.line()).upper() == b"METADATA":
            end = _METADATA_END.search(source.data, source.at - 1)
            source.at = end.end() if end else len(source.data)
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
                source.numbers(self.count * _COMPONENTS[name], self._type(kind))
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
        source = self.source
        if kind.lower() == b"string" and not source.order:
            source.require_room(size, size)
            for _ in range(size):
                source.at = source.data.index(b"\n", source.at) + 1
            return
        values = source.numbers(size, self._type(kind))
        if self.of_cells:
            self.arrays[unquote(decoded(name))] = values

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

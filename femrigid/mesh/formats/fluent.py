"""Ansys Fluent's .msh, which lists faces, and meshio's dialect of it, which lists cells."""

import re
from array import array

import numpy as np

from femrigid._text import decoded
from femrigid.errors import MeshError
from femrigid.mesh.arrays import groups
from femrigid.mesh.cells import SUPPORTED
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.polyhedra import solids_from_faces
from femrigid.mesh.numbering import NodeList, Numbering, through
from femrigid.mesh.source import CUT_OFF, Blame, Source, parsed

_NODES, _CELLS, _FACES, _TREES, _NAMES = 10, 12, 13, (58, 59), (39, 45)
_SIZES = {1: 3, 2: 4, 3: 4, 4: 8, 5: 5, 6: 6}
_SOLID_TYPES = (2, 4, 5, 6)
_SECTION = re.compile(rb"\(\s*(\d+)\s*")
_HEADER = re.compile(rb"\(([\s\da-fA-F]+)\)\s*(\()?")
_NAME = re.compile(rb"\(\s*(\d+)\s+\S+\s+([^\s()]+)")
_BRACKET = re.compile(rb'"[^"]*"|[()]')


def read(source: Source) -> Contents:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source, self.nodes = source, NodeList()
        self.promised: dict[int, int] = {}
        self.found = dict.fromkeys((_NODES, _CELLS, _FACES), 0)
        self.names: dict[int, str] = {}
        self.zones: list[tuple[int, int, int]] = []
        self.cells: list[tuple[int, np.ndarray, Blame]] = []
        # Zone, rows of node ids followed by the cells on both sides, and blame.
        self.faces: list[tuple[int, np.ndarray, Blame]] = []

    def read(self) -> Contents:
        source = self.source
        while section := _SECTION.search(source.data, source.at):
            precision, index = divmod(int(section[1]), 1000)
            end, source.at = self._end(section, bool(precision)), section.end()
            if index in (_NODES, _CELLS, _FACES) and (
                header := _HEADER.match(source.data, source.at)
            ):
                source.at = header.end()
                self._zone(
                    index, [int(word, 16) for word in header[1].split()], header, precision, end
                )
            elif index in _NAMES and (name := _NAME.match(source.data, source.at)):
                self.names[int(name[1])] = decoded(name[2])
            elif index in _TREES:
                raise source.error(f"the mesh has hanging nodes. Mesh with {SUPPORTED}.", source.at)
            source.at, source.order = end, ""
        for index, what in ((_NODES, "nodes"), (_CELLS, "cells"), (_FACES, "faces")):
            if (promised := self.promised.get(index, 0)) > self.found[index]:
                cause = f"the header promises {promised} {what}, but {self.found[index]} follow."
                raise source.error(f"{cause} {CUT_OFF}")
        return self._contents()

    def _end(self, section: re.Match[bytes], binary: bool) -> int:
        data, depth = self.source.data, 0
        if binary and (end := data.find(b"End of Binary Section", section.end())) >= 0:
            return end
        for bracket in () if binary else _BRACKET.finditer(data, section.start()):
            depth += {b"(": 1, b")": -1}.get(bracket[0], 0)
            if not depth:
                return bracket.end()
        raise self.source.error(f"a section is not closed. {CUT_OFF}", section.start())

    def _zone(
        self, index: int, numbers: list[int], header: re.Match[bytes], precision: int, end: int
    ) -> None:
        source = self.source
        zone, first, last, _, kind = [*numbers, 3 if index == _NODES else 0, 0][:5]
        count = last - first + 1
        if zone == 0:
            self.promised[index] = count
            return
        self.found[index] += count
        if precision:
            source.order = "<"
            # meshio breaks the line before the data, and Fluent does not.
            source.at += source.data.startswith(b'(1 "meshio')
        if index == _NODES:
            if kind != 3:
                raise source.error("the mesh has no volume: it is not in 3-D. Mesh the solid.")
            if not precision:  # the closing bracket may touch the last number
                end = source.data.index(b")", source.at)
                table = source.table(source.at, end, float)
                if len(table.values) != 3 * count:
                    raise source.error(f"the header promises {count} nodes. {CUT_OFF}", source.at)
                points, blame = table.values.reshape(-1, 3), source.blame(source.at, 3)
            else:
                points, blame = source.rows(count, 3, "f8" if precision == 3 else "f4")
            self.nodes.add(np.arange(first, last + 1), points, blame)
        elif index == _FACES and header[2]:
            self._faces(zone, count, kind, *self._integers("i4", end))
        elif index == _CELLS and header[2] and kind in _SIZES:
            values, blame = self._integers("i8" if precision == 3 else "i4", end)
            size = _SIZES[kind]
            if len(values) != count * size:
                raise blame(0, f"the header promises {count} cells of {size} nodes. {CUT_OFF}")
            if kind in _SOLID_TYPES:
                self.cells.append((zone, values.reshape(-1, size), source.blame(source.at, size)))
        elif index == _CELLS:
            self.zones.append((zone, first, last))

    def _integers(self, dtype: str, end: int) -> tuple[np.ndarray, Blame]:
        source, start = self.source, self.source.at
        blame = source.blame(start, 1)
        if source.order:
            count = (source.data.rindex(b")", start, end) - start) // int(dtype[1])
            return source.numbers(count, dtype), blame
        parts, done = [np.empty(0, np.int64)], 0
        for piece in source.pieces(start, source.data.index(b")", start)):
            parts.append(parsed(piece, np.int64, source.blame(start + done, 1), base=16))
            done += len(piece)
        return np.concatenate(parts), blame

    def _faces(self, zone: int, count: int, kind: int, values: np.ndarray, blame: Blame) -> None:
        if kind in (2, 3, 4) and len(values) == count * (kind + 2):
            self.faces.append(
                (zone, values.reshape(count, -1), lambda r, c: blame(r * (kind + 2), c))
            )
            return
        view, heads, at = values.data, array("q"), 0
        while at < len(view) and view[at] > 2:
            heads.append(at)
            at += view[at] + 3
        if at != len(view) or len(heads) != count:
            raise blame(0, f"the header promises {count} faces. {CUT_OFF}")
        for sides, rows in groups(values[heads]):
            starts = np.array(heads)[rows]
            rows = values[starts[:, None] + 1 + np.arange(sides + 2)]
            self.faces.append((zone, rows, through(starts, blame)))

    def _contents(self) -> Contents:
        points, numbering = self.nodes.gathered()
        contents = Contents(points)
        for zone, ids, blame in self.cells:
            contents.add_region(zone, contents.add_cells(numbering.indices(ids, blame)))
        if self.zones and not self.cells:
            self._fill_cells(contents, numbering)
        contents.name_regions(self.names.items())
        return contents

    def _fill_cells(self, contents: Contents, numbering: Numbering) -> None:
        sides = []
        for zone, rows, blame in self.faces:
            nodes = numbering.indices(rows[:, :-2], blame)
            if (rows[:, -2:] == 0).any():
                contents.add_node_set(self.names.get(zone, zone), nodes)
            for cells, wound in ((rows[:, -2], nodes), (rows[:, -1], nodes[:, ::-1])):
                sides.append((cells[cells > 0], wound[cells > 0]))
        count = self.found[_CELLS]
        owners = np.concatenate([np.empty(0, np.int64), *(cells for cells, _ in sides)])
        whole = 4 * count <= len(owners) and owners.min() > 0 and owners.max() == count
        if not whole or np.bincount(owners)[1:].min() < 4:
            raise self.source.error(f"the faces do not close all {count} cells. {CUT_OFF}")
        try:
            pieces = solids_from_faces(contents, sides, count + 1)
        except MeshError as error:
            raise self.source.error(str(error)) from None
        for zone, first, last in self.zones:
            contents.add_region(zone, np.flatnonzero((first <= pieces) & (pieces <= last)))

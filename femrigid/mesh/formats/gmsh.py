"""Gmsh's .msh, versions 2, 4.0 and 4.1, as text or binary."""

import re
from array import array

import numpy as np

from femrigid._text import decoded
from femrigid.mesh.arrays import groups, windows
from femrigid.mesh.cells import KINDS, USE_LOWER_ORDER
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.gmsh_cells import from_gmsh_order
from femrigid.mesh.numbering import NodeList, through
from femrigid.mesh.source import CUT_OFF, Blame, Source, integers, shown

_SOLIDS = {4: "tetra", 11: "tetra10", 7: "pyramid", 19: "pyramid13", 14: "pyramid14"}
_SOLIDS |= {6: "wedge", 18: "wedge15", 13: "wedge18"}
_SOLIDS |= {5: "hexahedron", 17: "hexahedron20", 12: "hexahedron27"}
_SOLIDS |= {29: "tetra20", 118: "pyramid30", 90: "wedge40", 92: "hexahedron64"}
# The dimension and the number of nodes of each type of element.
_TYPES = {15: (0, 1), 1: (1, 2), 8: (1, 3), 2: (2, 3), 9: (2, 6), 3: (2, 4), 16: (2, 8), 10: (2, 9)}
_TYPES |= {26: (1, 4), 20: (2, 9), 21: (2, 10), 36: (2, 16), 39: (2, 12)}
_TYPES |= {code: (3, KINDS[name].size) for code, name in _SOLIDS.items()}


def read(source: Source) -> Contents:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source, self.version, self.size = source, 0.0, "i8"
        self.nodes = NodeList()
        self.names: dict[tuple[int, int], str] = {}
        self.groups: dict[tuple[int, int], list[int]] = {}
        self.parents: dict[tuple[int, int], int] = {}
        # Type, node ids, blame, and then each cell's group (version 2 only) and entity.
        self.blocks: list[tuple[int, np.ndarray, Blame, np.ndarray | None, np.ndarray]] = []

    def read(self) -> Contents:
        source = self.source
        if not (start := re.search(rb"\$MeshFormat\s", source.data)):
            raise source.error("there is no $MeshFormat. Save the mesh as Gmsh 2.2 or 4.1.", 0)
        source.at = start.start()
        while not source.finished:
            title = source.line()
            if not title.startswith(b"$"):
                continue  # Gmsh, too, ignores text between sections
            opened, closing = source.at - 1, b"$End" + title[1:]
            if (end := source.data.find(closing, opened)) < 0:
                raise source.error(f"{shown(title)} has no {shown(closing)}. {CUT_OFF}", opened)
            if self._section(title[1:], end) and not source.peek().startswith(closing):
                cause = f"{shown(title)} holds more than its header says. {CUT_OFF}"
                raise source.error(cause, source.at)
            source.at = end + len(closing)
        return self._contents()

    def _section(self, name: bytes, end: int) -> bool:
        """Read a section, and say whether all of it was read."""
        old = self.version < 4
        if name == b"MeshFormat":
            self._format()
        elif name == b"PhysicalNames":
            pattern = rb'(?m)^[ \t]*(\d)[ \t]+(\d+)[ \t]+"?(.*?)"?[ \t\r]*$'
            for dim, tag, text in re.findall(pattern, self.source.data[self.source.at : end]):
                self.names[int(dim), int(tag)] = decoded(text)
            return False
        elif name in (b"Entities", b"PartitionedEntities") and not old:
            self._entities(name != b"Entities")
        elif name in (b"Nodes", b"ParametricNodes"):
            self._old_nodes(end, name != b"Nodes") if old else self._nodes()
        elif name == b"Elements":
            self._old_elements(end) if old else self._elements()
        else:
            return False
        return True

    def _format(self) -> None:
        source = self.source
        line = source.line()
        if not (match := re.fullmatch(rb"(2(?:\.\d)?|4(?:\.[01])?)\s+([01])\s+([48])", line)):
            cause = f"the format is {shown(line)}. Save the mesh as Gmsh 2.2 or 4.1."
            raise source.error(cause, source.at - 1)
        self.version, self.size = float(match[1]), "i" + match[3].decode()
        if match[2] == b"1":
            source.order = "<" if source.data[source.at : source.at + 1] == b"\1" else ">"
            if source.number("i4") != 1:
                raise source.error(f"the mark of the byte order is not 1. {CUT_OFF}", source.at)

    def _counted(self) -> list[int]:
        return self.source.numbers(self.source.number(self.size), "i4").tolist()

    def _entities(self, partitioned: bool) -> None:
        source = self.source
        if partitioned:
            source.number(self.size)
            source.numbers(2 * source.number(self.size), "i4")
        for dim, count in enumerate(source.numbers(4, self.size).tolist()):
            for _ in range(count):
                tag, parent_dim = source.number("i4"), dim
                if partitioned:
                    parent_dim, self.parents[dim, tag] = source.numbers(2, "i4").tolist()
                    self._counted()
                source.numbers(3 if dim == 0 and self.version > 4 else 6, "f8")
                tags = [abs(group) for group in self._counted()]
                # A wall between partitions inherits the groups of the volume that it cuts.
                self.groups[dim, tag] = tags if parent_dim == dim else []
                if dim:
                    self._counted()

    def _block_header(self) -> tuple[int, int, int, int]:
        """Dimension, entity, type or parametric flag, and count."""
        first, second, third = self.source.numbers(3, "i4").tolist()
        dim, entity = (first, second) if self.version > 4 else (second, first)
        return dim, entity, third, self.source.number(self.size)

    def _block_count(self) -> int:
        return int(self.source.numbers(4 if self.version > 4 else 2, self.size)[0])

    def _nodes(self) -> None:
        source = self.source
        for _ in range(self._block_count()):
            dim, _, parametric, count = self._block_header()
            width = 3 + (dim if parametric else 0)
            if self.version > 4:
                ids = source.numbers(count, self.size)
                rows, blame = source.rows(count, width, "f8")
                self.nodes.add(ids, rows[:, :3], blame)
            else:
                self._nodes_after_ids(count, width)

    def _nodes_after_ids(self, count: int, width: int) -> None:
        source = self.source
        if source.order:
            blame = source.blame(source.at, 1)
            layout = np.dtype([("id", "i4"), ("at", "f8", width)]).newbyteorder(source.order)
            records = source.records(count, layout)
            self.nodes.add(records["id"].astype(int), records["at"][:, :3].astype(float), blame)
        else:
            rows, blame = source.rows(count, 1 + width, "f8")
            self.nodes.add(integers(rows[:, 0], blame), rows[:, 1:4], blame)

    def _old_nodes(self, end: int, parametric: bool) -> None:
        source = self.source
        count = source.whole(source.line())
        if not source.order:
            table = source.table(source.at, end, float)
            self._require_count(count, len(table), "nodes")
            rows, source.at = table.columns(4), end
            self.nodes.add(integers(rows[:, 0], table.blame), rows[:, 1:], table.blame)
        elif not parametric:
            self._nodes_after_ids(count, 3)
        else:
            for _ in range(count):
                self._nodes_after_ids(1, 3)
                dim = source.numbers(2, "i4")[0]
                source.numbers(dim if dim < 3 else 0, "f8")

    def _elements(self) -> None:
        for _ in range(self._block_count()):
            _, entity, code, count = self._block_header()
            width = self._width(code, self.source.blame(self.source.at - 1, 0))
            rows, blame = self.source.rows(
                count, 1 + width, self.size if self.version > 4 else "i4"
            )
            self.blocks.append((code, rows[:, 1:], blame, None, np.array([entity])))

    def _old_elements(self, end: int) -> None:
        source = self.source
        count = source.whole(source.line())
        if source.order:
            blame = source.blame(source.at, 1)
            values = source.records((end - source.at) // 4, np.dtype(source.order + "i4"))
            values = values.astype(np.int32)
            codes, tags, firsts = self._walk(values, count, blame)
        else:
            table = source.table(source.at, end, np.int64)
            self._require_count(count, len(table), "elements")
            values, blame, firsts = table.values, table.blame, table.starts + 3
            _, codes, tags = table.columns(3).T
        source.at = end
        for code, rows in groups(codes):
            mine, first, tag_count = through(rows, blame), firsts[rows], tags[rows]
            width = self._width(code, mine)
            if not source.order and (wrong := table.lengths[rows] != 3 + tag_count + width).any():
                raise mine(wrong.argmax(), f"this element needs {width} nodes. {CUT_OFF}")
            nodes = windows(values, first + tag_count, width)
            group = np.where(tag_count > 0, values[first], 0)
            entity = np.where(tag_count > 1, values.take(first + 1, mode="clip"), 0)
            self.blocks.append((code, nodes, mine, np.abs(group), entity))

    def _walk(self, values: np.ndarray, count: int, blame: Blame) -> np.ndarray:
        """(3, count): the type, number of tags and first tag of each binary element."""
        view, at, heads = values.data, 0, array("q")
        while at + 3 <= len(view):
            code, following, tags = view[at], view[at + 1], view[at + 2]
            stride = 1 + tags + self._width(code, blame)
            heads.extend((code, tags, at + 4, stride, following))
            at += 3 + following * stride
            if following < 0 or tags < 0 or at > len(view):
                raise blame(0, f"a block promises {following} elements. {CUT_OFF}")
        blocks = np.array(heads).reshape(-1, 5)
        sizes = blocks[:, 4]
        self._require_count(count, sizes.sum(), "elements")
        rows = np.repeat(blocks[:, :4], sizes, axis=0)
        rows[:, 2] += rows[:, 3] * (np.arange(count) - np.repeat(sizes.cumsum() - sizes, sizes))
        return rows[:, :3].T

    def _require_count(self, promised: int, found: int, what: str) -> None:
        if promised != found:
            cause = f"the header promises {promised} {what}, but {found} follow. {CUT_OFF}"
            raise self.source.error(cause, self.source.at - 1)

    def _width(self, code: int, blame: Blame) -> int:
        if code not in _TYPES:
            raise blame(0, f"elements of type {code} cannot be used. {USE_LOWER_ORDER}")
        return _TYPES[code][1]

    def _contents(self) -> Contents:
        points, numbering = self.nodes.gathered()
        contents, volumes = Contents(points), []
        while self.blocks:
            code, ids, blame, group, entity = self.blocks.pop(0)
            dim, nodes = _TYPES[code][0], numbering.indices(ids, blame)
            members: list[tuple[int, np.ndarray | slice]]
            if group is None:
                members = [(tag, slice(None)) for tag in self.groups.get((dim, entity[0]), ())]
            else:
                members = [(tag, rows) for tag, rows in groups(group) if tag]
            if dim < 3:
                for tag, rows in members:
                    contents.add_node_set(self.names.get((dim, tag)) or tag, nodes[rows])
                continue
            kind = KINDS[_SOLIDS[code]]
            cells = contents.add_cells(from_gmsh_order(kind, nodes), kind)
            for tag, rows in members:
                contents.add_region(tag, cells[rows])
            volumes.append((cells, entity if group is not None else self._parent(entity[0])))
        names = [(tag, name) for (dim, tag), name in self.names.items() if dim == 3]
        contents.name_regions(names)
        # The numbers of volumes serve only where they cannot be mistaken for those of groups.
        if not contents.regions and not names:
            for cells, numbers in volumes:
                contents.add_numbered_regions(cells, np.broadcast_to(numbers, cells.shape))
        return contents

    def _parent(self, volume: int) -> np.ndarray:
        return np.array(self.parents.get((3, volume), volume))

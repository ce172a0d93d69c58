"""Ansys Mechanical's archives: NBLOCK, EBLOCK and CMBLOCK."""

import re
from collections.abc import Callable

import numpy as np

from femrigid._text import decoded
from femrigid.mesh.arrays import groups, windows
from femrigid.mesh.cells import KIND_OF_SIZE, SUPPORTED
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.apdl_types import ElementType
from femrigid.mesh.numbering import NodeList, Numbering, through
from femrigid.mesh.polygons import first_alike
from femrigid.mesh.source import CUT_OFF, Blame, Source, Table, integers

_COMMAND = re.compile(
    rb"(?im)^[ \t]*(nblock|eblock|cmblock|etblock|et|keyop|keyopt|\*set|en?)[ \t]*,([^\n!]*)"
)
_FORMAT = re.compile(rb"\s*\(([^\n]*)\)[^\n]*\n")
_FORMAT_GROUP = re.compile(rb"(?i)(\d{0,2})([aidefg])s?(\d{1,2})[.\de]*")
_BLOCK_END = re.compile(rb"(?m)^[ \t]*(?:-1[ \t]*$|[A-Za-z/*!])")
_DIGITS_AS_ZEROS = bytes.maketrans(b"-123456789", b"0" * 10)
# A solid's row starts with material, type, six more attributes, node count, a blank and id.
_ATTRIBUTES = 11


def read(source: Source) -> Contents:
    archive = _Archive(source)
    for command in _COMMAND.finditer(source.data):
        archive.take(command)
    return archive.contents()


class _Archive:
    def __init__(self, source: Source) -> None:
        self.source, self.nodes = source, NodeList()
        self.types: dict[int, ElementType] = {}
        self.parameters: dict[bytes, bytes] = {}
        self.solid_blocks: list[Table] = []
        self.other_blocks: list[Table] = []
        self.components: list[tuple[bytes, bytes, np.ndarray]] = []
        self.single_elements = 0

    def take(self, command: re.Match[bytes]) -> None:
        source, name = self.source, command[1].lower()
        fields = [word.strip() for word in command[2].split(b",")] + [b""] * 2
        if name == b"*set":
            self.parameters[fields[0].lower()] = fields[1]
        elif name == b"et":
            if number := re.search(rb"\d+", fields[1]):
                self.types[self._whole(fields[0])] = ElementType(
                    int(number[0]), self._whole(fields[2])
                )
        elif name.startswith(b"keyop"):
            if (index := self._whole(fields[0])) in self.types and self._whole(fields[1]) == 1:
                self.types[index] = ElementType(self.types[index].number, self._whole(fields[2]))
        elif name == b"etblock":
            table = _block(source, command, np.int64)[0]
            options = np.where(
                table.lengths > 2, table.values.take(table.starts + 2, mode="clip"), 0
            )
            for (index, kind), option in zip(table.columns(2).tolist(), options, strict=True):
                self.types[index] = ElementType(kind, option)
        elif name == b"nblock":
            table, whole = _block(source, command, float)
            rows = table.columns(whole + 3)
            self.nodes.add(integers(rows[:, 0], table.blame), rows[:, whole:], table.blame)
        elif name == b"cmblock":
            self.components.append(
                (fields[0], fields[1], _block(source, command, np.int64)[0].values)
            )
        elif name != b"eblock":
            # CDWRITE's unblocked form gives an element its attributes, then its nodes. -1 ends it.
            self.single_elements += fields[1].upper() != b"NODE" and fields[2] != b"-1"
        elif b"compact" in command[2].lower():
            cause = "a COMPACT EBLOCK is not supported. Write the archive with CDWRITE."
            raise source.error(cause, command.start())
        else:
            blocks = self.solid_blocks if b"solid" in command[2].lower() else self.other_blocks
            blocks.append(_block(source, command, np.int64)[0])

    def _whole(self, word: bytes) -> int:
        """A number, or a parameter that holds one, as Workbench writes them. Otherwise 0."""
        word = self.parameters.get(word.lower(), word)
        return int(word) if word.isdigit() else 0

    def contents(self) -> Contents:
        points, numbering = self.nodes.gathered(redefinable=True)
        contents = Contents(points)
        contents.left_out["of E or EN commands"] = self.single_elements
        solids = [block for table in self.solid_blocks for block in self._solids(table, contents)]
        element_ids = [np.empty(0, np.int64)]
        for element_type, rows, blame in solids:
            ids = rows[:, _ATTRIBUTES:]
            kept: np.ndarray | slice = slice(None)
            if element_type.is_mesh_only:
                kept = _without_twins(
                    ids, [r[:, _ATTRIBUTES:] for t, r, _ in solids if not t.is_mesh_only]
                )
            nodes = numbering.indices(ids, blame, KIND_OF_SIZE[ids.shape[1]].corners)[kept]
            contents.add_numbered_regions(contents.add_cells(nodes), rows[kept, 0])
            element_ids.append(rows[kept, 10])
        for table in self.other_blocks:
            # Such a row starts with id and type, and has at least three attributes and a node.
            for index, rows in groups(table.values[table.starts[table.lengths > 5] + 1]):
                if index in self.types and self.types[index].has_mass:
                    contents.left_out[self.types[index].name] += len(rows)
        self._add_components(contents, numbering, Numbering(np.concatenate(element_ids)))
        return contents

    def _solids(
        self, table: Table, contents: Contents
    ) -> list[tuple[ElementType, np.ndarray, Blame]]:
        """The rows of an EBLOCK's solids, each with all the nodes of its kind, or zeros."""
        values, starts, firsts = table.values, table.starts, _row_starts(table)
        blocks = []
        for index, of_type in groups(values[firsts + 1]):
            for count, rows in groups(values[firsts[of_type] + 8]):
                first = firsts[of_type[rows]]
                blame: Blame = through(np.searchsorted(starts, first), table.blame)
                if not (element_type := self.types.get(index)):
                    raise blame(0, f"element type {index} is not defined. Add its ET command.")
                if not element_type.corners:
                    contents.left_out[element_type.name] += len(rows) * element_type.has_mass
                    continue
                found = windows(values, first, _ATTRIBUTES + count)
                if not (size := element_type.size(found[:, _ATTRIBUTES:])):
                    cause = f"a solid of type {element_type.number} cannot have {count} nodes."
                    raise blame(0, f"{cause} Mesh with {SUPPORTED}.")
                blocks.append((element_type, np.pad(found, [(0, 0), (0, size - count)]), blame))
        return blocks

    def _add_components(self, contents: Contents, nodes: Numbering, cells: Numbering) -> None:
        for name, kind, ids in self.components:
            # A negative id closes a range that the id before it opens.
            ranges = [range(ids[i - 1], 1 - ids[i]) for i in np.flatnonzero(ids < 0)]
            lists: list[np.ndarray | range] = [ids, *ranges]
            for members in lists:
                if kind.upper().startswith(b"NODE"):
                    contents.add_node_set(decoded(name), nodes.members(members))
                elif kind.upper().startswith(b"ELEM"):
                    contents.add_region(decoded(name), cells.members(members))


def _without_twins(cells: np.ndarray, others: list[np.ndarray]) -> np.ndarray:
    """A mask of the cells whose corners no other cell has, of whatever order."""
    corners = KIND_OF_SIZE[cells.shape[1]].corners
    alike = [ids[:, :corners] for ids in others if KIND_OF_SIZE[ids.shape[1]].corners == corners]
    count = sum(map(len, alike))
    return first_alike(np.vstack([*alike, cells[:, :corners]]))[count:] >= count


def _row_starts(table: Table) -> np.ndarray:
    """Where each element starts among the values of an EBLOCK. It may take several lines."""
    view, at, heads = table.values.data, 0, []
    while at + _ATTRIBUTES < len(view) and view[at + 8] > 0:
        heads.append(at)
        at += _ATTRIBUTES + view[at + 8]
    if at != len(view):
        line = int(np.searchsorted(table.starts, min(at, len(view) - 1), "right")) - 1
        raise table.blame(line, f"an element does not have the nodes that it counts. {CUT_OFF}")
    return np.array(heads, np.intp)


def _block(source: Source, command: re.Match[bytes], dtype: type) -> tuple[Table, int]:
    """The lines under a command, and how many whole numbers its Fortran format has."""
    layout = _FORMAT.match(source.data, source.data.find(b"\n", command.end()))
    end = layout and _BLOCK_END.search(source.data, layout.end())
    parts = _FORMAT_GROUP.findall(layout[1]) if layout else []
    if not (layout and parts and (end or command[1].lower() == b"cmblock")):
        raise source.error(f"{command[1].decode()} is not complete. {CUT_OFF}", command.start())
    columns = [
        (kind in b"aAiI", int(width)) for n, kind, width in parts for _ in range(int(n or 1))
    ]
    whole = sum(is_whole for is_whole, _ in columns)
    # Rotation angles may follow a node's three coordinates.
    widths = [width for _, width in columns[: whole + 3]]
    stop = end.start() if end else len(source.data)
    return source.table(layout.end(), stop, dtype, _separator(widths, whole < len(widths))), whole


def _separator(widths: list[int], padded: bool) -> Callable[[bytes], bytes]:
    """Puts blanks between fixed columns. With `padded`, fields that are left out become zero."""
    ends = np.cumsum(widths).tolist()
    columns = [slice(end - width, end) for end, width in zip(ends, widths, strict=True)]
    blank = b"0" if padded else b""

    def separated(line: bytes) -> bytes:
        return b" ".join([line[at].strip() or blank for at in columns]) if line.strip() else b""

    def all_separated(lines: bytes) -> bytes:
        # Whole numbers touch only where one fills its field.
        if not padded and b"0" * min(widths) not in lines.translate(_DIGITS_AS_ZEROS):
            return lines
        return b"\n".join(map(separated, lines.split(b"\n")))

    return all_separated

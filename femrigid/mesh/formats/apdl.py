"""Ansys Mechanical's archives: NBLOCK, EBLOCK and CMBLOCK."""

import re
from collections.abc import Callable

import numpy as np

from femrigid._text import decoded
from femrigid.mesh.arrays import groups
from femrigid.mesh.cells import KIND_OF_SIZE, SUPPORTED
from femrigid.mesh.contents import Contents
from femrigid.mesh.numbering import NodeList, Numbering, through
from femrigid.mesh.source import CUT_OFF, Blame, Source, Table, integers

# The numbers of the elements that fill a volume, such as SOLID185.
_SOLIDS = {5, 30, 45, 46, 62, 64, 65, 69, 70, 72, 73, 80, 87, 90, 92, 95, 96, 97, 98, 122, 123}
_SOLIDS |= {164, 168, 185, 186, 187, 190, 191, 215, 216, 217, 220, 221, 225, 226, 227, 231, 232}
_SOLIDS |= {236, 237, 239, 240, 278, 279, 285, 291}
_COMMAND = re.compile(rb"(?im)^[ \t]*(nblock|eblock|cmblock|etblock|et)[ \t]*,([^\n!]*)")
_FORMAT = re.compile(rb"(?i)\s*\((\d*)i(\d+)(?:,\d*[eg](\d+))?[^\n]*\n")
_BLOCK_END = re.compile(rb"(?m)^[ \t]*(?:-1[ \t]*$|[A-Za-z/*!])")
# An element's row starts with material, type, six more attributes, node count, a blank and id.
_ATTRIBUTES = 11


def read(source: Source) -> Contents:
    nodes, types, elements, components = NodeList(), {}, [], []
    for command in _COMMAND.finditer(source.data):
        name, fields = command[1].lower(), [word.strip() for word in command[2].split(b",")]
        if name == b"et":
            if fields[0].isdigit() and (number := re.search(rb"\d+", b"".join(fields[1:2]))):
                types[int(fields[0])] = int(number[0])
        elif name == b"etblock":
            types |= dict(_block(source, command, np.int64)[0].columns(2).tolist())
        elif name == b"nblock":
            table, whole = _block(source, command, float)
            rows = table.columns(whole + 3)
            nodes.add(integers(rows[:, 0], table.blame), rows[:, whole:], table.blame)
        elif name == b"cmblock":
            components.append((fields, _block(source, command, np.int64)[0].values))
        elif b"solid" in command[2].lower():
            elements.append(_block(source, command, np.int64)[0])
        elif b"compact" in command[2].lower():
            cause = "a COMPACT EBLOCK is not supported. Write the archive with CDWRITE."
            raise source.error(cause, command.start())
    points, numbering = nodes.gathered()
    contents, element_ids = Contents(points), [np.empty(0, np.int64)]
    for table in elements:
        element_ids += _add_solids(contents, table, types, numbering)
    cells = Numbering(np.concatenate(element_ids))
    for (name, kind, *_), ids in components:
        # A negative id closes a range that the id before it opens.
        ranges = [range(ids[i - 1], 1 - ids[i]) for i in np.flatnonzero(ids < 0)]
        lists: list[np.ndarray | range] = [ids, *ranges]
        for members in lists:
            if kind.upper().startswith(b"NODE"):
                contents.add_node_set(decoded(name), numbering.members(members))
            elif kind.upper().startswith(b"ELEM"):
                contents.add_region(decoded(name), cells.members(members))
    return contents


def _block(source: Source, command: re.Match[bytes], dtype: type) -> tuple[Table, int]:
    """The lines under a command, and how many whole numbers its Fortran format starts with."""
    layout = _FORMAT.match(source.data, source.data.find(b"\n", command.end()))
    end = layout and _BLOCK_END.search(source.data, layout.end())
    if not layout or not (end or command[1].lower() == b"cmblock"):
        raise source.error(f"{command[1].decode()} is not complete. {CUT_OFF}", command.start())
    whole, width = int(layout[1] or 1), int(layout[2])
    widths = [width] * whole + [int(layout[3])] * 3 if layout[3] else [width] * whole
    stop = end.start() if end else len(source.data)
    return source.table(layout.end(), stop, dtype, _separator(widths, bool(layout[3]))), whole


def _separator(widths: list[int], padded: bool) -> Callable[[bytes], bytes]:
    """Puts blanks between fixed columns. With `padded`, fields that are left out become zero."""
    ends = np.cumsum(widths).tolist()
    columns = [slice(end - width, end) for end, width in zip(ends, widths, strict=True)]
    blank = b"0" if padded else b""

    def separated(line: bytes) -> bytes:
        return b" ".join([line[at].strip() or blank for at in columns]) if line.strip() else b""

    return lambda lines: b"\n".join(map(separated, lines.split(b"\n")))


def _add_solids(
    contents: Contents, table: Table, types: dict[int, int], numbering: Numbering
) -> list[np.ndarray]:
    """Add the solid cells of an EBLOCK, with their materials as regions. Returns their ids."""
    values, starts, at, heads = table.values, table.starts, 0, []
    view = values.data
    while at + _ATTRIBUTES < len(view) and view[at + 8] > 0:
        heads.append(at)
        at += _ATTRIBUTES + view[at + 8]
    if at != len(view):
        line = int(np.searchsorted(starts, min(at, len(view) - 1), "right")) - 1
        raise table.blame(line, f"an element does not have the nodes that it counts. {CUT_OFF}")
    firsts, ids = np.array(heads, np.intp), []
    for number, of_type in groups(values[firsts + 1]):
        for size, rows in groups(values[firsts[of_type] + 8]):
            first = firsts[of_type[rows]]
            blame: Blame = through(np.searchsorted(starts, first), table.blame)
            if number not in types:
                raise blame(0, f"element type {number} is not defined. Add its ET command.")
            if types[number] not in _SOLIDS:
                continue
            if size not in (4, 8, 10, 20):
                raise blame(0, f"a solid with {size} nodes cannot be used. Mesh with {SUPPORTED}.")
            nodes = values[first[:, None] + _ATTRIBUTES + np.arange(size)]
            cells = contents.add_cells(numbering.indices(nodes, blame, KIND_OF_SIZE[size].corners))
            contents.add_numbered_regions(cells, values[first])
            ids.append(values[first + 10])
    return ids

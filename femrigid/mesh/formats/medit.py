"""Medit's .mesh as text, and .meshb."""

import re
from collections.abc import Iterator

import numpy as np

from femrigid.mesh.arrays import groups
from femrigid.mesh.cells import SUPPORTED
from femrigid.mesh.contents import Contents
from femrigid.mesh.numbering import counted_from
from femrigid.mesh.source import CUT_OFF, Blame, Source, finite, shown

# The numbers of nodes that the rows of each keyword may have.
_SOLIDS = {
    b"tetrahedra": (4, 10),
    b"tetrahedrap2": (10,),
    b"pyramids": (5, 13, 14),
    b"pyramidsp2": (14,),
    b"prisms": (6, 15, 18),
    b"pentahedra": (6,),
    b"prismsp2": (18,),
    b"hexahedra": (8, 20, 27),
    b"hexaedra": (8,),
    b"hexahedraq2": (27,),
}
_FACES = {b"triangles": (3, 6), b"trianglesp2": (6,), b"quadrilaterals": (4, 8, 9)}
_WIDTHS = {b"vertices": (3,), **_SOLIDS, **_FACES}
_CODES = {4: b"vertices", 6: b"triangles", 7: b"quadrilaterals", 8: b"tetrahedra", 9: b"prisms"}
_CODES |= {10: b"hexahedra", 24: b"trianglesp2", 30: b"tetrahedrap2", 33: b"hexahedraq2"}
_CODES |= {49: b"pyramids", 86: b"prismsp2", 87: b"pyramidsp2"}
_DIMENSION, _END = 3, 54
# Polyhedra, and solids of third and fourth order.
_UNUSABLE = (46, *range(96, 104))
_KEYWORD = re.compile(rb"[A-Za-z](?<!\S.)(?<![Nn](?=[Aa][Nn]\b))(?<![Ii](?=[Nn][Ff]))\w+")
_FLAT = "the mesh has no volume: its dimension is not 3. Mesh the part in 3-D."

# A keyword, its nodes or coordinates, the reference of each row, and their blame.
_Section = tuple[bytes, np.ndarray, np.ndarray, Blame]


def read(source: Source) -> Contents:
    binary = source.data[:4] in (b"\1\0\0\0", b"\0\0\0\1")
    sections = list(_binary(source) if binary else _text(source))
    contents = Contents()
    for name, rows, _, blame in sections:
        if name == b"vertices":
            contents.add_points(finite(rows, blame))
    for name, rows, references, blame in sections:
        if name == b"vertices":
            continue
        nodes = counted_from(1, rows, len(contents.points), blame)
        if name in _SOLIDS:
            contents.add_numbered_regions(contents.add_cells(nodes), references)
        else:
            for reference, members in groups(references):
                contents.add_node_set(reference, nodes[members])
    return contents


def _text(source: Source) -> Iterator[_Section]:
    source.data = data = re.sub(rb"#.*", b"", source.data)
    if not source.peek().lower().startswith(b"meshversionformatted"):
        cause = f"a Medit file starts with MeshVersionFormatted, not {shown(source.peek())}."
        raise source.error(f"{cause} Export the mesh again.", 0)
    keywords = list(_KEYWORD.finditer(data))
    if keywords[-1][0].lower() != b"end" and not data.endswith(b"\n"):
        raise source.error(f"there is no closing End. {CUT_OFF}", len(data))
    for keyword, end in zip(keywords, [*(k.start() for k in keywords[1:]), len(data)], strict=True):
        name, source.at = keyword[0].lower(), keyword.end()
        if name == b"dimension" and source.number("i4") != 3:
            raise source.error(_FLAT, keyword.start())
        if re.fullmatch(rb"(tetrahedra|pyramids|prisms|hexahedra)[pq][3-9]|polyhedra\w*", name):
            cause = f"{shown(keyword[0])} cannot be used. Mesh with {SUPPORTED}."
            raise source.error(cause, keyword.start())
        if name not in _WIDTHS:
            continue
        count, start = source.number("i4"), source.at
        values = source.table(start, end, float if name == b"vertices" else np.int64).values
        width = next((w for w in _WIDTHS[name] if count * (w + 1) == len(values)), None)
        if width is None:
            cause = f"the header promises {count} rows, but {len(values)} numbers follow."
            raise source.error(f"{cause} {CUT_OFF}", keyword.start())
        rows = values.reshape(count, width + 1)
        yield name, rows[:, :-1], rows[:, -1], source.blame(start, width + 1)


def _binary(source: Source) -> Iterator[_Section]:
    source.order, source.at = "<" if source.data[0] else ">", 4
    version = source.number("i4")
    real, whole = "f4" if version == 1 else "f8", "i8" if version > 3 else "i4"
    while (code := source.number("i4")) != _END:
        following = source.number("i8" if version > 2 else "i4")
        if code == _DIMENSION and source.number("i4") != 3:
            raise source.error(_FLAT)
        if code in _UNUSABLE:
            raise source.error(f"its cells cannot be used. Mesh with {SUPPORTED}.", source.at)
        if name := _CODES.get(code):
            count, blame = source.number(whole), source.blame(source.at, 1)
            row = [
                ("row", real if name == b"vertices" else whole, _WIDTHS[name][0]),
                ("ref", whole),
            ]
            records = source.records(count, np.dtype(row).newbyteorder(source.order))
            yield name, records["row"], records["ref"].astype(np.int64), blame
        elif code != _DIMENSION:
            if following < source.at:
                raise source.error(f"a section points backward. {CUT_OFF}", source.at)
            source.at = following

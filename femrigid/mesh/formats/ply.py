"""PLY, as text or binary: the vertices and faces among any elements and properties."""

from dataclasses import dataclass, field

import numpy as np

from femrigid.mesh.arrays import groups
from femrigid.mesh.contents import Contents
from femrigid.mesh.numbering import counted_from, through
from femrigid.mesh.source import CUT_OFF, Blame, Source, Table, finite, integers, shown

_ORDERS = {b"ascii": "", b"binary_little_endian": "<", b"binary_big_endian": ">"}
_TYPES = {b"char": "i1", b"short": "i2", b"int": "i4", b"float": "f4", b"double": "f8"}
_TYPES |= {b"uchar": "u1", b"ushort": "u2", b"uint": "u4", b"float32": "f4", b"float64": "f8"}
_TYPES |= {b"int%d" % (8 * size): f"i{size}" for size in (1, 2, 4, 8)}
_TYPES |= {b"uint%d" % (8 * size): f"u{size}" for size in (1, 2, 4, 8)}


@dataclass
class _Element:
    name: bytes
    count: int
    # Name, type of the count if it is a list, and type of the values.
    properties: list[tuple[bytes, str | None, str]] = field(default_factory=list)


def read(source: Source) -> Contents:
    elements, order = _header(source)
    source.order, contents, first = order, Contents(), 0
    text = None if order else source.table(source.at, len(source.data), float)
    if text is not None and (promised := sum(each.count for each in elements)) != len(text):
        cause = f"the header promises {promised} lines, but {len(text)} follow. {CUT_OFF}"
        raise source.error(cause, source.at - 1)
    faces = []
    for element in elements:
        if text is None:
            blame = source.blame(source.at, 1)
            values, starts = _binary(source, element)
        else:
            rows = np.arange(first, first := first + element.count)
            values, starts, blame = text.values, text.starts[rows], through(rows, text.blame)
        places = _places(element, values, starts, blame, text, first)
        if element.name == b"vertex":
            if not {b"x", b"y", b"z"} <= places.keys():
                raise source.error("the vertices lack x, y or z. Export the part in 3-D.")
            points = np.column_stack([values[places[axis]] for axis in (b"x", b"y", b"z")])
            contents.points = finite(points, blame)
        for name in (b"vertex_indices", b"vertex_index"):
            if element.name == b"face" and name in places:
                for sides, rows in groups(values[places[name]]):
                    ids = values[places[name][rows, None] + 1 + np.arange(sides)]
                    faces.append((ids, through(rows, blame)))
    for ids, blame in faces:
        if ids.shape[1] < 3:
            raise blame(0, f"a face has {ids.shape[1]} corners, but needs at least 3. {CUT_OFF}")
        contents.polygons.append(counted_from(0, integers(ids, blame), len(contents.points), blame))
    return contents


def _header(source: Source) -> tuple[list[_Element], str]:
    if source.line().lower() != b"ply":
        raise source.error("the file does not start with 'ply'. Export the part again.", 0)
    elements: list[_Element] = []
    order = ""
    while (line := source.line()).lower() != b"end_header":
        match line.lower().split():
            case [b"comment" | b"obj_info", *_]:
                pass
            case [b"format", name, _] if name in _ORDERS:
                order = _ORDERS[name]
            case [b"element", name, count]:
                elements.append(_Element(name, source.whole(count)))
            case [b"property", kind, name] if elements and kind in _TYPES:
                elements[-1].properties.append((name, None, _TYPES[kind]))
            case [b"property", b"list", size, kind, name] if elements and {size, kind} <= {*_TYPES}:
                elements[-1].properties.append((name, _TYPES[size], _TYPES[kind]))
            case _:
                raise source.error(f"{shown(line)} is no header line. {CUT_OFF}", source.at - 1)
    return [element for element in elements if element.properties], order


def _places(
    element: _Element,
    values: np.ndarray,
    starts: np.ndarray,
    blame: Blame,
    text: Table | None,
    end: int,
) -> dict[bytes, np.ndarray]:
    """Where each property of each row starts among the values."""
    places, at = {}, starts
    for name, count_type, _ in element.properties:
        places[name] = at
        lengths = integers(values.take(at, mode="clip"), blame).clip(0) if count_type else 0
        at = at + 1 + lengths
    if text is not None and (wrong := at - starts != text.lengths[end - len(at) : end]).any():
        raise blame(wrong.argmax(), f"the line does not match the header. {CUT_OFF}")
    return places


def _binary(source: Source, element: _Element) -> tuple[np.ndarray, np.ndarray]:
    """The values of an element's rows, joined as they would be in text, and each row's start."""
    source.require_room(element.count, element.count * len(element.properties))
    values, lengths, left, batch = [np.empty(0)], [np.empty(0, int)], element.count, 16
    # Rows are read in runs whose lists have the same lengths, and a run may be all of them.
    while left:
        start, counts = source.at, []
        layout: list[tuple[str, str, tuple[int]]] = []
        for _, count_type, kind in element.properties:
            size = 1
            if count_type:
                size = source.number(count_type)
                counts.append((f"f{len(layout)}", size))
                layout.append(("", source.order + count_type, (1,)))
            source.records(size, np.dtype(kind))
            layout.append(("", source.order + kind, (size,)))
        source.at, row = start, np.dtype(layout)
        rows = source.records(min(left, batch, (len(source.data) - start) // row.itemsize), row)
        for name, size in counts:
            rows = rows[: np.append(rows[name] == size, False).argmin()]
        run = np.hstack([rows[name] for name in row.names or ()], dtype=float)
        values.append(run.ravel())
        lengths.append(np.full(len(run), run.shape[1]))
        source.at, left, batch = start + rows.nbytes, left - len(rows), 4 * len(rows) + 16
    sizes = np.concatenate(lengths)
    return np.concatenate(values), np.cumsum(sizes) - sizes

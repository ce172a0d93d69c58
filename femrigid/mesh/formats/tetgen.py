"""TetGen's pair of files, .node and .ele."""

import re

import numpy as np

from femrigid.mesh.arrays import groups
from femrigid.mesh.contents import Contents
from femrigid.mesh.endings import check_last_node
from femrigid.mesh.numbering import Numbering, through
from femrigid.mesh.source import CUT_OFF, Blame, Source, finite, integers


def read(source: Source) -> Contents:
    nodes, elements = (
        source
        if source.path.suffix.lower() == suffix
        else Source(source.beside(source.path.stem + suffix))
        for suffix in (".node", ".ele")
    )
    (_, dimension, attributes, markers), rows, blame = _rows(nodes, (0, 3, 0, 0))
    if dimension != 3:
        raise nodes.error(f"the nodes have {dimension} coordinates. Mesh the part in 3-D.")
    contents = Contents(finite(rows[:, 1:4], blame))
    numbering = Numbering.of_nodes(integers(rows[:, 0], blame), contents.points, blame)
    for marker, members in groups(integers(rows[:, 4 + attributes], blame)) if markers else ():
        if marker:
            contents.add_node_set(marker, members)

    (_, size, attributes), rows, blame = _rows(elements, (0, 4, 0))
    if size not in (4, 10):
        raise elements.error(f"the cells have {size} nodes, but a tet has 4 or 10. Mesh in 3-D.")
    ids = integers(rows[:, 1 : 1 + size], blame)
    cells = contents.add_cells(numbering.indices(ids, blame))
    if attributes:
        values, which = np.unique(rows[:, -1], return_inverse=True)
        for index, members in groups(which):
            contents.add_region(f"{values[index]:.15g}", cells[members])
    else:
        check_last_node(elements, ids)
    return contents


def _rows(source: Source, defaults: tuple[int, ...]) -> tuple[list[int], np.ndarray, Blame]:
    """The header, whose later numbers tell the width of a row, and the rows."""
    table = source.table(0, len(source.data), float, lambda lines: re.sub(rb"#.*|,", b" ", lines))
    if not len(table):
        raise source.error("the file is empty, or holds only comments. Run TetGen again.")
    header = integers(table.values[None, : table.lengths[0]], table.blame)[0].tolist()
    header = [*header, *defaults[len(header) :]][: len(defaults)]
    if header[0] != len(table) - 1 or min(header) < 0 or not header[0]:
        cause = f"the header promises {header[0]} lines, and {len(table) - 1} follow. {CUT_OFF}"
        raise table.blame(0, cause)
    rows = table.columns(1 + sum(header[1:]), first=1)
    return header, rows, through(np.arange(1, len(table)), table.blame)

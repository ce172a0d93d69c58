"""Signs that a file was cut off, in formats that have no closing line."""

import re

import numpy as np

from femrigid._checks import warn
from femrigid.errors import MeshError
from femrigid.mesh.arrays import distinct, first_equal
from femrigid.mesh.polygons import edges_of
from femrigid.mesh.source import Source

_MOST_PINCHED_EDGES = 3


def check_last_node(source: Source, cells: np.ndarray) -> None:
    """Refuse a file that stops within the last node id of `cells` (m, k), as ids.

    The digits that remain name a node elsewhere in the mesh, while one with a longer id
    belongs to the cell's neighbours.
    """
    tail = re.search(rb"\d+\Z", source.data[-20:])
    if not tail or len(cells) < 2 or int(tail[0]) != cells[-1, -1]:
        return
    others, node = cells[:-1], cells[-1, -1]
    beside = distinct(others[np.isin(others, cells[-1, :-1]).sum(axis=1) > 1])
    longer = [other for other in beside if str(other).startswith(str(node))]
    if longer and node not in beside and node in others:
        raise source.error(
            f"the file seems cut off within a number: node {node} is not beside this cell, but "
            f"{longer[0]} is. Copy it again or, if it is whole, end it with a line break.",
            len(source.data),
        )


def check_ending(
    label: str, surface: np.ndarray | None, nodes: int, stray: int, closing_line: str
) -> None:
    """Judge a deck whose last line is a cell, by its boundary and its nodes without a cell."""
    remedy = f"Copy it again or, if it is whole, end it with the line {closing_line}"
    if surface is not None:
        # A mesher writes tets in no order, so those of half a list touch along bare edges.
        pinched = (np.bincount(first_equal(np.sort(edges_of(surface), axis=1))) > 2).sum()
        if pinched > (0 if stray else _MOST_PINCHED_EDGES):
            raise MeshError(
                f"{label}: the file seems cut off: it ends among its cells, and the solid is "
                f"ragged, with {pinched} edges where only gaps meet. {remedy}"
            )
    if stray > max(8, nodes // 4):
        warn(
            f"{label}: the file may be cut off: it ends among its cells, and {stray} nodes belong "
            f"to none. {remedy}"
        )

"""Signs that a file was cut off, in formats that have no closing line."""

import re

import numpy as np

from femrigid._checks import warn
from femrigid.errors import MeshError
from femrigid.mesh.arrays import distinct, first_equal
from femrigid.mesh.cells import KINDS
from femrigid.mesh.polygons import components, edges_of, first_alike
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


def require_cells_at_all_nodes(source: Source, stray: np.ndarray, closing_line: str) -> None:
    """Refuse a deck that lacks its closing line and ends among its cells, if it has stray nodes."""
    if len(stray):
        raise source.error(
            f"the file seems cut off: it ends among its cells, and {len(stray)} nodes, such as "
            f"{stray[0]}, belong to none. {_remedy(closing_line)}",
            len(source.data) - 1,
        )


def check_ending(label: str, tets: np.ndarray, nodes: int, stray: int, closing_line: str) -> None:
    """Judge a deck whose last line is a cell, by its tets (m, 4) and its nodes without a cell."""
    remedy = _remedy(closing_line)
    pinched, within_pieces, strewn = _raggedness(tets) if len(tets) else (0, 0, False)
    ragged = f"the solid is ragged, with {pinched} edges where only gaps meet"
    if (pinched and stray) or (pinched > _MOST_PINCHED_EDGES and strewn):
        raise MeshError(
            f"{label}: the file seems cut off: it ends among its cells, and {ragged}. {remedy}"
        )
    if within_pieces > _MOST_PINCHED_EDGES or stray > max(8, nodes // 4):
        sign = ragged if pinched else f"{stray} nodes belong to none"
        warn(f"{label}: the file may be cut off: it ends among its cells, and {sign}. {remedy}")


def _remedy(closing_line: str) -> str:
    return f"Copy it again or, if it is whole, end it with the line {closing_line}"


def _raggedness(tets: np.ndarray) -> tuple[int, int, bool]:
    """The signs that half a list of tets shows, since a mesher writes them in no order.

    They are the edges where only gaps meet; those of them within one piece, which a lattice of
    blocks lacks; and whether single tets stand alone beside a solid, or are missing from within it.
    """
    faces = tets.astype(np.int32)[:, KINDS["tetra"].faces].reshape(-1, 3)
    faces.sort(axis=1)
    first = first_equal(faces)
    outer = np.flatnonzero(np.bincount(first)[first] == 1)
    edges = edges_of(faces[outer])
    if not (pinched := int((np.bincount(edge := first_alike(edges)) > 2).sum())):
        return 0, 0, False
    piece = components(len(tets), np.arange(len(faces)) // 4, first // 4)
    same = first_alike(np.column_stack([edge, -1 - np.repeat(piece[outer // 4], 3)]))
    sizes = np.bincount(piece)
    strewn = sizes.min() == 1 < sizes.max() or _voids(tets, faces[outer], edge) > 0
    return pinched, int((np.bincount(same) > 2).sum()), bool(strewn)


def _voids(tets: np.ndarray, triangles: np.ndarray, edge: np.ndarray) -> int:
    """The sets of four nodes that are no tet, although all four of their faces are outer ones."""
    order = np.argsort(edge, kind="stable")
    tips = triangles[:, [2, 0, 1]].ravel()
    pairs = [
        np.column_stack([triangles[order[:-step] // 3], tips[order[step:]]])[
            edge[order[:-step]] == edge[order[step:]]
        ]
        for step in (1, 2, 3)
    ]
    # Each of a void's six edges finds it once.
    first = first_alike(np.vstack([tets, *pairs]))
    return int((np.bincount(first)[len(tets) :] == 6).sum())

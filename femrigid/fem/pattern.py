"""Which nodes of a mesh are coupled, and where each cell's blocks go."""

from typing import NamedTuple

import numpy as np

from femrigid._numba.jit import cached
from femrigid.errors import MeshError


class Pattern(NamedTuple):
    """Compressed rows over nodes. `slots[cell, a, b]` indexes `columns`, and any data beside it.

    `order` lists the cells by their first node. Adding them so keeps the rows in the cache.
    """

    starts: np.ndarray
    columns: np.ndarray
    slots: np.ndarray
    order: np.ndarray


def node_pattern(cells: np.ndarray, node_count: int) -> Pattern:
    """The pattern of a matrix that couples all nodes of each of `cells` (m, n)."""
    from scipy import sparse

    count, size = cells.shape
    if count * size**2 >= 2**31:
        raise MeshError(
            f"The mesh has {count:,} cells, but a matrix takes at most {(2**31 - 1) // size**2:,} "
            f"with {size} nodes each. Use a coarser mesh."
        )
    incidence = sparse.csr_array(
        (np.ones(cells.size, bool), cells.ravel(), np.arange(0, cells.size + 1, size)),
        shape=(count, node_count),
    )
    cells_at = incidence.T.tocsr()
    cells_at.sum_duplicates()  # a collapsed cell names a node twice
    # The product is symmetric, and changing its format sorts it in linear time.
    coupled = (cells_at @ incidence).tocsc()
    slots, order = np.empty((count, size, size), np.uint32), np.empty(count, np.intp)
    lists = (cells_at.indptr, cells_at.indices, coupled.indptr, coupled.indices)
    # Unsigned indices spare the compiled code its tests for negative ones.
    _find_slots(
        cells.view(np.uintp),
        tuple(each.astype(np.uint32) for each in lists),
        slots,
        order,
        np.empty(node_count, np.uint32),
    )
    return Pattern(coupled.indptr.astype(np.int32), coupled.indices.astype(np.int32), slots, order)


@cached
def _find_slots(
    cells: np.ndarray,
    lists: tuple[np.ndarray, ...],
    slots: np.ndarray,
    order: np.ndarray,
    slot_in_row: np.ndarray,
) -> None:
    first_cell, cells_at, starts, columns = lists
    listed = 0
    for node in range(len(slot_in_row)):
        for slot in range(starts[node], starts[node + 1]):
            slot_in_row[columns[slot]] = slot
        for entry in range(first_cell[node], first_cell[node + 1]):
            cell = cells_at[entry]
            if cells[cell, 0] == node:
                order[listed] = cell
                listed += 1
            for a in range(cells.shape[1]):
                if cells[cell, a] == node:
                    for b in range(cells.shape[1]):
                        slots[cell, a, b] = slot_in_row[cells[cell, b]]

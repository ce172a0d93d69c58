"""Bring solid cells to one form: the right way out, and each of them once."""

import numpy as np

from femrigid._numba.jit import cached, inline
from femrigid.errors import MeshError
from femrigid.mesh.arrays import first_equal
from femrigid.mesh.cells import KINDS, CellKind

# Single precision cannot tell a solid that is thinner than this, for its size, from a sheet.
THINNEST = 1e-7


def tidy_cells(
    points: np.ndarray, blocks: list[np.ndarray], kinds: list[CellKind]
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Join blocks by kind, turn the cells that are inside out, and drop repeats.

    Returns the new cells, and for each old cell the index of the one that stands for it.
    """
    offsets = np.cumsum([0, *map(len, blocks)])
    new_index = np.empty(offsets[-1], np.intp)
    cells, count, solid = {}, 0, False
    for kind in KINDS.values():
        chosen = [i for i, other in enumerate(kinds) if other is kind]
        if not chosen:
            continue
        nodes = np.concatenate([blocks[i] for i in chosen], dtype=np.intp)
        nodes = _with_later_nodes_in_order(kind, points, np.ascontiguousarray(nodes))
        volumes, keys = np.empty(len(nodes)), np.empty(len(nodes), np.int64)
        _survey(points, nodes, _centre_derivatives(kind), volumes, keys)
        solid |= _is_thick(points[nodes[np.argmax(np.abs(volumes))]])
        _turn_outward(kind, nodes, volumes)
        nodes, kept_as = _without_repeats(nodes, kind.corners, keys)
        kept_as += count
        for i in chosen:
            new_index[offsets[i] : offsets[i + 1]] = kept_as[: len(blocks[i])]
            kept_as = kept_as[len(blocks[i]) :]
        cells[kind.name] = nodes
        count += len(nodes)
    if not solid:
        raise MeshError("the mesh has no volume: all its cells are flat. Mesh the part in 3-D.")
    return cells, new_index


def add_missing_nodes(
    points: np.ndarray, blocks: list[np.ndarray], kinds: list[CellKind]
) -> np.ndarray:
    """Give each node after the corners that is marked -1 its place on a straight cell."""
    added, count = [points], len(points)
    for block, kind in zip(blocks, kinds, strict=True):
        for column, group in enumerate(kind.between, kind.corners):
            rows = np.flatnonzero(block[:, column] == -1)
            if not len(rows):
                continue
            block[rows, column] = count + np.arange(len(rows))
            added.append(points[block[rows][:, list(group)]].mean(axis=1))
            count += len(rows)
    return np.vstack(added) if added[1:] else points


def _with_later_nodes_in_order(kind: CellKind, points: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Mend the mid-side nodes of a file that lists them in another format's order.

    Only where each node lies far nearer to another's place than to its own, throughout a sample.
    """
    if not kind.between:
        return nodes
    sample = points[nodes[:: 1 + len(nodes) // 32]]
    straight = kind.straight @ sample[:, : kind.corners]
    distances = np.linalg.norm(straight[:, :, None] - sample[:, None], axis=-1).sum(axis=0)
    plainly_nearer = distances.min(axis=1) < distances.diagonal() / 2
    order = np.where(plainly_nearer, distances.argmin(axis=1), np.arange(kind.size))
    if not plainly_nearer.any() or len(set(order)) < kind.size:
        return nodes
    return np.ascontiguousarray(nodes[:, order])


def _centre_derivatives(kind: CellKind) -> np.ndarray:
    """Derivatives (corners, 3) of the first-order shape functions in the middle of the cell."""
    table = KINDS[kind.shape].rule[1]
    return np.ascontiguousarray(table[len(table) // 2, :, 1:])


@inline
def _scrambled(node: int) -> int:
    bits = (node + 1) * 0x2545F4914F6CDD1D
    bits = (bits ^ (bits >> 31)) * 0x369DEA0F31A53F85
    return bits ^ (bits >> 29)


@cached
def _survey(
    points: np.ndarray,
    nodes: np.ndarray,
    derivatives: np.ndarray,
    volumes: np.ndarray,
    keys: np.ndarray,
) -> None:
    """For each cell, det J in its middle, and a key that ignores the order of its corners."""
    for cell in range(len(nodes)):
        base = nodes[cell, 0]
        key = _scrambled(base)
        ax = ay = az = bx = by = bz = cx = cy = cz = 0.0
        for corner in range(1, len(derivatives)):
            node = nodes[cell, corner]
            key += _scrambled(node)
            x = points[node, 0] - points[base, 0]
            y = points[node, 1] - points[base, 1]
            z = points[node, 2] - points[base, 2]
            a, b, c = derivatives[corner, 0], derivatives[corner, 1], derivatives[corner, 2]
            ax, ay, az = ax + a * x, ay + a * y, az + a * z
            bx, by, bz = bx + b * x, by + b * y, bz + b * z
            cx, cy, cz = cx + c * x, cy + c * y, cz + c * z
        volumes[cell] = (
            ax * (by * cz - bz * cy) + ay * (bz * cx - bx * cz) + az * (bx * cy - by * cx)
        )
        keys[cell] = key


def _is_thick(nodes: np.ndarray) -> bool:
    extents = np.linalg.svd(nodes - nodes.mean(axis=0), compute_uv=False)
    return bool(extents[2] > THINNEST * extents[0] + 8 * np.spacing(np.abs(nodes).max()))


def _turn_outward(kind: CellKind, nodes: np.ndarray, volumes: np.ndarray) -> None:
    # Rounding decides the sign of a flat cell, so it follows the rest of the mesh.
    noise = 1e-14 * max(volumes.max(), -volumes.min())
    inverted = np.flatnonzero(volumes < (noise if volumes.sum() < 0 else -noise))
    nodes[inverted] = nodes[inverted][:, kind.mirrored]


def _without_repeats(
    nodes: np.ndarray, corners: int, keys: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The first of all cells with the same corners, and the new index of every cell."""
    keys.sort()
    if (keys[1:] != keys[:-1]).all():
        return nodes, np.arange(len(nodes))
    first = first_equal(np.sort(nodes[:, :corners], axis=1))
    kept = first == np.arange(len(nodes))
    return nodes[kept], (np.cumsum(kept) - 1)[first]

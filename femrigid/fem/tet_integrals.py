"""Integrals over each tetrahedron: exact for a straight one, by Gauss's rule for a curved one."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from femrigid._numba.jit import cached, inline
from femrigid.errors import MeshError
from femrigid.generated import tet4, tet10
from femrigid.generated.tet4 import gradients, stiffness_block
from femrigid.mesh.mesh import Mesh

# What rounding may have done to a coordinate, relative to its size.
_ROUNDING = 4 * np.finfo(float).eps
# Cells at a time, so that their integrals stay in the processor's cache.
_BATCH = 512
# Gauss points along each axis, for mid-side nodes that are off by up to this fraction of the cell's
# least height. A curved cell's stiffness is a rational integral, which no rule gives exactly.
_STIFFNESS_ORDERS = ((1e-4, 3), (1e-2, 5), (5e-2, 8), (np.inf, 10))
# Na Nb det J has degree 7, for which four points are exact.
_MASS_ORDER = 4


class Rule(NamedTuple):
    weights: np.ndarray  # (q,), adding up to one
    shapes: np.ndarray  # (q, 10)
    derivatives: np.ndarray  # (q, 10, 3)


def masses(mesh: Mesh) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of cells (c,), with ∫ Na Nb dV (c, n, n) for each, in m³."""
    table = np.array((tet4 if mesh.tets.shape[1] == 4 else tet10).MASS)
    volumes, _, bends = _survey(mesh)
    for cells in _batches(bends == 0):
        yield cells, volumes[cells, None, None] * table
    for cells in _batches(bends > 0):
        rule = gauss_rule(_MASS_ORDER)
        fractions, _ = cell_geometry(mesh, cells, rule)
        products = rule.shapes[:, :, None] * rule.shapes[:, None, :]
        yield cells, np.einsum("cq,qab->cab", fractions, products)


def add_stiffness(
    mesh: Mesh,
    order: np.ndarray,
    lame: np.ndarray,
    shear: np.ndarray,
    slots: np.ndarray,
    blocks: np.ndarray,
) -> None:
    """Add each cell's 3 × 3 blocks, N/m, to `blocks` at its `slots`; straight ones in `order`."""
    table = np.array((tet4 if mesh.tets.shape[1] == 4 else tet10).DERIVATIVE_PRODUCTS)
    terms, weights = table[:, :4].astype(np.uintp), table[:, 4].copy()
    _, flat, bends = _survey(mesh)
    if (flat := flat & (bends == 0)).any():
        raise MeshError(
            f"{_culprits(mesh, np.flatnonzero(flat))} is flat, so its stiffness is infinite. "
            "Remove the flat tetrahedra, or mesh the part again."
        )
    target = (lame, shear, slots, blocks)
    _add_straight(mesh.points, mesh.tets, order[bends[order] == 0], terms, weights, target)
    least = 0.0
    for most, points in _STIFFNESS_ORDERS:
        for cells in _batches((bends > least) & (bends <= most), _BATCH // points**2):
            fractions, derivatives = cell_geometry(mesh, cells, gauss_rule(points))
            moments = derivatives.transpose(0, 2, 1) @ (derivatives * fractions[:, :, None])
            _add_curved(cells, moments, target)
        least = most


def _survey(mesh: Mesh) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each cell: its corners' volume, whether they are flat, and how bent its edges are."""
    points, tets = mesh.points, mesh.tets
    volumes, heights, noise, offsets = np.zeros((4, len(tets)))
    _measure(points, tets, volumes, heights, noise)
    for node, (a, b) in zip(range(4, tets.shape[1]), tet10.EDGES, strict=False):
        offset = (points[tets[:, a]] + points[tets[:, b]]) / 2 - points[tets[:, node]]
        offsets = np.maximum(offsets, np.abs(offset).max(axis=1))
    bends = np.where(offsets > noise, offsets / np.fmax(heights, noise + 1e-200), 0.0)
    return volumes, ~(heights > noise), bends


def _batches(chosen: np.ndarray, size: int = _BATCH) -> Iterator[np.ndarray]:
    cells = np.flatnonzero(chosen)
    return (cells[start : start + size] for start in range(0, len(cells), size))


@cache
def gauss_rule(order: int) -> Rule:
    """A Gauss rule on a cube that is collapsed onto the tet, exact to degree 2 order - 1."""
    from scipy.special import roots_jacobi

    roots, weights = zip(*(roots_jacobi(order, power, 0) for power in range(3)), strict=True)
    u, v, w = (axis.ravel() for axis in np.meshgrid(*((np.array(roots) + 1) / 2)))
    weight = np.prod(np.meshgrid(*weights), axis=0).ravel()
    place = u * (1 - v) * (1 - w), v * (1 - w), w
    return rule_at(np.column_stack(place), weight / weight.sum())


def rule_at(places: np.ndarray, weights: np.ndarray) -> Rule:
    """The shape functions at these places (q, 3) in the reference tet."""
    shapes = np.column_stack(tet10.shapes(*places.T))
    derivatives = np.column_stack(np.broadcast_arrays(*tet10.derivatives(*places.T)))
    return Rule(weights, shapes, derivatives.reshape(-1, 10, 3))


def cell_geometry(mesh: Mesh, cells: np.ndarray, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
    """The volume (c, q) that each Gauss point stands for, and the gradients (c, q, 30) there."""
    nodes = mesh.points[mesh.tets[cells]]
    volumes = np.empty((len(cells), len(rule.weights)))
    derivatives = np.empty((*volumes.shape, 30))
    _map_points(nodes - nodes[:, :1], rule.derivatives, volumes, derivatives)
    if (folded := (volumes.min(axis=1) <= 0) & (volumes.max(axis=1) >= 0)).any():
        raise MeshError(
            f"{_culprits(mesh, cells[folded][:1])} is curved so far that it folds through itself. "
            "Mesh the part more finely or with straight edges, or let the mesher optimise its "
            "high-order elements."
        )
    return np.abs(volumes) * rule.weights, derivatives


def _culprits(mesh: Mesh, cells: np.ndarray) -> str:
    centre = ", ".join(f"{x:.6g}" for x in mesh.points[mesh.tets[cells[0], :4]].mean(axis=0))
    others = f", like {len(cells) - 1} more," if len(cells) > 1 else ""
    return f"{mesh.label}: tetrahedron {cells[0]} (from 0) at ({centre}){others}"


@inline
def _corner_gradients(points: np.ndarray, tets: np.ndarray, cell: int) -> tuple[float, ...]:
    a, b, c, d = tets[cell, 0], tets[cell, 1], tets[cell, 2], tets[cell, 3]
    return gradients(
        points[a, 0], points[a, 1], points[a, 2], points[b, 0], points[b, 1], points[b, 2],
        points[c, 0], points[c, 1], points[c, 2], points[d, 0], points[d, 1], points[d, 2],
    )  # fmt: skip


@cached
def _measure(
    points: np.ndarray,
    tets: np.ndarray,
    volumes: np.ndarray,
    heights: np.ndarray,
    noise: np.ndarray,
) -> None:
    """Each cell's volume, roughly its least height, and the rounding in its coordinates."""
    for cell in range(len(tets)):
        g = _corner_gradients(points, tets, cell)
        steepest = farthest = 0.0
        for corner in range(4):
            for i in range(3):
                steepest = max(steepest, abs(g[1 + 3 * corner + i]))
                farthest = max(farthest, abs(points[tets[cell, corner], i]))
        noise[cell] = _ROUNDING * farthest
        volumes[cell] = abs(g[0])
        heights[cell] = 1 / steepest if g[0] != 0 else 0.0


@cached
def _map_points(
    nodes: np.ndarray, natural: np.ndarray, volumes: np.ndarray, derivatives: np.ndarray
) -> None:
    """At each Gauss point a curved cell maps like the straight tet that its tangents span."""
    for cell in range(len(nodes)):
        for q in range(len(natural)):
            ax = ay = az = bx = by = bz = cx = cy = cz = 0.0
            for node in range(1, 10):
                x, y, z = nodes[cell, node, 0], nodes[cell, node, 1], nodes[cell, node, 2]
                a, b, c = natural[q, node, 0], natural[q, node, 1], natural[q, node, 2]
                ax, ay, az = ax + a * x, ay + a * y, az + a * z
                bx, by, bz = bx + b * x, by + b * y, bz + b * z
                cx, cy, cz = cx + c * x, cy + c * y, cz + c * z
            g = gradients(0.0, 0.0, 0.0, ax, ay, az, bx, by, bz, cx, cy, cz)
            volumes[cell, q] = g[0]
            for node in range(10):
                a, b, c = natural[q, node, 0], natural[q, node, 1], natural[q, node, 2]
                for i in range(3):
                    derivatives[cell, q, 3 * node + i] = a * g[4 + i] + b * g[7 + i] + c * g[10 + i]


@inline
def _add_block(moments: Any, cell: int, a: int, b: int, target: Any) -> None:
    """Each number goes to both sides of the diagonal, so the matrix is symmetric to the bit."""
    lame, shear, slots, blocks = target
    xx, xy, xz, yx, yy, yz, zx, zy, zz = moments
    block = stiffness_block(xx, xy, xz, yx, yy, yz, zx, zy, zz, lame[cell], shear[cell])
    upper, lower = slots[cell, a, b], slots[cell, b, a]
    if a == b:
        for p in range(3):
            for q in range(3):
                blocks[upper, p, q] += block[3 * min(p, q) + max(p, q)]
    else:
        for p in range(3):
            for q in range(3):
                blocks[upper, p, q] += block[3 * p + q]
                blocks[lower, q, p] += block[3 * p + q]


@cached
def _add_straight(
    points: np.ndarray,
    tets: np.ndarray,
    cells: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    target: Any,
) -> None:
    """Sum the exact terms of ∫ dNa/di dNb/dj dV. Those of one pair (a, b) are in a run."""
    g = np.empty((4, 3))
    for cell in cells:
        values = _corner_gradients(points, tets, cell)
        for corner in range(4):
            for i in range(3):
                g[corner, i] = values[1 + 3 * corner + i]
        xx = xy = xz = yx = yy = yz = zx = zy = zz = 0.0
        for term in range(len(terms)):
            a, b, k, m = terms[term, 0], terms[term, 1], terms[term, 2], terms[term, 3]
            weight = abs(values[0]) * weights[term]
            x, y, z = weight * g[k, 0], weight * g[k, 1], weight * g[k, 2]
            xx, xy, xz = xx + x * g[m, 0], xy + x * g[m, 1], xz + x * g[m, 2]
            yx, yy, yz = yx + y * g[m, 0], yy + y * g[m, 1], yz + y * g[m, 2]
            zx, zy, zz = zx + z * g[m, 0], zy + z * g[m, 1], zz + z * g[m, 2]
            if term + 1 == len(terms) or terms[term + 1, 1] != b or terms[term + 1, 0] != a:
                _add_block((xx, xy, xz, yx, yy, yz, zx, zy, zz), cell, a, b, target)
                xx = xy = xz = yx = yy = yz = zx = zy = zz = 0.0


@cached
def _add_curved(cells: np.ndarray, moments: np.ndarray, target: Any) -> None:
    """`moments[row, 3a + i, 3b + j]` is ∫ dNa/di dNb/dj dV over `cells[row]`."""
    for row in range(len(cells)):
        g = moments[row]
        for a in range(10):
            for b in range(a, 10):
                i, j = 3 * a, 3 * b
                block = (
                    g[i, j], g[i, j + 1], g[i, j + 2],
                    g[i + 1, j], g[i + 1, j + 1], g[i + 1, j + 2],
                    g[i + 2, j], g[i + 2, j + 1], g[i + 2, j + 2],
                )  # fmt: skip
                _add_block(block, cells[row], a, b, target)

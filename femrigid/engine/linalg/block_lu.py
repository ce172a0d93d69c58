"""LU factors of a sparse matrix of 3 × 3 blocks, which may be unsymmetric and indefinite."""

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Mat, Vec, mat, put
from femrigid._numba.structs import Ints, Mats, Struct, Vecs
from femrigid._numba.threads import WorkerThread, shared

# The least regularization: far enough above rounding to give a redundant constraint its pivot.
LEAST_REGULARIZATION = 1e-12


class Matrix(Struct):
    """Block 0 is a bin. Then come the diagonal, in order, the upper blocks and the lower ones."""

    blocks: Mats
    used: int  # blocks past these are the assembler's scratch
    order: Ints  # the nodes, as they are eliminated
    start: Ints  # order[k] is coupled to the nodes later[start[k] : start[k + 1]]
    later: Ints
    updates: Ints  # the block that each product of a lower and an upper block goes into
    first_update: Ints  # by rank
    # The ranks before `middle` and those from there to `top` can be eliminated side by side.
    middle: int
    top: int
    worker: WorkerThread


@inline
def diagonal_slot(rank: int) -> int:
    return 1 + rank


@inline
def upper_slot(matrix: Matrix, entry: int) -> int:
    return 1 + len(matrix.order) + entry


@inline
def lower_slot(matrix: Matrix, entry: int) -> int:
    return upper_slot(matrix, entry) + len(matrix.later)


@routine
def factor(matrix: Matrix) -> None:
    """Replace the blocks by their factors. A singular matrix leaves them non-finite."""
    if matrix.top:
        _factor_sides((matrix.worker, matrix.middle, matrix.top), matrix)
    _factor(matrix.top, len(matrix.order), matrix)


@routine
def solve(matrix: Matrix, x: Vecs) -> None:
    """Replace a right-hand side, indexed by node, by the solution."""
    sides = matrix.worker, matrix.middle, matrix.top
    if matrix.top:
        _forward_sides(sides, matrix, x)
    _forward(matrix.top, len(matrix.order), matrix, x)
    _back(matrix.top, len(matrix.order), matrix, x)
    if matrix.top:
        _back_sides(sides, matrix, x)


@routine
def _factor(first: int, last: int, matrix: Matrix) -> None:
    blocks, start = matrix.blocks, matrix.start
    for rank in range(first, last):
        pivots = _pivots(blocks[diagonal_slot(rank)])
        blocks[diagonal_slot(rank)] = pivots
        begin, end, update = start[rank], start[rank + 1], matrix.first_update[rank]
        for j in range(begin, end):
            block = blocks[upper_slot(matrix, j)]
            upper = mat(
                _divide(pivots, block[0]), _divide(pivots, block[1]), _divide(pivots, block[2])
            )
            blocks[upper_slot(matrix, j)] = upper
            for i in range(begin, end):
                target = matrix.updates[update + (i - begin) * (end - begin) + j - begin]
                blocks[target] -= blocks[lower_slot(matrix, i)] @ upper


@routine
def _forward(first: int, end: int, matrix: Matrix, x: Vecs) -> None:
    blocks, order, start, later = matrix.blocks, matrix.order, matrix.start, matrix.later
    for rank in range(first, end):
        value = _divide(blocks[diagonal_slot(rank)], x[order[rank]])
        x[order[rank]] = value
        for entry in range(start[rank], start[rank + 1]):
            x[later[entry]] -= blocks[lower_slot(matrix, entry)] @ value


@routine
def _back(first: int, end: int, matrix: Matrix, x: Vecs) -> None:
    blocks, order, start, later = matrix.blocks, matrix.order, matrix.start, matrix.later
    for rank in range(end - 1, first - 1, -1):
        value = x[order[rank]]
        for entry in range(start[rank], start[rank + 1]):
            value -= blocks[upper_slot(matrix, entry)] @ x[later[entry]]
        x[order[rank]] = value


_factor_sides, _forward_sides, _back_sides = shared(_factor), shared(_forward), shared(_back)


@inline
def _pivots(block: Mat) -> Mat:
    """A block's inverse as three Gauss-Jordan sweeps; the diagonal holds 1 / pivot.

    The inverse itself would square the rounding error of a stiff, light segment.
    """
    first = _pivot(block[0], 0)
    second = _pivot(_sweep(first, 0, block[1]), 1)
    return mat(first, second, _pivot(_sweep(second, 1, _sweep(first, 0, block[2])), 2))


@inline
def _pivot(column: Vec, j: int) -> Vec:
    return put(-column, j, 1.0) * (1.0 / column[j])


@inline
def _sweep(pivot: Vec, j: int, x: Vec) -> Vec:
    return put(x, j, 0.0) + pivot * x[j]


@inline
def _divide(pivots: Mat, x: Vec) -> Vec:
    return _sweep(pivots[2], 2, _sweep(pivots[1], 1, _sweep(pivots[0], 0, x)))

"""The order of elimination, and the pattern of blocks that it fills.

The order is by minimum degree, or by reverse Cuthill-McKee where that takes less work.
"""

import numpy as np

from femrigid._numba.jit import inline, routine
from femrigid._numba.structs import Compiled, Ints, Struct
from femrigid._numba.threads import LARGE, WorkerThread
from femrigid.engine.linalg.block_lu import Matrix, diagonal_slot, lower_slot, upper_slot

_DONE, _NO_ROOM = 1, 2
_HEAVY = 100  # products of blocks for each node, from which a second order is worth a try
# When a node is eliminated, if two threads share the work.
_LEFT, _RIGHT, _DEFERRED, _TOP = range(4)


class _Graph(Struct):
    rows: Ints  # the pairs of nodes that elements couple
    columns: Ints
    slots: Ints  # the block of each pair
    unknown: Ints  # by node: 1 for a coordinate, 2 for a multiplier, 0 if left out
    waiting: Ints  # how many of the nodes that a multiplier holds are still to go
    head: Ints  # each node's neighbours are pool[head : head + degree]
    degree: Ints
    room: Ints
    pool: Ints
    used: int
    bodies_last: int
    priority: Ints  # by node, the least first. If it is empty, the degree serves
    after: Ints  # queues of nodes, as rings; the queue of priority p is item n + p
    before: Ints
    mark: Ints
    rank: Ints  # where a node stands in the order
    parent: Ints  # the first of the later nodes that it is coupled to, or -1
    weight: Ints  # the work of a node and all below it in that tree
    side: Ints


def plan(
    unknown: np.ndarray, rows: np.ndarray, columns: np.ndarray, bodies_last: bool = False
) -> tuple[Matrix, np.ndarray]:
    """An empty matrix for these pairs of nodes, and the slot of each pair in its `blocks`.

    `unknown` is 1 for a coordinate, 2 for a multiplier and 0 for a node that is left out. Pairs
    with such a node get slot 0, which nothing reads. The caller allocates `blocks`.

    `bodies_last` is slower, but a follower load on a body then spoils the signs of fewer pivots.
    """
    graph, matrix = _ordered(unknown, rows, columns, bodies_last, np.zeros(0, np.int64))
    count, work = len(matrix.order), _work(matrix)
    if work > _HEAVY * count and not bodies_last:
        priority, estimate = _banded(unknown, rows, columns)
        if estimate < work:
            # A multiplier waits for its nodes, which can widen the band beyond the estimate.
            banded = _ordered(unknown, rows, columns, bodies_last, priority)
            if _work(banded[1]) < work:
                graph, matrix = banded
    matrix.worker = WorkerThread()
    if count >= LARGE:
        _divide(graph, matrix)
    matrix.later = np.empty(matrix.start[-1], np.int64)
    degrees = graph.degree[matrix.order]
    matrix.first_update = np.append(0, np.cumsum(degrees**2))
    matrix.updates = np.empty(matrix.first_update[-1], np.int64)
    _index(graph, matrix)
    matrix.used = 1 + count + 2 * len(matrix.later)
    return matrix, graph.slots


def _ordered(
    unknown: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    bodies_last: bool,
    priority: np.ndarray,
) -> tuple[_Graph, Matrix]:
    count, nodes = int(np.count_nonzero(unknown)), len(unknown)
    graph = _Graph(rows=rows, columns=columns, slots=np.empty_like(rows), unknown=unknown)
    graph.bodies_last, graph.priority = bodies_last, priority
    matrix = Matrix(order=np.empty(count, np.int64), start=np.zeros(count + 1, np.int64))
    graph.after, graph.before = np.empty((2, 2 * nodes + 1), np.int64)
    room = 4 * len(rows) + 16
    while True:
        work = np.zeros((6, nodes), np.int64)
        graph.waiting, graph.head, graph.degree, graph.room, graph.mark, graph.rank = work
        graph.pool = np.empty(room, np.int64)
        if _eliminate(graph, matrix) == _DONE:
            return graph, matrix
        room *= 4


def _work(matrix: Matrix) -> int:
    """The products of blocks in one factorization."""
    return int((np.diff(matrix.start) ** 2).sum())


def _banded(unknown: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, int]:
    """Each node's place by reverse Cuthill-McKee, and the work if that envelope is all filled.

    On a long tube, such as a coil, minimum degree leaves wide separators all along it. A band is
    one turn wide, and stays in the processor's cache.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    nodes, coupled = len(unknown), unknown[rows] * unknown[columns] > 0
    a, b = rows[coupled], columns[coupled]
    a, b = np.append(a, b).astype(np.int32), np.append(b, a).astype(np.int32)
    pattern = csr_array((np.ones(len(a), bool), (a, b)), shape=(nodes, nodes))
    place = np.argsort(reverse_cuthill_mckee(pattern, symmetric_mode=True))
    first = np.arange(nodes)
    np.minimum.at(first, place[a], place[b])
    widths = np.cumsum(np.bincount(first, minlength=nodes) - 1)
    return place, int((widths**2).sum())


def _divide(graph: _Graph, matrix: Matrix) -> None:
    """Sort the order by sides. Any order that keeps children before parents has the same fill."""
    graph.parent, graph.weight, graph.side = np.zeros((3, len(graph.unknown)), np.int64)
    _take_sides(graph, matrix)
    sides = graph.side[matrix.order]
    matrix.set(middle=np.count_nonzero(sides == _LEFT), top=np.count_nonzero(sides <= _RIGHT))
    matrix.order = order = matrix.order[np.argsort(sides, kind="stable")]
    matrix.start[1:], graph.rank[order] = np.cumsum(graph.degree[order]), np.arange(len(order))


@Compiled
def _take_sides(graph: _Graph, matrix: Matrix) -> int:
    """Deal whole branches of the elimination tree to two sides that write to no common block."""
    order, weight, side, total = matrix.order, graph.weight, graph.side, 0
    for rank in range(len(order)):
        node, parent = order[rank], -1
        for i in range(graph.head[node], graph.head[node] + graph.degree[node]):
            if parent < 0 or graph.rank[graph.pool[i]] < graph.rank[parent]:
                parent = graph.pool[i]
        total += 1 + graph.degree[node]
        weight[node] += 1 + graph.degree[node]
        graph.parent[node] = parent
        if parent >= 0:
            weight[parent] += weight[node]
    lead = 0  # of the left side
    for rank in range(len(order) - 1, -1, -1):
        node, parent = order[rank], graph.parent[order[rank]]
        if weight[node] > 0.55 * total:
            side[node] = _TOP
        elif parent >= 0 and side[parent] != _TOP:
            side[node] = side[parent]
        else:
            side[node] = _RIGHT if lead > 0 else _LEFT
            lead += -weight[node] if lead > 0 else weight[node]
    # Only the left side may write to the top's blocks.
    for rank in range(len(order)):
        node = order[rank]
        for i in range(graph.head[node], graph.head[node] + graph.degree[node]):
            if side[node] == _RIGHT and side[graph.pool[i]] == _TOP:
                side[node] = _DEFERRED
    return _DONE


@Compiled
def _eliminate(graph: _Graph, matrix: Matrix) -> int:
    nodes, pool, head, degree = len(graph.unknown), graph.pool, graph.head, graph.degree
    _connect(graph)
    for item in range(2 * nodes + 1):
        graph.after[item] = graph.before[item] = item
    for node in range(nodes):
        if graph.unknown[node]:
            _requeue(graph, node)

    lowest = 0
    for rank in range(len(matrix.order)):
        while graph.after[nodes + lowest] == nodes + lowest:
            lowest += 1
        node = graph.after[nodes + lowest]
        _unlink(graph, node)
        matrix.order[rank], graph.rank[node] = node, rank
        matrix.start[rank + 1] = matrix.start[rank] + degree[node]
        for i in range(head[node], head[node] + degree[node]):
            # The sign marks the multipliers that held this node before any fill.
            if pool[i] < 0:
                pool[i] = ~pool[i]
                graph.waiting[pool[i]] -= 1
        for i in range(head[node], head[node] + degree[node]):
            if not _inherit(graph, pool[i], node):
                return _NO_ROOM
            lowest = min(lowest, _requeue(graph, pool[i]))
    return _DONE


@routine
def _connect(graph: _Graph) -> None:
    """List each node's neighbours once."""
    unknown, pool, head, degree = graph.unknown, graph.pool, graph.head, graph.degree
    for i in range(len(graph.rows)):
        graph.room[graph.rows[i]] += 1
        graph.room[graph.columns[i]] += 1
    graph.used = 0
    for node in range(len(unknown)):
        head[node] = graph.used
        graph.used += graph.room[node]
        graph.mark[node] = -1
    for i in range(len(graph.rows)):
        a, b = graph.rows[i], graph.columns[i]
        if a != b and unknown[a] and unknown[b]:
            pool[head[a] + degree[a]], pool[head[b] + degree[b]] = b, a
            degree[a] += 1
            degree[b] += 1
    for node in range(len(unknown)):
        kept = 0
        for i in range(head[node], head[node] + degree[node]):
            other = pool[i]
            if graph.mark[other] != node:
                graph.mark[other] = node
                held = unknown[other] > unknown[node]
                graph.waiting[other] += held
                pool[head[node] + kept] = ~other if held else other
                kept += 1
        degree[node] = kept


@routine
def _inherit(graph: _Graph, heir: int, node: int) -> bool:
    """Give `heir` the neighbours of the eliminated `node`. False if the pool is full."""
    pool, head, degree, mark = graph.pool, graph.head, graph.degree, graph.mark
    source, needed = head[heir], degree[heir] + degree[node]
    if needed > graph.room[heir]:
        head[heir], graph.room[heir] = graph.used, 2 * needed
        graph.used += 2 * needed
        if graph.used > len(pool):
            return False
    stamp = len(mark) * (1 + node) + heir
    mark[heir] = stamp
    end = head[heir]
    for i in range(source, source + degree[heir]):
        other = max(pool[i], ~pool[i])
        if other != node:
            mark[other], pool[end] = stamp, pool[i]
            end += 1
    for i in range(head[node], head[node] + degree[node]):
        if mark[pool[i]] != stamp:
            pool[end] = pool[i]
            end += 1
    degree[heir] = end - head[heir]
    return True


@inline
def _unlink(graph: _Graph, node: int) -> None:
    after, before = graph.after[node], graph.before[node]
    graph.after[before], graph.before[after] = after, before


@routine
def _requeue(graph: _Graph, node: int) -> int:
    """Returns its priority.

    First in, first out: a line is then eliminated from both ends, which a CPU overlaps.
    """
    if graph.waiting[node]:
        return len(graph.unknown)
    if len(graph.priority):
        priority = graph.priority[node]
    else:
        priority = graph.degree[node] - _closes_triangle(graph, node)
    _unlink(graph, node)
    queue = len(graph.unknown) + priority
    last = graph.before[queue]
    graph.after[last], graph.before[node] = node, last
    graph.after[node], graph.before[queue] = queue, node
    return priority


@inline
def _closes_triangle(graph: _Graph, node: int) -> bool:
    """Such a node makes no fill, like the end of a line. So a body there counts as an end too."""
    if graph.bodies_last or graph.degree[node] != 2 or graph.unknown[node] != 1:
        return False
    a, b = graph.pool[graph.head[node]], graph.pool[graph.head[node] + 1]
    if min(a, b) < 0 or max(graph.unknown[a], graph.unknown[b]) != 1:
        return False
    if graph.degree[b] < graph.degree[a]:
        a, b = b, a
    found = False
    for i in range(graph.head[a], graph.head[a] + graph.degree[a]):
        found |= graph.pool[i] == b
    return found


@Compiled
def _index(graph: _Graph, matrix: Matrix) -> int:
    """Fill in `later`, the slots that each elimination updates, and the slots of the pairs."""
    start, later, updates, place = matrix.start, matrix.later, matrix.updates, graph.mark
    for rank in range(len(matrix.order)):
        for entry in range(start[rank], start[rank + 1]):
            later[entry] = graph.pool[graph.head[matrix.order[rank]] + entry - start[rank]]
    for node in range(len(place)):
        place[node] = -1

    for rank in range(len(matrix.order)):
        begin, width, first = start[rank], start[rank + 1] - start[rank], matrix.first_update[rank]
        for i in range(width):
            place[later[begin + i]] = begin + i
        for i in range(width):
            other = graph.rank[later[begin + i]]
            updates[first + i * width + i] = diagonal_slot(other)
            for entry in range(start[other], start[other + 1]):
                j = place[later[entry]] - begin
                if j >= 0:
                    updates[first + i * width + j] = upper_slot(matrix, entry)
                    updates[first + j * width + i] = lower_slot(matrix, entry)

    for i in range(len(graph.rows)):
        graph.slots[i] = _slot(graph, matrix, graph.rows[i], graph.columns[i])
    return _DONE


@inline
def _slot(graph: _Graph, matrix: Matrix, row: int, column: int) -> int:
    if not (graph.unknown[row] and graph.unknown[column]):
        return 0
    if row == column:
        return diagonal_slot(graph.rank[row])
    upper = graph.rank[row] < graph.rank[column]
    entry = matrix.start[min(graph.rank[row], graph.rank[column])]
    while matrix.later[entry] != (column if upper else row):
        entry += 1
    return upper_slot(matrix, entry) if upper else lower_slot(matrix, entry)

"""The broad phase: which primitives may touch, and the longest step in which none tunnels.

Pairs within a margin are listed from a tree of boxes, and the list serves until something has
used up its margin. Only pairs that touch are joined in the matrix, and not before the step after
they meet: until then each set has just its own blocks, which slows Newton's method and no more.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Vec, dot, norm, splat, zero
from femrigid._numba.structs import Compiled, FloatRows, IntRows, Ints, Mats, VecRows, aligned
from femrigid.components.contact.impacts import PRESS
from femrigid.components.contact.narrow_phase import nearest
from femrigid.components.contact.primitives import (
    SEGMENTS,
    Primitives,
    ends,
    follow_sheaves,
    follow_winch,
    holder,
    length_of,
    measure_travel,
    pace,
    span,
)
from femrigid.engine.system import GROUND, OK, REBUILD, Batch, System

if TYPE_CHECKING:
    from femrigid.engine.assembled import AssembledSystem

# The columns of a pair: its primitives, and the row of `nodes` that joins their holders, if any.
A, B, ROW = range(3)
_LOOSE = -1
# The least that its gap was before the step; the fraction s; the overlap under depenetration
# since a time; whether it has touched in this step; and its highest closing speed since it met.
GAP, FRACTION, OVERLAP, SINCE, TOUCHED, IMPACT, _VALUES = range(7)
# Its normal when last looked at; its friction state; and the trial and the guess of the last
# tangent.
NORMAL, STATE, TRIAL, GUESS = range(4)

# Gaps, as fractions of the thickness.
_KEPT = 0.05  # within this a pair is joined in the matrix, whenever that is planned anyway
_DIVE = 0.25  # the most that a step may dip below the gaps at its two ends


class ContactBatch(Batch):
    """The segments or edges of set a against the primitives of set b.

    `nodes` has a row for each holder of a, then for each of b, then for the joined couples.
    The outputs are the whole force on b, and the deepest overlap.
    """

    a: Primitives
    b: Primitives
    thickness: float  # m: what overlaps are judged by
    taper: float  # m²
    core: float  # m: any deeper, and the primitives themselves might cut each other
    stiffness: float
    damping: float
    stage_depth: float
    ratio: float
    least: float
    most: float
    impacts: int  # whether step control follows each impact
    friction: float
    mode: int
    apart: float  # m along one line within which segments do not touch; 0 for two things
    junctions: FloatRows  # where two lines are tied: the node of each, and that distance
    neighbours: Ints  # for bundles, in place of the last two: see `bundles.neighbours`
    one_set: int  # whether a and b are the same bundle, whose pairs then count once
    coupled: int  # whether both sets can move

    pairs: int
    keys: IntRows  # the second half of these three is room to list the pairs again
    values: FloatRows
    vectors: VecRows
    couples: Ints  # holder of a × holders of b + holder of b, ascending
    outdated: int  # the pairs must be listed again
    time: float  # of the last look
    energy: float
    scratch: Mats

    def reserve(self, room: int) -> None:
        keys, values = np.zeros((2 * room, 3), np.int64), np.zeros((2 * room, _VALUES))
        vectors, kept = aligned(2 * room, 4, 4), slice(self.pairs)
        if self.pairs:
            keys[kept], values[kept] = self.keys[kept], self.values[kept]
            vectors[kept] = self.vectors[kept]
        self.keys, self.values, self.vectors = keys, values, vectors

    def rebuild(self, assembled: "AssembledSystem") -> None:
        while self.outdated:
            self.reserve(max(64, 2 * len(self.keys)))
            bound(assembled.system, self)
        self.stale = False
        a, b, (keys, values) = self.a, self.b, (self.keys[: self.pairs], self.values[: self.pairs])
        width = len(b.nodes)
        codes = keys[:, A] * (a.kind == SEGMENTS) * width + keys[:, B] * (b.kind == SEGMENTS)
        close = values[:, GAP] < _KEPT * self.thickness
        self.couples = np.unique(codes[close & bool(self.coupled)])
        own = len(a.nodes) + width
        nodes = np.full((own + len(self.couples), 4), GROUND)
        nodes[: len(a.nodes), :2], nodes[len(a.nodes) : own, :2] = a.nodes, b.nodes
        nodes[own:, :2], nodes[own:, 2:] = (
            a.nodes[self.couples // width],
            b.nodes[self.couples % width],
        )
        self.nodes, self.count = nodes, len(nodes)
        keys[:, ROW] = _LOOSE


@inline
def travelled(batch: ContactBatch, p: int) -> float:
    a, b = batch.a, batch.b
    return a.travel[holder(a, batch.keys[p, A])] + b.travel[holder(b, batch.keys[p, B])]


@routine
def _look(system: System, batch: ContactBatch, p: int) -> tuple[float, Vec]:
    """A pair's gap, and its normal from b to a."""
    keys, values = batch.keys[p], batch.values[p]
    found = nearest(system, batch.a, batch.b, keys[A], keys[B], batch.taper, values[FRACTION])
    values[FRACTION] = found[1]
    return found[0] - batch.a.radius - batch.b.radius, found[4] / (norm(found[4]) + 1e-300)


@Compiled
def bound(system: System, batch: ContactBatch) -> int:
    a, b = batch.a, batch.b
    ahead = max(0.0, min(system.reach, system.stop - system.time))
    outdated = _advance(system, a, ahead) | _advance(system, b, ahead) | batch.outdated
    for p in range(batch.pairs):
        batch.values[p, GAP] -= travelled(batch, p)
        if system.time < batch.time:
            # The static solver has let time run, and set it back.
            batch.values[p, OVERLAP] = 0.0
    batch.time = system.time
    if outdated:
        clearance = _clearance(system, batch)
        _set_margins(a, ahead, clearance)
        _set_margins(b, ahead, clearance)
        batch.outdated = not _list_pairs(system, batch)
        if batch.outdated:
            batch.stale = True
            return REBUILD
    ahead = _stay_within(system, b, _stay_within(system, a, ahead))

    status = OK
    for p in range(batch.pairs):
        keys, values = batch.keys[p], batch.values[p]
        i, j = holder(a, keys[A]), holder(b, keys[B])
        closing = a.pace[i] + b.pace[j]
        if values[GAP] > 1.5 * ahead * closing:
            batch.vectors[p, NORMAL] = zero()
            continue
        gap, normal = _look(system, batch, p)
        values[GAP], batch.vectors[p, NORMAL] = gap, normal
        if batch.coupled and keys[ROW] < 0:
            keys[ROW] = _find_row(batch, i * len(b.nodes) + j)
            if keys[ROW] < 0 and gap < 0.0:
                batch.stale, status = True, REBUILD
    return status


@inline
def check_passage(system: System, batch: ContactBatch) -> None:
    """Refuse a step in which something may have passed through, or gone beyond its margin."""
    a, b, dive = batch.a, batch.b, _DIVE * batch.thickness
    excess = max(_overrun(system, a), _overrun(system, b))
    for p in range(batch.pairs):
        moved, before = travelled(batch, p), batch.values[p, GAP]
        pressed = min(0.0, before) - PRESS * batch.stage_depth
        allowed = max(min(0.0, before) - dive, -batch.core)
        if before - moved > max(allowed, pressed):
            continue
        after, normal = _look(system, batch, p)
        # The gap is convex along a straight path, so its derivatives at the two ends bound it.
        known = batch.vectors[p, NORMAL]
        turn = norm(normal - known) if dot(known, known) > 0.0 else 2.0
        least = max(0.5 * (before + after - moved), min(before, after) - 0.3 * moved * turn)
        if least < allowed or after < pressed:
            excess = max(excess, 1.5)
    if excess > 1.0:
        system.error = max(system.error, excess**3)


@routine
def _advance(system: System, primitives: Primitives, ahead: float) -> int:
    """Note where the holders are now. True if their margins will not last."""
    outdated = follow_winch(system, primitives) | follow_sheaves(system, primitives)
    measure_travel(system, primitives)
    for i in range(primitives.first, len(primitives.nodes)):
        primitives.seen[i, 0], primitives.seen[i, 1] = (
            system.q[primitives.nodes[i, 0]],
            system.q[primitives.nodes[i, 1]],
        )
        primitives.spent[i] += primitives.travel[i]
        primitives.pace[i] = pace(system, primitives, i)
        needed = primitives.spent[i] + 1.5 * ahead * primitives.pace[i]
        if not needed < 0.9 * primitives.margin[i]:
            outdated = True
    return outdated


@routine
def _set_margins(primitives: Primitives, ahead: float, clearance: float) -> None:
    most = max(primitives.stride, 0.4 * clearance)
    for i in range(primitives.first, len(primitives.nodes)):
        primitives.margin[i], primitives.spent[i] = (
            min(most, primitives.skin + 5.0 * ahead * primitives.pace[i]),
            0.0,
        )


@routine
def _stay_within(system: System, primitives: Primitives, ahead: float) -> float:
    for i in range(primitives.first, len(primitives.nodes)):
        room = 0.8 * (primitives.margin[i] - primitives.spent[i])
        if ahead * primitives.pace[i] > room:
            system.reach = ahead = room / primitives.pace[i]
    return ahead


@routine
def _overrun(system: System, primitives: Primitives) -> float:
    measure_travel(system, primitives)
    worst = 0.0
    for i in range(primitives.first, len(primitives.nodes)):
        if primitives.travel[i] > primitives.margin[i] - primitives.spent[i]:
            worst = 1.5
    return worst


@inline
def _index(codes: Ints, code: int) -> int:
    """Where it is among ascending codes, or -1."""
    low, high = 0, len(codes)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if codes[middle] < code else (low, middle)
    return low if low < len(codes) and codes[low] == code else -1


@inline
def _find_row(batch: ContactBatch, code: int) -> int:
    index = _index(batch.couples, code)
    return _LOOSE if index < 0 else len(batch.a.nodes) + len(batch.b.nodes) + index


@routine
def _box(
    system: System, batch: ContactBatch, primitives: Primitives, index: int
) -> tuple[Vec, Vec]:
    """The box around a segment or an edge, in the axes of b's tree."""
    start, end = ends(system, primitives, index)
    if batch.b.kind != SEGMENTS:
        centre, back = system.q[batch.b.nodes[0, 0]], system.rotation[batch.b.nodes[0, 1]].T
        start, end = back @ (start - centre), back @ (end - centre)
    return min(start, end), max(start, end)


@routine
def _extent(system: System, batch: ContactBatch, primitives: Primitives) -> tuple[Vec, Vec]:
    low, high = splat(math.inf), splat(-math.inf)
    for index in range(primitives.first, primitives.count):
        least, most = _box(system, batch, primitives, index)
        low, high = min(low, least), max(high, most)
    return low, high


@inline
def _clearance(system: System, batch: ContactBatch) -> float:
    """The distance between the boxes around the two sets."""
    b = batch.b
    low, high = _extent(system, batch, batch.a)
    least, most = (
        _extent(system, batch, b) if b.kind == SEGMENTS else (b.boxes[1, 0], b.boxes[1, 1])
    )
    return norm(max(max(least - high, low - most), 0.0)) - batch.a.radius - b.radius


@inline
def _refit(system: System, batch: ContactBatch) -> None:
    b, boxes = batch.b, batch.b.boxes
    leaves = len(boxes) >> 1
    for j in range(leaves):
        low, high = splat(math.inf), splat(-math.inf)
        if b.first <= j < b.count:
            low, high = _box(system, batch, b, j)
            low, high = low - b.margin[j], high + b.margin[j]
        boxes[leaves + j, 0], boxes[leaves + j, 1] = low, high
    for k in range(leaves - 1, 0, -1):
        boxes[k, 0] = min(boxes[2 * k, 0], boxes[2 * k + 1, 0])
        boxes[k, 1] = max(boxes[2 * k, 1], boxes[2 * k + 1, 1])


@inline
def _excluded(system: System, batch: ContactBatch, i: int, j: int) -> bool:
    """Whether two segments are neighbours along one line, or through a junction of two."""
    a, b = batch.a, batch.b
    if batch.apart > 0.0 and length_of(system, a, i + 1, j, batch.apart) < batch.apart:
        return True
    for k in range(len(batch.junctions)):
        m, n, near = int(batch.junctions[k, 0]), int(batch.junctions[k, 1]), batch.junctions[k, 2]
        first = length_of(system, a, min(m, i + 1), max(m, i), near)
        if first + length_of(system, b, min(n, j + 1), max(n, j), near) < near:
            return True
    return (batch.one_set != 0 and j <= i) or _index(batch.neighbours, i * batch.b.count + j) >= 0


@inline
def _list_pairs(system: System, batch: ContactBatch) -> bool:
    """List the pairs within their margins in ascending order, with their history. False if full."""
    a, b, boxes = batch.a, batch.b, batch.b.boxes
    if b.kind == SEGMENTS:
        _refit(system, batch)
    leaves, room = len(boxes) >> 1, len(batch.keys) >> 1
    new, old = room, 0
    for i in range(a.first, a.count):
        begin, end = span(system, a, i)
        if begin > end:
            continue
        margin = a.margin[holder(a, i)]
        reach = a.radius + b.radius + margin + (0.0 if b.kind == SEGMENTS else b.margin[0])
        low, high = _box(system, batch, a, i)
        low, high, k = low - reach, high + reach, 1
        while k:
            beyond = max(boxes[k, 0] - high, low - boxes[k, 1])
            if max(beyond[0], beyond[1], beyond[2]) <= 0.0:
                if k < leaves:
                    k *= 2
                    continue
                j = k - leaves
                if not _excluded(system, batch, i, j):
                    if new == 2 * room:
                        return False
                    old = _enter(batch, new, old, i, j)
                    gap, _ = _look(system, batch, new)
                    values = batch.values[new]
                    if values[GAP] == math.inf:
                        values[OVERLAP], values[SINCE] = max(0.0, -gap), system.time
                    values[GAP] = gap
                    new += gap < margin + b.margin[holder(b, j)]
            while k & 1:
                k >>= 1
            k += k > 0
    batch.pairs = new - room
    for p in range(batch.pairs):
        _copy(batch, room + p, p)
    return True


@inline
def _enter(batch: ContactBatch, new: int, old: int, i: int, j: int) -> int:
    """Start a pair from its entry in the old list, if it has one. Returns the place there."""
    keys = batch.keys
    while old < batch.pairs and (keys[old, A] < i or (keys[old, A] == i and keys[old, B] < j)):
        old += 1
    if old < batch.pairs and keys[old, A] == i and keys[old, B] == j:
        _copy(batch, old, new)
    else:
        keys[new, A], keys[new, B], keys[new, ROW] = i, j, _LOOSE
        batch.values[new, GAP], batch.values[new, FRACTION] = math.inf, 0.5
        batch.values[new, TOUCHED] = batch.values[new, IMPACT] = 0.0
        for k in range(4):
            batch.vectors[new, k] = zero()
    return old


@routine
def _copy(batch: ContactBatch, source: int, target: int) -> None:
    for k in range(3):
        batch.keys[target, k] = batch.keys[source, k]
    for k in range(_VALUES):
        batch.values[target, k] = batch.values[source, k]
    for k in range(4):
        batch.vectors[target, k] = batch.vectors[source, k]

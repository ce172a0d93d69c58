"""How other features come to act on rope that runs through its nodes.

While their kernels run, the nodes have the rope's velocity in place of their own, and for
friction at rest its displacement. The forces that they leave are then taken off the nodes as loads
on each metre, which the line's own laws apply.
"""

import math
from typing import Any

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Mat, Vec, outer, put, vec, zero
from femrigid._numba.structs import Compiled, Ints
from femrigid.components.sheaves.rope import (
    COUNT,
    EA,
    FIRST,
    MEETS,
    NODE,
    OfRope,
    Rope,
    has_strayed,
    lay_out,
    material,
    note_start,
    slope,
)
from femrigid.engine.system import GROUND, OK, System

# A line that statics has softened must still stay on its sheaves.
_GROOVE = 30.0


@routine
def _convect(system: System, rope: Rope) -> None:
    """Water does not travel with the rope, so its added mass takes no Coriolis term."""
    lay_out(system, rope)
    for k in range(len(rope.spans)):
        rates, gains = material(rope, system.v, k), material(rope, system.a, k)
        now, before = material(rope, system.q, k), material(rope, system.q_start, k)
        shifts = now[0] - before[0], now[1] - before[1]
        for i in range(rope.spans[k, COUNT] + 1):
            index, fraction = rope.spans[k, FIRST] + i, i / rope.spans[k, COUNT]
            node, along = rope.first + index, slope(system, rope, k, i)
            flow = -(rates[0] + fraction * rates[1]) * along
            rope.kept[index, 0], rope.kept[index, 1] = system.v[node], system.a[node]
            system.v[node] += flow
            system.a[node] -= (gains[0] + fraction * gains[1]) * along
            if rope.sticks:
                rope.kept[index, 2] = system.q_start[node]
                system.q_start[node] += (shifts[0] + fraction * shifts[1]) * along
            rope.flows[index] = flow


@inline
def _restore(system: System, rope: Rope) -> None:
    for index in range(len(rope.kept)):
        node = rope.first + index
        system.v[node], system.a[node] = rope.kept[index, 0], rope.kept[index, 1]
        if rope.sticks:
            system.q_start[node] = rope.kept[index, 2]


@Compiled
def begin_loads(system: System, rope: Rope) -> int:
    rope.ea = rope.parameters[0, EA]
    rope.groove_ea = min(rope.true_ea, _GROOVE * rope.ea)
    if system.step == 0.0 and (system.linearize or not rope.at_rest):
        note_start(system, rope)
    if has_strayed(system, rope):
        # Both solvers back off from a force that is not finite.
        system.force[rope.sheaves[0, NODE]] += vec(math.nan, 0.0, 0.0)
    if rope.loaded:
        _convect(system, rope)
    return OK


@Compiled
def convect(system: System, rope: Rope) -> int:
    _convect(system, rope)
    return OK


@Compiled
def store_flows(system: System, rope: Rope) -> int:
    _convect(system, rope)
    for index in range(len(rope.flows)):
        for k in range(3):
            rope.history[4 * index + k] = rope.flows[index][k]
        rope.history[4 * index + 3] = system.signals[rope.rests + index][0]
    return OK


@Compiled
def restore(system: System, batch: OfRope) -> int:
    _restore(system, batch.rope)
    return OK


@inline
def _take_loads(system: System, rope: Rope) -> None:
    force, signals, count = system.force, system.signals, len(rope.kept)
    for j in range(len(rope.sheaves)):
        meets = rope.sheaves[j, MEETS]
        node, row = rope.first + meets, rope.rests + meets
        wrapped = signals[row][0]
        length = wrapped + (signals[row - 1][0] + signals[row + 1][0]) / 2
        load = (force[node] + force[node + 1]) * ((wrapped > 0.0) / length)
        rope.loads[count + j] = load
        force[node] -= wrapped / 2 * load
        force[node + 1] -= wrapped / 2 * load
    for k in range(len(rope.spans)):
        first, segments = rope.spans[k, FIRST], rope.spans[k, COUNT]
        per_metre = 1.0 / signals[rope.rests + first][0]
        for index in range(first, first + segments + 1):
            factor = per_metre if first < index < first + segments else 2.0 * per_metre
            rope.loads[index] = put(factor * force[rope.first + index], 3, rope.loads[index][3])
            force[rope.first + index] = zero()


@inline
def _shifts(system: System, rope: Rope, k: int, i: int) -> tuple[Mat, Mat]:
    """How the rope at a node moves with the coordinates at each end of its span."""
    along: Vec = -slope(system, rope, k, i)
    fraction = i / rope.spans[k, COUNT]
    return (
        outer((1.0 - fraction) * along, rope.factors[k, 0]),
        outer(fraction * along, rope.factors[k, 1]),
    )


@routine
def _extend_block(
    system: System, slots: Ints, row: int, column: int, left: Any, right: Any, columns: bool
) -> None:
    """Carry the block between two nodes over to the coordinates, by the `_shifts` of each."""
    blocks = system.matrix.blocks
    block = blocks[slots[4 * row + column]]
    for m in range(2):
        passed = left[m].T @ block
        blocks[slots[8 + 4 * m + column]] += passed
        if columns:
            blocks[slots[4 * row + 2 + m]] += block @ right[m]
            blocks[slots[10 + 4 * m]] += passed @ right[0]
            blocks[slots[11 + 4 * m]] += passed @ right[1]


@inline
def _extend_tangent(system: System, batch: OfRope) -> None:
    """So far the blocks of a span's inner nodes hold only what other features have added."""
    rope = batch.rope
    # A load depends on the rope's velocity, but on the node's position. Within a step the two
    # cannot be told apart, and a load's stiffness along the rope is next to none.
    # At rest, friction depends on the rope's own displacement.
    columns = system.step > 0.0 or system.stiffness_weight == 0.0 or rope.sticks != 0
    for row in range(batch.count):
        slots, k, i = batch.slots[row], batch.signals[row, 0], batch.signals[row, 1]
        own = _shifts(system, rope, k, i)
        _extend_block(system, slots, 0, 0, own, own, columns)
        if batch.nodes[row, 1] != GROUND:
            other = _shifts(system, rope, k, i + 1)
            _extend_block(system, slots, 0, 1, own, other, columns)
            _extend_block(system, slots, 1, 0, other, own, columns)


@Compiled
def gather_loads(system: System, batch: OfRope) -> int:
    if batch.rope.loaded:
        _restore(system, batch.rope)
        _take_loads(system, batch.rope)
        if system.linearize:
            _extend_tangent(system, batch)
    return OK

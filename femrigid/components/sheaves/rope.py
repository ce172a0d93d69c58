"""What the kernels of a line with sheaves share, and where its rope is. See `laws` for σ."""

import math
from typing import Any

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Vec, cross, dot, vec
from femrigid._numba.structs import Compiled, FloatRows, Floats, IntRows, VecRows, Vecs
from femrigid.engine.system import OK, REBUILD, Batch, System

# Columns of `Rope.spans`: the index in the line of its first node; how many segments it has; and
# the nodes of the coordinates at its two ends.
FIRST, COUNT, BEHIND, AHEAD = range(4)
# Columns of `Rope.sheaves`: its centre, the rotation that turns it, and its coordinates; the index
# in the line where the rope meets it; and the rows of `System.dependents` of the wrap's two ends.
CENTRE, TURN, NODE, MEETS, ROWS = range(5)
EA = 2  # the column of `Rope.parameters` that statics lowers for a while
_LARGEST_TURN = 0.8  # rad, of a wrap's end in a step


class Rope(Batch):
    """One instance for each segment and each wrap, whose output is its tension.

    History, by node: `flows`, and then the next unstretched length.
    """

    ea: float
    groove_ea: float  # N, for the springs that keep it on its sheaves
    true_ea: float  # statics lowers the other two for a while
    ba: float
    ei: float
    density: float  # kg/m
    slowness: float  # s/m, of an axial wave
    first: int  # the line's first node
    origin: float  # what σ at the start has beyond the share of a winch
    rests: int  # the row of `System.signals` with the first segment's unstretched length
    stowed: int  # the row with what a winch holds
    capacity: float
    loaded: int  # whether other features act on its nodes
    at_rest: int
    sticks: int  # at rest, with friction

    spans: IntRows
    factors: VecRows  # by span: the derivatives of σ at its two ends by the coordinates there
    least: Floats  # m: a span that is shorter has run out
    spent: int  # the span that has
    # At the start of the step, or of the static solver's iteration.
    last_spans: Floats
    last_sheaves: Vecs
    sheaves: IntRows
    radii: Floats
    planes: VecRows  # by sheave: two unit vectors across its axis, in the axes of its rotation

    running: Batch  # the segments of each kind. Signals: the indices of their ends in the line
    tangent: Batch
    ends: FloatRows  # by segment: the tension at its two ends
    # By node, and then by wrap: N/m from other features. In the last lane, the derivative of a
    # sheave's friction by the tension.
    loads: Vecs
    flows: Vecs  # by node: the rope's velocity past it
    kept: VecRows  # by node: its own `v`, `a` and `q_start`, while it has the rope's


class OfRope(Batch):
    rope: Rope


@inline
def material(rope: Rope, values: Vecs, k: int) -> tuple[float, float]:
    """The derivative of σ at the start of a span, and its increase along it, for `v` or `a`."""
    start = dot(rope.factors[k, 0], values[rope.spans[k, BEHIND]])
    return start, dot(rope.factors[k, 1], values[rope.spans[k, AHEAD]]) - start


@inline
def span_length(system: System, rope: Rope, k: int) -> float:
    """m, unstretched, without the wraps."""
    return material(rope, system.q, k)[1] - (rope.origin if k == 0 else 0.0)


@inline
def slope(system: System, rope: Rope, k: int, i: int) -> Vec:
    """∂x/∂σ at node `i` of a span."""
    first, count = rope.spans[k, FIRST], rope.spans[k, COUNT]
    low, high = rope.first + first + max(i - 1, 0), rope.first + first + min(i + 1, count)
    return (system.q[high] - system.q[low]) / ((high - low) * system.signals[rope.rests + first][0])


@inline
def _carry(system: System, sheave: Any, side: int, node: int) -> None:
    """Let a dependent node stay where it now is on its carrier, until the next `load`."""
    row = sheave[ROWS + side]
    if row >= len(system.dependents) or system.dependents[row, 0] != node:
        # Rows move up when another node is released.
        row = 0
        while system.dependents[row, 0] != node:
            row += 1
        sheave[ROWS + side] = row
    arm = system.q[node] - system.q[system.dependents[row, 1]]
    system.offsets[row] = system.rotation[system.dependents[row, 2]].T @ arm


@inline
def _place_wrap(system: System, rope: Rope, j: int) -> None:
    q, v, a, sheave, radius = system.q, system.v, system.a, rope.sheaves[j], rope.radii[j]
    centre, turn, own = sheave[CENTRE], sheave[TURN], sheave[NODE]
    first, second = (
        system.rotation[turn] @ rope.planes[j, 0],
        system.rotation[turn] @ rope.planes[j, 1],
    )
    for side in range(2):
        node, pick = rope.first + sheave[MEETS] + side, vec(0.0, 2.0 * side - 1.0, 1.0)
        angle, speed = dot(pick, q[own]) / radius, dot(pick, v[own])
        cosine, sine = math.cos(angle), math.sin(angle)
        arm, along = radius * (cosine * first + sine * second), cosine * second - sine * first
        swing = cross(v[turn], arm) + speed * along
        q[node], v[node] = q[centre] + arm, v[centre] + swing
        a[node] = a[centre] + cross(a[turn], arm) + cross(v[turn], swing + speed * along)
        a[node] += dot(pick, a[own]) * along - arm * (speed / radius) ** 2
        _carry(system, sheave, side, node)


@routine
def lay_out(system: System, rope: Rope) -> None:
    """Place the ends of the wraps, and publish the unstretched lengths."""
    for j in range(len(rope.sheaves)):
        wrapped = 0.0
        if rope.radii[j] > 0.0:
            _place_wrap(system, rope, j)
            wrapped = 2.0 * system.q[rope.sheaves[j, NODE]][1]
        system.signals[rope.rests + rope.sheaves[j, MEETS]] = vec(max(0.0, wrapped), 0.0, 0.0)
    for k in range(len(rope.spans)):
        rest = vec(span_length(system, rope, k) / rope.spans[k, COUNT], 0.0, 0.0)
        for i in range(rope.spans[k, COUNT]):
            system.signals[rope.rests + rope.spans[k, FIRST] + i] = rest
    if rope.capacity > 0.0:
        paid = system.q[rope.spans[0, BEHIND]][0]
        system.signals[rope.stowed] = vec(rope.capacity - paid, 0.0, 0.0)


@routine
def note_start(system: System, rope: Rope) -> None:
    for k in range(len(rope.spans)):
        rope.last_spans[k] = span_length(system, rope, k)
    for j in range(len(rope.sheaves)):
        rope.last_sheaves[j] = system.q[rope.sheaves[j, NODE]]


@inline
def has_strayed(system: System, rope: Rope) -> bool:
    """Whether a trial has turned a span inside out, or may have slipped a turn on a sheave."""
    for k in range(len(rope.spans)):
        if span_length(system, rope, k) <= 0.2 * rope.last_spans[k]:
            return True
    for j in range(len(rope.sheaves)):
        change = abs(system.q[rope.sheaves[j, NODE]] - rope.last_sheaves[j])
        if change[1] + change[2] > _LARGEST_TURN * rope.radii[j] > 0.0:
            return True
    return False


@Compiled
def bound(system: System, rope: Rope) -> int:
    """Half of a span may go in one step."""
    note_start(system, rope)
    for k in range(len(rope.spans)):
        length, rate = span_length(system, rope, k), material(rope, system.v, k)[1]
        if length < rope.least[k]:
            rope.stale, rope.spent = True, k
            return REBUILD
        longest = 0.5 * length / (max(0.0, -rate) + 1e-300)
        if longest < system.reach and system.time + longest < system.stop:
            system.stop = system.resume = system.time + longest
    return OK

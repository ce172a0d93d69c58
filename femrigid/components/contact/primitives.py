"""The primitive set of a line or a rigid thing: convex shapes that are swept by a ball.

A *holder* is what moves a primitive: a segment's two points, or a body's point and rotation.
"""

import math

from femrigid._numba.jit import inline
from femrigid._numba.simd import Vec, dot, norm
from femrigid._numba.structs import Floats, IntRows, Struct, VecRows, Vecs
from femrigid.components.contact.height_field import HeightField
from femrigid.engine.system import System

# What the primitives are. All but a line's segments are rigid, with one holder for all.
SEGMENTS, EDGES, POLYGONS, CYLINDER, BALL, PLANE, HEIGHT_FIELD = range(7)


class Primitives(Struct):
    kind: int
    count: int  # of primitives
    radius: float  # m: the surface is this far from the primitives
    nodes: IntRows  # of each holder

    # Rigid primitives, in the axes of the rotation and measured from the point.
    corners: Vecs
    ranges: IntRows  # each primitive's first corner, and the one after its last
    normals: Vecs  # of each polygon or plane
    size: float  # m: the farthest corner; for a cylinder, its radius
    field: HeightField  # the surface itself, whose core lies `radius` under it

    # A line.
    rest: float  # m, of a whole segment
    rests: int  # the row of `System.signals` with the first segment's length
    root: int  # the row with the index of the segment at a winch, or -1
    first: int  # the first segment that can touch
    arc: float  # m of line before it
    clear_start: float  # m at each end that touch nothing
    clear_end: float
    listed: Floats  # over sheaves, each segment's length when the pairs were listed; else empty
    flows: Vecs  # likewise: the velocity of the rope past each node

    boxes: VecRows  # a binary tree as a heap: the least and greatest corner around each branch
    skin: float  # m: the least margin
    stride: float  # m: the most
    # By holder.
    seen: VecRows  # its two nodes before the step
    travel: Floats  # m: the farthest that any part of it has moved since then
    pace: Floats  # m/s: the speed of its fastest part
    margin: Floats  # m: how far it may go before the pairs are listed again
    spent: Floats  # m of that


@inline
def holder(primitives: Primitives, index: int) -> int:
    return index if primitives.kind == SEGMENTS else 0


@inline
def ends(system: System, primitives: Primitives, index: int) -> tuple[Vec, Vec]:
    """The two ends of a segment or an edge, in the system's coordinates."""
    if primitives.kind == SEGMENTS:
        return system.q[primitives.nodes[index, 0]], system.q[primitives.nodes[index, 1]]
    centre, turn = system.q[primitives.nodes[0, 0]], system.rotation[primitives.nodes[0, 1]]
    first, last = (
        primitives.corners[primitives.ranges[index, 0]],
        primitives.corners[primitives.ranges[index, 1] - 1],
    )
    return centre + turn @ first, centre + turn @ last


@inline
def length_of(system: System, primitives: Primitives, first: int, end: int, enough: float) -> float:
    """m: the unstretched length of a run of segments, or at least `enough` of it."""
    if not len(primitives.listed):
        return (end - first) * primitives.rest
    total = 0.0
    while first < end and total < enough:
        total, first = total + system.signals[primitives.rests + first][0], first + 1
    return total


@inline
def span(system: System, primitives: Primitives, index: int) -> tuple[float, float]:
    """The part of a segment or an edge that can touch, as fractions of its length."""
    start, end = primitives.clear_start, primitives.clear_end
    if start + end == 0.0:
        return 0.0, 1.0
    if len(primitives.listed):
        own = system.signals[primitives.rests + index][0] + 1e-300
        start -= length_of(system, primitives, 0, index, start)
        end -= length_of(system, primitives, index + 1, primitives.count, end)
        return max(0.0, start / own), min(1.0, 1.0 - end / own)
    low = (primitives.clear_start - primitives.arc) / primitives.rest - (index - primitives.first)
    return max(0.0, low), min(
        1.0, primitives.count - index - primitives.clear_end / primitives.rest
    )


@inline
def follow_winch(system: System, primitives: Primitives) -> bool:
    """Leave out the stowed segments and the one at the winch. True if those have changed."""
    if primitives.kind != SEGMENTS or primitives.root < 0:
        return False
    before, root = primitives.first, int(system.signals[primitives.root][0] + 0.5)
    primitives.first, primitives.arc = root + 1, system.signals[primitives.rests + root][0]
    return primitives.first != before


@inline
def follow_sheaves(system: System, primitives: Primitives) -> bool:
    """True if segments have changed in length, by enough to make others of them neighbours."""
    listed, changed = primitives.listed, False
    for i in range(len(listed)):
        changed |= abs(system.signals[primitives.rests + i][0] - listed[i]) > 0.25 * listed[i]
    for i in range(len(listed) * changed):
        listed[i] = system.signals[primitives.rests + i][0]
    return changed


@inline
def measure_travel(system: System, primitives: Primitives) -> None:
    for i in range(primitives.first, len(primitives.nodes)):
        first = system.q[primitives.nodes[i, 0]] - primitives.seen[i, 0]
        second = system.q[primitives.nodes[i, 1]] - primitives.seen[i, 1]
        if primitives.kind == SEGMENTS:
            primitives.travel[i] = math.sqrt(max(dot(first, first), dot(second, second)))
        else:
            # A quaternion changes by half the angle.
            turn = 2.0 * math.sqrt(dot(second, second) + second[3] * second[3])
            primitives.travel[i] = norm(first) + turn * primitives.size


@inline
def pace(system: System, primitives: Primitives, i: int) -> float:
    first, second = system.v[primitives.nodes[i, 0]], system.v[primitives.nodes[i, 1]]
    if primitives.kind == SEGMENTS:
        return math.sqrt(max(dot(first, first), dot(second, second)))
    return norm(first) + norm(second) * primitives.size

"""One side of a contact: a line or a rigid thing, as convex pieces that are swept by a ball.

A *holder* is what moves a piece: a segment's two points, or a body's point and rotation.
"""

import math

from femrigid._numba.jit import inline
from femrigid._numba.simd import Vec, dot, norm
from femrigid._numba.structs import Floats, IntRows, Struct, VecRows, Vecs
from femrigid.engine.system import System

# What the pieces are. All but a line's segments are rigid, with one holder for all.
SEGMENTS, EDGES, POLYGONS, CYLINDER, BALL, PLANE = range(6)


class Side(Struct):
    kind: int
    count: int  # of pieces
    radius: float  # m: the surface is this far from the pieces
    nodes: IntRows  # of each holder

    # Rigid pieces, in the axes of the rotation and measured from the point.
    corners: Vecs
    runs: IntRows  # each piece's first corner, and the one after its last
    normals: Vecs  # of each polygon or plane
    size: float  # m: the farthest corner; for a cylinder, its radius

    # A line.
    rest: float  # m, of a whole segment
    rests: int  # the row of `System.signals` with the first segment's length
    root: int  # the row with the index of the segment at a winch, or -1
    first: int  # the first segment that can touch
    arc: float  # m of line before it
    clear_start: float  # m at each end that touch nothing
    clear_end: float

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
def holder(side: Side, piece: int) -> int:
    return piece if side.kind == SEGMENTS else 0


@inline
def ends(system: System, side: Side, piece: int) -> tuple[Vec, Vec]:
    """The two ends of a segment or an edge, in the system's coordinates."""
    if side.kind == SEGMENTS:
        return system.q[side.nodes[piece, 0]], system.q[side.nodes[piece, 1]]
    centre, turn = system.q[side.nodes[0, 0]], system.rotation[side.nodes[0, 1]]
    first, last = side.corners[side.runs[piece, 0]], side.corners[side.runs[piece, 1] - 1]
    return centre + turn @ first, centre + turn @ last


@inline
def span(side: Side, piece: int) -> tuple[float, float]:
    """The part of a segment or an edge that can touch, as shares of its length."""
    if side.clear_start + side.clear_end == 0.0:
        return 0.0, 1.0
    low = (side.clear_start - side.arc) / side.rest - (piece - side.first)
    return max(0.0, low), min(1.0, side.count - piece - side.clear_end / side.rest)


@inline
def follow_winch(system: System, side: Side) -> bool:
    """Leave out the stowed segments and the one at the winch. True if those have changed."""
    if side.kind != SEGMENTS or side.root < 0:
        return False
    before, root = side.first, int(system.signals[side.root][0] + 0.5)
    side.first, side.arc = root + 1, system.signals[side.rests + root][0]
    return side.first != before


@inline
def measure_travel(system: System, side: Side) -> None:
    for i in range(side.first, len(side.nodes)):
        first = system.q[side.nodes[i, 0]] - side.seen[i, 0]
        second = system.q[side.nodes[i, 1]] - side.seen[i, 1]
        if side.kind == SEGMENTS:
            side.travel[i] = math.sqrt(max(dot(first, first), dot(second, second)))
        else:
            # A quaternion changes by half the angle.
            turn = 2.0 * math.sqrt(dot(second, second) + second[3] * second[3])
            side.travel[i] = norm(first) + turn * side.size


@inline
def pace(system: System, side: Side, i: int) -> float:
    first, second = system.v[side.nodes[i, 0]], system.v[side.nodes[i, 1]]
    if side.kind == SEGMENTS:
        return math.sqrt(max(dot(first, first), dot(second, second)))
    return norm(first) + norm(second) * side.size

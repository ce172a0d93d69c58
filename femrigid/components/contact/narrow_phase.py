"""The narrow phase: where a segment or an edge is nearest to a convex primitive.

The nearest point of a segment would jump from end to end as it tilts through parallel, and the
force with it. So the squared distance gets a small term, `taper` (s - 1/2)², at the fraction s of
the length. The nearest points are then unique, and the force is the continuous gradient of an
energy.
"""

import math
from typing import Any, TypeAlias

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Vec, cross, dot, mat, norm, vec, zero
from femrigid.components.contact.height_field import penetration
from femrigid.components.contact.primitives import (
    BALL,
    HEIGHT_FIELD,
    PLANE,
    POLYGONS,
    SEGMENTS,
    Primitives,
    ends,
    span,
)
from femrigid.engine.system import System

# The distance; the fractions s and t of two segments; the point on a; the vector to it from the
# point on b; a matrix whose columns say how that vector changes as the points slide, zero where
# they cannot; and what the taper or a curved surface adds to the curvature along each column.
Nearest: TypeAlias = tuple[float, float, float, Any, Any, Any, Any]


@routine
def nearest(
    system: System, a: Primitives, b: Primitives, i: int, j: int, taper: float, s: float
) -> Nearest:
    """Between primitive i of a and primitive j of b. `s` is a guess."""
    start, end = ends(system, a, i)
    if b.kind == HEIGHT_FIELD:
        return _to_height_field(system, b, start)
    along = end - start
    low, high = span(system, a, i)
    if b.kind == SEGMENTS:
        other, far = ends(system, b, j)
        across = far - other
        s, t = _between_segments(start - other, along, across, taper)
        apart = start - other + s * along - t * across
        first, second, bend = across if 0.0 < t < 1.0 else zero(), zero(), vec(taper, taper, 1.0)
    else:
        centre, turn = system.q[b.nodes[0, 0]], system.rotation[b.nodes[0, 1]]
        origin, direction = turn.T @ (start - centre), turn.T @ along
        s, apart, first, second, curve = _to_primitive(b, j, origin, direction, taper, low, high, s)
        t, bend = 0.5, vec(taper, 1.0 - dot(first, first), 1.0 + curve - dot(second, second))
        apart, first, second = turn @ apart, turn @ first, turn @ second
    distance = math.sqrt(dot(apart, apart) + taper * ((s - 0.5) ** 2 + (t - 0.5) ** 2))
    if b.kind == PLANE and apart[2] < 0.0:
        distance = -distance
    slides = mat(along if low < s < high else zero(), -first, -second)
    return distance, s, t, start + s * along, apart, slides, bend


@inline
def _to_height_field(system: System, b: Primitives, point: Vec) -> Nearest:
    depth, normal, _ = penetration(b.field, point - system.q[b.nodes[0, 0]], 0.0)
    first = vec(normal[2], 0.0, -normal[0])
    first, distance = first / norm(first), b.radius - depth
    slides = mat(zero(), -first, cross(first, normal))
    return distance, 0.5, 0.5, point, distance * normal, slides, vec(1.0, 0.0, 0.0)


@inline
def _clamp(x: float) -> float:
    return min(1.0, max(0.0, x))


@inline
def _between_segments(offset: Vec, along: Vec, across: Vec, taper: float) -> tuple[float, float]:
    aa, ab, bb = dot(along, along) + taper, dot(along, across), dot(across, across) + taper
    first, second = 0.5 * taper - dot(along, offset), 0.5 * taper + dot(across, offset)
    s = _clamp((first * bb + ab * second) / max(aa * bb - ab * ab, taper * taper))
    t = (second + ab * s) / bb
    if 0.0 <= t <= 1.0:
        return s, t
    t = _clamp(t)
    return _clamp((first + ab * t) / aa), t


@inline
def _to_primitive(
    primitives: Primitives,
    j: int,
    origin: Vec,
    along: Vec,
    taper: float,
    low: float,
    high: float,
    s: float,
) -> tuple[float, Vec, Vec, Vec, float]:
    """Newton's method on s within a bracket. The squared distance is convex in s."""
    below, above, s = -1.0, 2.0, min(high, max(low, s))
    for turn in range(80):
        x = origin + s * along
        foot, first, second, curve = _project(primitives, j, x)
        derivative = dot(along, x - foot) + taper * (s - 0.5)
        rise = dot(along, along) - dot(along, first) ** 2 - dot(along, second) ** 2 / (1.0 + curve)
        ahead = min(high, max(low, s - derivative / (max(rise, 0.0) + taper)))
        below, above = (s, above) if derivative < 0.0 else (below, s)
        if abs(ahead - s) < 1e-13 or above - below < 1e-13 or turn == 79:
            break
        s = ahead if below < ahead < above else 0.5 * (max(below, low) + min(above, high))
    return s, x - foot, first, second, curve


@inline
def _project(primitives: Primitives, j: int, x: Vec) -> tuple[Vec, Vec, Vec, float]:
    """The point of a primitive nearest to x, and up to two unit vectors along which it can slide.

    Last comes the curvature along the second, times the height of x above it.
    """
    corner = primitives.corners[primitives.ranges[j, 0]]
    if primitives.kind == POLYGONS:
        return _on_polygon(primitives, j, x)
    if primitives.kind == BALL:
        return corner, zero(), zero(), 0.0
    if primitives.kind == PLANE:
        return vec(x[0], x[1], corner[2]), vec(1.0, 0.0, 0.0), vec(0.0, 1.0, 0.0), 0.0
    return _on_cylinder(corner, primitives.corners[1], primitives.size, x)


@inline
def _on_polygon(primitives: Primitives, j: int, x: Vec) -> tuple[Vec, Vec, Vec, float]:
    normal, last = primitives.normals[j], primitives.corners[primitives.ranges[j, 1] - 1]
    least, foot, slide, edge = math.inf, x, zero(), zero()
    for k in range(primitives.ranges[j, 0], primitives.ranges[j, 1]):
        edge = primitives.corners[k] - last
        if dot(cross(edge, x - last), normal) < 0.0:
            fraction = _clamp(dot(x - last, edge) / dot(edge, edge))
            point = last + fraction * edge
            if dot(x - point, x - point) < least:
                least, foot = dot(x - point, x - point), point
                slide = edge / norm(edge) if 0.0 < fraction < 1.0 else zero()
        last = primitives.corners[k]
    if least < math.inf:
        return foot, slide, zero(), 0.0
    slide = edge / norm(edge)
    return x - dot(x - last, normal) * normal, slide, cross(normal, slide), 0.0


@inline
def _on_cylinder(start: Vec, end: Vec, radius: float, x: Vec) -> tuple[Vec, Vec, Vec, float]:
    length = norm(end - start)
    axis = (end - start) / length
    height = dot(x - start, axis)
    outward = x - start - height * axis
    level, off = start + min(length, max(0.0, height)) * axis, norm(outward)
    if off > radius:
        outward = outward / off
        slide = axis if 0.0 < height < length else zero()
        return level + radius * outward, slide, cross(axis, outward), off / radius - 1.0
    flat = cross(axis, vec(1.0, 0.0, 0.0) if abs(axis[0]) < 0.5 else vec(0.0, 1.0, 0.0))
    flat = flat / norm(flat)
    return level + outward, flat, cross(axis, flat), 0.0

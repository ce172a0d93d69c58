"""Vectors of four items at once: x, y and z, each a `Vec` with one item in each lane."""

from typing import Any, TypeAlias

from femrigid._numba.jit import inline
from femrigid._numba.simd import Vec, splat

Triple: TypeAlias = Any


@inline
def spread(v: Vec) -> Triple:
    """One vector for all four."""
    return splat(v[0]), splat(v[1]), splat(v[2])


@inline
def plus(u: Triple, v: Triple) -> Triple:
    return u[0] + v[0], u[1] + v[1], u[2] + v[2]


@inline
def minus(u: Triple, v: Triple) -> Triple:
    return u[0] - v[0], u[1] - v[1], u[2] - v[2]


@inline
def times(factor: Vec, v: Triple) -> Triple:
    return factor * v[0], factor * v[1], factor * v[2]


@inline
def inner(u: Triple, v: Triple) -> Vec:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


# A symmetric matrix is two triples: xx, yy, zz and xy, xz, yz.
@inline
def with_axis(d: Triple, off: Triple, factor: Vec, e: Triple) -> tuple[Triple, Triple]:
    """The matrix plus factor · e eᵀ."""
    x, y, z = times(factor, e)
    return plus(d, (x * e[0], y * e[1], z * e[2])), plus(off, (x * e[1], x * e[2], y * e[2]))


@inline
def apply(d: Triple, off: Triple, v: Triple) -> Triple:
    return (
        d[0] * v[0] + off[0] * v[1] + off[1] * v[2],
        off[0] * v[0] + d[1] * v[1] + off[2] * v[2],
        off[1] * v[0] + off[2] * v[1] + d[2] * v[2],
    )


@inline
def inverse(d: Triple, off: Triple) -> tuple[Triple, Triple]:
    """That of a matrix of zeros is zero."""
    xy, xz, yz = off
    diagonal = d[1] * d[2] - yz * yz, d[0] * d[2] - xz * xz, d[0] * d[1] - xy * xy
    others = xz * yz - xy * d[2], xy * yz - xz * d[1], xy * xz - d[0] * yz
    scale = 1.0 / (d[0] * diagonal[0] + xy * others[0] + xz * others[1] + 1e-300)
    return times(scale, diagonal), times(scale, others)


@inline
def lane_sum(v: Vec) -> float:
    return (v[0] + v[1]) + (v[2] + v[3])


@inline
def lane_min(v: Vec) -> float:
    return min(min(v[0], v[1]), min(v[2], v[3]))


@inline
def lane_max(v: Vec) -> float:
    return max(max(v[0], v[1]), max(v[2], v[3]))

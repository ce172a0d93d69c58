"""Rigid motion in compiled code: finite turns, and the rigid map."""

import math

from femrigid._numba.jit import inline
from femrigid._numba.simd import Vec, cross, vec4
from femrigid.spatial import exponential_parts, product_parts


@inline
def turned(quaternion: Vec, turn: Vec) -> Vec:
    """A unit quaternion after a further turn about world axes."""
    w, x, y, z = product_parts(exponential_parts(turn), quaternion)
    return vec4(w, x, y, z) * (1.0 / math.sqrt(w * w + x * x + y * y + z * z))


@inline
def turn_rate(turn: Vec, spin: Vec) -> Vec:
    """The rate of a rotation vector at this angular velocity, to fourth order in the turn."""
    across = cross(turn, spin)
    return spin - 0.5 * across + cross(turn, across) * (1 / 12)

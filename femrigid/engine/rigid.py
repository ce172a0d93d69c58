"""Rigid motion in compiled code: finite turns, and the rigid map."""

import math

from femrigid._numba.jit import inline
from femrigid._numba.simd import Mat, Vec, cross, skew, vec4
from femrigid._numba.structs import Vecs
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


@inline
def rigid_motion(motion: Vec, turn: Vec, arm: Vec) -> Vec:
    """The velocity at the end of an arm, from that of its start and the spin: T (motion, turn)."""
    return motion + cross(turn, arm)


@inline
def add_resultant(forces: Vecs, point: int, rotation: int, arm: Vec, force: Vec) -> None:
    """Add Tᵀ force to a point and its rotation, which is -1 if there is none."""
    forces[point] += force
    if rotation >= 0:
        forces[rotation] += cross(arm, force)


@inline
def lever(arm: Vec) -> Mat:
    """The last three columns of T. The first three are the identity."""
    return -skew(arm)
